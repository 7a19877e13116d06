import ast

import pytest

from tests.conftest import ROOT

# From the bottom up. Modules directly in forest_core are below them all.
LAYERS = [
    "engine",
    "data",
    "scoring",
    "thresholds",
    "forest",
    "proximity",
    "prediction",
    "storage",
    "files",
    "reports",
    "screening",
    "estimators",
    "cli",
]


@pytest.mark.parametrize(
    "layer", sorted(path.parent.name for path in ROOT.glob("forest_core/*/__init__.py"))
)
def test_imports_run_one_way(layer):
    forbidden = (
        "knime",
        "nodes",
        *(f"forest_core.{each}." for each in LAYERS[LAYERS.index(layer) + 1 :]),
    )
    for path in (ROOT / "forest_core" / layer).glob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                names = [
                    f"{getattr(node, 'module', '')}.{each.name}.".lstrip(".") for each in node.names
                ]
                assert not [name for name in names if name.startswith(forbidden)], path
