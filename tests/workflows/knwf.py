"""Read a .knwf file by KNIME's rules. Shares no code with the generator."""

import re
import zipfile
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

ROOT = Path(__file__).parents[2]
NAMES = ["1_Finding_actives", "2_Table_with_gaps", "3_Tuning_another_model", "4_Batch_scoring"]
PYTHON_FACTORY = (
    "org.knime.python3.nodes.extension.ExtensionNodeSetFactory$DynamicExtensionNodeFactory"
)
_NAMESPACE = "{http://www.knime.org/2008/09/XMLConfig}"


class Long(int):
    pass


class Char(str):
    pass


_PARSERS = {
    "xstring": str,
    "xint": int,
    "xlong": Long,
    "xdouble": float,
    "xchar": Char,
    "xboolean": {"true": True, "false": False}.__getitem__,
}


def _parse(element):
    if element.tag == _NAMESPACE + "config":
        config = {child.attrib["key"]: _parse(child) for child in element}
        assert len(config) == len(element), "a key is repeated"
        return config
    assert element.tag == _NAMESPACE + "entry"
    if element.get("isnull") == "true":
        return None
    text = re.sub(r"%%(\d{5})", lambda match: chr(int(match[1])), element.attrib["value"])
    return _PARSERS[element.attrib["type"]](text)


def as_json(value):
    """A Python node's settings as Java hands them over. Only marked configs become objects."""
    if not isinstance(value, dict):
        return value
    fields = {key: item for key, item in value.items() if not key.endswith("_Internals")}
    if value.get("json-type_Internals") == "OBJECT":
        return {key: as_json(item) for key, item in fields.items()}
    size = fields.pop("array-size", len(fields))
    if value and not size:
        assert value["json-type_Internals"] == "STRING_ARRAY" and value["null_Internals"] is False
    assert list(fields) == [str(i) for i in range(size)], "neither an object nor an array"
    return [as_json(item) for item in fields.values()]


def _leaves(tree, path=()):
    if "used_variable" in tree:
        assert tree["exposed_variable"] is None
        yield path, tree["used_variable"]
    else:
        for key, branch in tree.items():
            yield from _leaves(branch, (*path, key))


@dataclass
class SavedNode:
    xml: dict
    inputs: dict  # port: (node id, port)

    @property
    def is_ours(self):
        return self.xml["factory"] == PYTHON_FACTORY

    @property
    def kind(self):
        """Our node's id, or the class name of a stock node's factory."""
        if self.is_ours:
            return self.xml["factory_settings"]["node_id"]
        return self.xml["factory"].rpartition(".")[2]

    @property
    def label(self):
        return self.xml["nodeAnnotation"]["text"]

    @property
    def bindings(self):
        """{path in the model: flow variable}"""
        if "variables" not in self.xml:
            return {}
        assert self.xml["variables"]["version"] == "V_2019_09_13"
        return dict(_leaves(self.xml["variables"]["tree"]))


class SavedWorkflow:
    def __init__(self, name):
        with zipfile.ZipFile(ROOT / "workflows" / f"{name}.knwf") as archive:
            assert {entry.partition("/")[0] for entry in archive.namelist()} == {name}
            self.files = {each.partition("/")[2]: archive.read(each) for each in archive.namelist()}
        self.xml = self._read("workflow.knime")
        self.variables = {}
        for each in self.xml["workflow_variables"].values():
            assert each["class"] == "STRING"
            self.variables[each["name"]] = each["value"]
        self.nodes = {
            each["id"]: SavedNode(self._read(each["node_settings_file"]), {})
            for each in self.xml["nodes"].values()
        }
        for each in self.xml["connections"].values():
            inputs = self.nodes[each["destID"]].inputs
            assert each["destPort"] not in inputs, "a port has two connections"
            inputs[each["destPort"]] = each["sourceID"], each["sourcePort"]

    @property
    def ours(self):
        return [node for node in self.nodes.values() if node.is_ours]

    def upstream(self, node):
        for source, _ in node.inputs.values():
            yield self.nodes[source]
            yield from self.upstream(self.nodes[source])

    def _read(self, path):
        root = ElementTree.fromstring(self.files[path])
        assert root.attrib["key"] == path.rpartition("/")[2]
        return _parse(root)
