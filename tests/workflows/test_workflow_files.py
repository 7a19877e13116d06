"""The committed files against the extension. KNIME passes over many such faults silently."""

import subprocess
import sys

import pytest

from tests.workflows.knwf import NAMES, ROOT, Char, Long, SavedWorkflow, as_json

TABLE, VARIABLES = "PortType.TABLE", "flow variables"
STOCK_PORTS = {
    "CSVTableReaderNodeFactory": ([], [TABLE]),
    "CSVWriter2NodeFactory": ([TABLE], []),
    "PartitionNodeFactory": ([TABLE], [TABLE, TABLE]),
    "MolParserNodeFactory": ([TABLE], [TABLE]),
    "Molecule2RDKitConverterNodeFactory": ([TABLE], [TABLE, TABLE]),
    "RDKitFingerprintNodeFactory": ([TABLE], [TABLE]),
    "StringToPathVariableNodeFactory": ([], [VARIABLES]),
}


@pytest.fixture(params=NAMES)
def workflow(request):
    return SavedWorkflow(request.param)


def ports(extension, node):
    """The types of the inputs and of the outputs, by KNIME's port numbers."""
    if node.is_ours:
        sides = [
            [port["type_string"] for port in extension.nodes[node.kind][f"{side}_port_specifier"]]
            for side in ("input", "output")
        ]
    else:
        sides = STOCK_PORTS[node.kind]
    return [dict(enumerate([VARIABLES, *side])) for side in sides]


def types(value):
    if isinstance(value, dict):
        return {key: types(item) for key, item in value.items()}
    return type(value)


def test_the_script_reproduces_the_files_byte_for_byte(tmp_path):
    command = [sys.executable, "-m", "tools.workflows", "--output", tmp_path]
    subprocess.run(command, cwd=ROOT, check=True)
    committed = sorted((ROOT / "workflows").glob("*.knwf"))
    assert [path.stem for path in committed] == NAMES
    assert sorted(path.stem for path in tmp_path.iterdir()) == NAMES
    stale = [p.name for p in committed if p.read_bytes() != (tmp_path / p.name).read_bytes()]
    assert not stale, "run python -m tools.workflows"


def test_the_keys_that_knime_requires_are_present(workflow):
    assert workflow.xml["version"] == "5.1.0"
    assert {"state", "workflow_credentials"} <= set(workflow.xml)
    for node in workflow.nodes.values():
        assert {"flow_stack", "internal_node_subsettings", "node-name"} <= set(node.xml)
        assert all(node.xml[f"node-bundle-{key}"] for key in ("name", "symbolic-name", "vendor"))
        assert node.xml["hasContent"] is False
        assert node.xml["filestores"]["file_store_location"] is None


def test_our_nodes_name_this_extension_and_exist_in_it(extension, workflow):
    assert workflow.ours
    for node in workflow.ours:
        assert node.kind in extension.nodes
        assert node.xml["node-name"] == extension.nodes[node.kind]["name"]
        assert node.xml["factory_settings"]["extension_id"] == extension.id
        assert node.xml["node-bundle-symbolic-name"] == extension.id
        assert node.xml["model"]["extension_version_Internals"] == extension.version


def test_settings_have_exactly_the_names_and_types_of_the_node(extension, workflow):
    for node in workflow.ours:
        saved = as_json(node.xml["model"])
        assert types(saved) == types(extension.node(node.kind).settings), node.kind


def test_settings_are_accepted_unchanged(extension, workflow):
    for node in workflow.ours:
        saved = as_json(node.xml["model"])
        assert extension.node(node.kind).load(saved, extension.version).settings == saved


def test_only_columns_and_paths_differ_from_the_defaults(extension, workflow):
    for node in workflow.ours:
        defaults = extension.node(node.kind).settings
        changed = {k for k, value in as_json(node.xml["model"]).items() if value != defaults[k]}
        assert changed <= {"target", "features", "actual", "predicted", "probability", "path"}


def test_every_input_is_connected_to_an_output_of_its_type(extension, workflow):
    for node in workflow.nodes.values():
        inputs, outputs = ports(extension, node)
        assert set(node.inputs) | {0} == set(inputs), node.kind
        assert [port["index"] for port in node.xml["ports"].values()] == list(outputs)[1:]
        for port, (source, output) in node.inputs.items():
            assert ports(extension, workflow.nodes[source])[1][output] == inputs[port], node.kind


def test_only_nodes_without_inputs_are_saved_as_configured(workflow):
    for node in workflow.nodes.values():
        assert node.xml["state"] == ("IDLE" if node.inputs else "CONFIGURED")


def test_the_model_reader_configures_as_saved_and_gives_no_specs(extension):
    (saved,) = (node for node in SavedWorkflow(NAMES[3]).ours if not node.inputs)
    node = extension.node(saved.kind).load(as_json(saved.xml["model"]), extension.version)
    assert node.configure().outputs == [None, None]


def test_each_batch_variable_reaches_a_setting_of_its_type():
    workflow, bound = SavedWorkflow(NAMES[3]), {}
    for node in workflow.nodes.values():
        paths = {
            name + each.xml["model"]["suffix"]: name
            for each in workflow.upstream(node)
            if each.kind == "StringToPathVariableNodeFactory"
            for name in as_json(each.xml["model"]["variable_filter"]["included_names"])
        }
        for path, variable in node.bindings.items():
            setting = node.xml["model"]
            for key in path:
                setting = setting[key]
            assert "file_system_type" in setting if variable in paths else type(setting) is str
            bound[paths.get(variable, variable)] = node.kind
    assert set(bound) == set(workflow.variables)
    assert bound == {
        "model_path": "forest_model_reader",
        "input_url": "CSVTableReaderNodeFactory",
        "output_url": "CSVWriter2NodeFactory",
    }


@pytest.mark.parametrize("name", NAMES[:3])
def test_the_other_workflows_need_no_variables(name):
    workflow = SavedWorkflow(name)
    assert not workflow.variables
    assert not any(node.bindings for node in workflow.nodes.values())


def test_csv_nodes_keep_their_longs_and_characters():
    models = {node.kind: node.xml["model"] for node in SavedWorkflow(NAMES[3]).nodes.values()}
    reader, writer = models["CSVTableReaderNodeFactory"], models["CSVWriter2NodeFactory"]
    assert type(reader["limit_rows"]["max_rows"]) is Long
    assert type(reader["advanced_settings"]["max_data_rows_scanned"]) is Long
    assert reader["settings"]["row_delimiter"] == "\n"
    assert type(writer["settings"]["quote_char"]) is Char


def test_every_node_has_a_label_and_a_place_of_its_own_below_the_annotation(workflow):
    (note,) = workflow.xml["annotations"].values()
    places = {
        tuple(as_json(each["ui_settings"]["extrainfo.node.bounds"])[:2])
        for each in workflow.xml["nodes"].values()
    }
    assert len(places) == len(workflow.nodes)
    assert min(y for _, y in places) > note["y-coordinate"] + note["height"]
    assert all(node.label for node in workflow.nodes.values())


def test_the_annotation_says_where_the_data_come_from(workflow):
    text = workflow.xml["annotations"]["annotation_0"]["text"]
    assert ("not from an assay" if "data/molecules.csv" in workflow.files else "synthetic") in text
