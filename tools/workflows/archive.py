"""A workflow as the bytes of a .knwf file."""

import io
import math
import re
import zipfile

from tools.workflows.graph import Placed, Workflow
from tools.workflows.xml_config import Config, to_xml

FORMAT_VERSION = "5.1.0"
OLDEST_KNIME = "5.10.0"  # a batch run refuses a workflow from a newer KNIME than its own

_MARGIN, _COLUMN_WIDTH, _ROW_HEIGHT = 40, 160, 150
_TEXT_WIDTH, _LINE_CHARACTERS, _LINE_HEIGHT = 1000, 120, 20
_WHITE, _YELLOW = 0xFFFFFF, 0xFFD800


def to_knwf(workflow: Workflow) -> bytes:
    files = {"workflow.knime": to_xml("workflow.knime", _workflow(workflow))}
    for node_id, placed in workflow.nodes.items():
        settings = _settings(placed, *_position(workflow, placed))
        files[_settings_file(node_id, placed)] = to_xml("settings.xml", settings)
    files |= {f"data/{name}": content for name, content in workflow.files.items()}
    buffer = io.BytesIO()
    # Stored entries with a fixed date and system give the same bytes on every machine.
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(f"{workflow.name}/{name}", (1980, 1, 1, 0, 0, 0))
            entry.create_system, entry.external_attr = 3, 0o100644 << 16
            archive.writestr(entry, content)
    return buffer.getvalue()


def _workflow(workflow: Workflow) -> Config:
    connections = [
        {"sourceID": source.node_id, "destID": node_id, "sourcePort": source.port, "destPort": port}
        for node_id, placed in workflow.nodes.items()
        for port, source in placed.inputs.items()
    ]
    box = (_MARGIN, _MARGIN, _TEXT_WIDTH, _text_height(workflow))
    return {
        "created_by": OLDEST_KNIME,
        "created_by_nightly": False,
        "version": FORMAT_VERSION,
        "name": None,
        "customDescription": workflow.about,
        "state": "IDLE",
        "workflow_variables": {
            f"Var_{i}": {"name": name, "class": "STRING", "value": value}
            for i, (name, value) in enumerate(workflow.variables.items())
        },
        "workflow_credentials": {},
        "annotations": {"annotation_0": _annotation(workflow.about, box, "LEFT", border=4)},
        "nodes": {
            f"node_{node_id}": {
                "id": node_id,
                "node_settings_file": _settings_file(node_id, placed),
                "node_is_meta": False,
                "node_type": "NativeNode",
                "ui_classname": "org.knime.core.node.workflow.NodeUIInformation",
                "ui_settings": {"extrainfo.node.bounds": [*_position(workflow, placed), -1, -1]},
            }
            for node_id, placed in workflow.nodes.items()
        },
        "connections": {f"connection_{i}": each for i, each in enumerate(connections)},
    }


def _settings(placed: Placed, x: int, y: int) -> Config:
    node = placed.node
    return {
        "node_file": "settings.xml",
        "flow_stack": {},
        "internal_node_subsettings": {"memory_policy": "CacheSmallInMemory"},
        "model": node.model,
        **({"variables": _variables(node.bindings)} if node.bindings else {}),
        "nodeAnnotation": _annotation(placed.label, (x - 50, y + 60, 140, 40), "CENTER", border=0),
        "customDescription": None,
        # KNIME warns unless this is the state after loading. No source here knows its columns or
        # path variables before it has run, so whatever has an input stays idle.
        "state": "IDLE" if placed.inputs else "CONFIGURED",
        "factory": node.factory,
        "node-name": node.name,
        "node-bundle-name": node.bundle.name,
        "node-bundle-symbolic-name": node.bundle.id,
        "node-bundle-vendor": node.bundle.vendor,
        "node-feature-name": node.bundle.feature and node.bundle.name,
        "node-feature-symbolic-name": node.bundle.feature,
        "node-feature-vendor": node.bundle.feature and node.bundle.vendor,
        "factory_settings": node.factory_settings,
        "name": node.name,
        "hasContent": False,
        "isInactive": False,
        "ports": {
            f"port_{port}": {"index": port, "port_dir_location": None}
            for port in range(1, node.n_outputs + 1)
        },
        "filestores": {"file_store_location": None, "file_store_id": None},
    }


def _variables(bindings: dict[str, str]) -> Config:
    tree: Config = {}
    for path, variable in bindings.items():
        branch = tree
        for key in path.split("/"):
            branch = branch.setdefault(key, {})
        branch.update(used_variable=variable, exposed_variable=None)
    return {"version": "V_2019_09_13", "tree": tree}


def _annotation(text: str, box: tuple[int, int, int, int], alignment: str, border: int) -> Config:
    return {
        "text": text,
        "contentType": "text/plain",
        "bgcolor": _WHITE,
        **dict(zip(("x-coordinate", "y-coordinate", "width", "height"), box, strict=True)),
        "alignment": alignment,
        "borderSize": border,
        "borderColor": _YELLOW,
        "defFontSize": -1,
        "annotation-version": 20230412,
        "styles": {},
    }


def _settings_file(node_id: int, placed: Placed) -> str:
    return f"{re.sub('[()]', '_', placed.node.name)} (#{node_id})/settings.xml"


def _text_height(workflow: Workflow) -> int:
    lines = sum(math.ceil(len(line) / _LINE_CHARACTERS) or 1 for line in workflow.about.split("\n"))
    return (lines + 2) * _LINE_HEIGHT


def _position(workflow: Workflow, placed: Placed) -> tuple[int, int]:
    top = 3 * _MARGIN + _text_height(workflow)
    return 2 * _MARGIN + placed.column * _COLUMN_WIDTH, top + placed.row * _ROW_HEIGHT
