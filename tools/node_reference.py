"""Write docs/nodes.md from the nodes' own help."""

import inspect
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tests.hosts import standin, standin_api

PAGE = Path(__file__).parent.parent / "docs" / "nodes.md"


def _setting_rows(owner: type, prefix: str = "") -> Iterator[str]:
    for name, setting in standin_api.settings_of(owner).items():
        if hasattr(setting, "members"):
            yield from _setting_rows(setting.members, f"{name}.")
            continue
        default = "all" if isinstance(setting.default, dict) else f"`{setting.default}`"
        options = "".join(f"<br>`{each.name}`: {each.value[1]}" for each in setting.enum or ())
        cells = (
            f"`{prefix}{name}`",
            setting.label,
            default.replace("``", ""),
            setting.description + options,
        )
        yield f"| {' | '.join(cells)} |"


def _node_lines(node_id: str, node: Any) -> Iterator[str]:
    yield from (f"## {node.title}", "", f"![](../{node.icon_path}) Id `{node_id}`.", "")
    yield from (inspect.cleandoc(node.__doc__), "", "| | Name | Content |", "|---|---|---|")
    for kind, ports in (("In", node.inputs), ("Out", node.outputs), ("View", node.views)):
        yield from (f"| {kind} | {port.name} | {port.description} |" for port in ports)
    yield from ("", "| Setting | In the dialog | Default | Meaning |", "|---|---|---|---|")
    yield from (*_setting_rows(node), "")


def reference() -> str:
    head = "# Node reference\n\nGenerated from the nodes by `python -m tools.node_reference`.\n"
    return "\n".join(
        [
            head,
            *(line for each in sorted(standin.load_nodes().items()) for line in _node_lines(*each)),
        ]
    )


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
