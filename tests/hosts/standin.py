"""A host with the interface of knime_host, for machines without KNIME's backend.

Nodes run in this process. Specs still travel as JSON, port objects as bytes and tables as files.
"""

import importlib
import json
import sys
import time
import types
import uuid
from pathlib import Path

import pyarrow as pa
import yaml

from tests.hosts import knime_host as host
from tests.hosts import standin_api as api


def load_nodes():
    """The extension's node classes, by id."""
    sys.modules["knime"] = types.ModuleType("knime")
    sys.modules["knime"].extension = sys.modules["knime.extension"] = api
    importlib.import_module("extension")
    return api.NODES


def _describe(node_id, node):
    def ports(declared):
        return [{"name": each.name, "type_string": each.type.id} for each in declared]

    short, _, full = node.__doc__.partition("\n")
    return {
        "id": node_id,
        "name": node.title,
        "icon_path": node.icon_path,
        "short_description": short,
        "full_description": full,
        "input_port_specifier": ports(node.inputs),
        "output_port_specifier": ports(node.outputs),
        "views": [{"name": view.name} for view in node.views],
    }


class Extension:
    def __init__(self, folder, fresh=False):
        config = yaml.safe_load((Path(folder) / "knime.yml").read_text())
        self.id, self.version = f"{config['group_id']}.{config['name']}", config["version"]
        self.nodes = {node_id: _describe(node_id, node) for node_id, node in load_nodes().items()}

    def node(self, node_id):
        return Node(self, node_id)

    def close(self):
        pass


class _Declared(types.SimpleNamespace):
    """A table that configure has promised."""


class Node(host.Node):
    def __init__(self, extension, node_id):
        self.id, self.description, self._version = (
            node_id,
            extension.nodes[node_id],
            extension.version,
        )
        self._class = api.NODES[node_id]
        self.settings = api.defaults_of(self._class)

    def load(self, settings, version):
        try:
            api.validate(self._class, settings)
        except (KeyError, ValueError) as error:
            raise host.NodeError("settings", str(error), invalid_settings=True) from error
        self.settings = json.loads(json.dumps(settings))
        return self

    def dialog(self, *inputs):
        """Only the choices of drop-downs, laid out as KNIME's schema has them."""
        specs = self._inputs(inputs, objects=False)
        context = types.SimpleNamespace(get_input_specs=lambda: specs)
        properties = {}
        for name, setting in api.settings_of(self._class).items():
            choices = getattr(setting, "options", {}).get("choices", lambda context: [])
            properties[name] = {"oneOf": [{"const": each} for each in choices(context)]}
        return {"schema": {"properties": {"model": {"properties": properties}}}}

    def configure(self, *inputs, flow_variables=None):
        return self._run("configure", inputs, None)

    def execute(self, *inputs, flow_variables=None, cancel_after=None):
        configured = self.configure(*inputs)
        run = self._run("execute", inputs, cancel_after)
        run.configured = configured
        for before, after in zip(configured.outputs, run.outputs, strict=True):
            if isinstance(before, _Declared) and [*before.types.items()] != [*after.types.items()]:
                run.warnings.append("[KNIME] The columns from configure and from execute differ.")
        return run

    def _run(self, phase, inputs, cancel_after):
        run, node = host.Run(), self._class()
        node.values, run.cancel_times = self.settings, []

        def is_canceled():
            run.cancel_times.append(time.perf_counter())
            run.cancel_polls += 1
            return cancel_after is not None and run.cancel_polls > cancel_after

        context = types.SimpleNamespace(
            flow_variables=run.flow_variables,
            set_warning=run.warnings.append,
            set_progress=lambda done, message=None: run.progress.append((done, message)),
            is_canceled=is_canceled,
            get_workflow_data_area_dir=lambda: host._scratch().name,
        )
        try:
            results = getattr(node, phase)(context, *self._inputs(inputs, phase == "execute"))
        except Exception as error:
            invalid = isinstance(error, api.InvalidParametersError)
            raise host.NodeError(phase, str(error), invalid_settings=invalid, run=run) from error
        run.cancel_times.append(time.perf_counter())  # as the backend checks after `execute`
        results = list(results) if isinstance(results, tuple) else [results] * bool(node.outputs)
        if phase == "execute" and node.views:
            run.view = results.pop()
        assert all(type(value) in (bool, int, float, str) for value in run.flow_variables.values())
        run.outputs = [
            _stored(each, port) for each, port in zip(results, node.outputs, strict=True)
        ]
        return run

    def _inputs(self, inputs, objects):
        return [
            _loaded(each, port, objects)
            for each, port in zip(inputs, self._class.inputs, strict=True)
        ]


def _loaded(given, port, as_object):
    if given is None:
        return None
    if port.type is api.TABLE:
        given = given if isinstance(given, host.Port | _Declared) else host.table(given)
        schema = api.Schema(map(api.ktype_named, given.types.values()), list(given.types))
        return api.Table(schema, given.path) if as_object else schema
    if given.spec_class != port.type.id:
        raise api.InvalidParametersError(f"Expected {port.type.id}, not {given.spec_class}.")
    spec = port.type.spec_class.deserialize(given.spec)
    return port.type.object_class.deserialize(spec, given.to_bytes()) if as_object else spec


def _stored(result, port):
    path = Path(host._scratch().name) / uuid.uuid4().hex
    if result is None:
        return None
    if isinstance(result, api.Schema):
        return _Declared(types={column.name: column.ktype.name for column in result})
    if isinstance(result, api.BatchOutputTable):
        batches = list(map(_with_knime_types, result))
        with pa.ipc.new_file(str(path), batches[0].schema) as writer:
            for batch in batches:
                writer.write(batch)
        return host._read_table(str(path))
    is_object = isinstance(result, api.PortObject)
    spec = json.loads(
        json.dumps((result.spec if is_object else result).serialize(), allow_nan=False)
    )
    if is_object:
        path.write_bytes(result.serialize())
    return host.Port(port.type.id, spec, str(path) if is_object else None)


def _with_knime_types(batch):
    """Columns that passed through carry their type; new ones get KNIME's usual one."""
    for index, field in enumerate(batch.schema):
        if not field.metadata:
            assert str(field.type) in ("string", "bool", "int32", "int64", "double"), field
            tagged = host._batch_array(host._column(batch.column(index)), 0, batch.num_rows)
            name, logical = tagged.type.extension_name, tagged.type.__arrow_ext_serialize__()
            tags = {"ARROW:extension:name": name, "ARROW:extension:metadata": logical}
            batch = batch.set_column(index, field.with_metadata(tags), batch.column(index))
    return batch
