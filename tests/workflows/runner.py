"""Run a saved workflow: our nodes on the test host, and stand-ins for the stock nodes."""

import copy
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

import numpy as np
import pandas as pd
import pyarrow as pa
from rdkit import Chem
from rdkit.Chem import rdFingerprintGenerator
from sklearn.model_selection import train_test_split

from tests.hosts.knime_host import bit_vectors, table, typed
from tests.workflows.knwf import as_json


class Smiles(str):
    """A SMILES cell, as opposed to plain text."""


@dataclass
class Result:
    node: object
    inputs: list
    outputs: list
    run: object = None  # of our nodes only


class Execution:
    """The workflow unzipped into `folder` and run, with `variables` set as in batch mode."""

    def __init__(self, extension, workflow, folder, **variables):
        assert set(variables) <= set(workflow.variables)
        self._extension, self._workflow, self._folder = extension, workflow, folder
        self._variables, self._results = workflow.variables | variables, {}
        for name, content in workflow.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        for node_id in workflow.nodes:
            self._execute(node_id)

    def __getitem__(self, kind_or_label):
        (result,) = (
            each
            for each in self._results.values()
            if kind_or_label in (each.node.kind, each.node.label)
        )
        return result

    @property
    def warnings(self):
        return [text for each in self._results.values() if each.run for text in each.run.warnings]

    def _execute(self, node_id):
        if node_id not in self._results:
            node = self._workflow.nodes[node_id]
            arriving = {
                port: self._execute(source).outputs[output - 1]
                for port, (source, output) in sorted(node.inputs.items())
            }
            inputs = [value for port, value in arriving.items() if port]
            model = copy.deepcopy(node.xml["model"])
            for (*parents, key), variable in node.bindings.items():
                branch = model
                for parent in parents:
                    branch = branch[parent]
                branch[key] = self._variables[variable]
            if node.is_ours:
                run = self._ours(node.kind, model, inputs)
                self._results[node_id] = Result(node, inputs, run.outputs, run)
            else:
                outputs = getattr(self, f"_{node.kind}")(model, *inputs)
                self._results[node_id] = Result(node, inputs, outputs)
        return self._results[node_id]

    def _ours(self, node_id, model, inputs):
        settings = as_json(model)
        if "path" in settings:  # the host has one data area, and it is not this workflow's
            settings["path"] = str(self._folder / "data" / settings["path"])
        node = self._extension.node(node_id).load(settings, model["extension_version_Internals"])
        return node.execute(*(_port(x) if isinstance(x, pd.DataFrame) else x for x in inputs))

    def _file(self, location):
        if location["file_system_type"] == "RELATIVE":
            assert location["file_system_specifier"] == "knime.workflow.data"
            return self._folder / "data" / location["path"]
        assert location["file_system_type"] == "CUSTOM_URL"
        url = urlparse(location["path"])
        if url.scheme == "file":
            return Path(url2pathname(url.path))
        assert (url.scheme, url.netloc) == ("knime", "knime.workflow")
        return self._folder / url.path.lstrip("/")

    def _StringToPathVariableNodeFactory(self, model):
        for name in as_json(model["variable_filter"]["included_names"]):
            location = model["file_system"]["location_spec"] | {"path": self._variables[name]}
            self._variables[name + model["suffix"]] = location
        return [None]

    def _CSVTableReaderNodeFactory(self, model):
        settings = model["settings"]
        frame = pd.read_csv(
            self._file(settings["file_selection"]["path"]),
            sep=settings["column_delimiter"],
            comment=settings["comment_char"] or None,
            dtype_backend="numpy_nullable",
        )
        frame = frame.astype(dict.fromkeys(frame.select_dtypes("integer"), "Int32"))
        return [frame.rename(index="Row{}".format)]

    def _CSVWriter2NodeFactory(self, model, port):
        settings = model["settings"]
        port.to_pandas().to_csv(
            self._file(settings["file_chooser_settings"]["path"]),
            sep=settings["column_delimiter"],
            index=settings["write_row_header"],
        )
        return []

    def _PartitionNodeFactory(self, model, frame):
        assert (model["method"], model["samplingMethod"]) == ("Relative", "Stratified")
        return train_test_split(
            frame,
            train_size=model["fraction"],
            stratify=frame[model["class_column"]].to_numpy(),
            random_state=int(model["random_seed"]),
        )

    def _MolParserNodeFactory(self, model, frame):
        assert model["target_type"] == "Smiles"
        cells = map(Smiles, frame[model["column_name"]])
        return [frame.assign(**{model["column_name"]: pd.Series(cells, frame.index, object)})]

    def _Molecule2RDKitConverterNodeFactory(self, model, frame):
        cells = frame[model["input_column"]]
        assert all(isinstance(cell, Smiles) for cell in cells), "the node refuses plain text"
        result = _with_new_column(model, frame, cells.map(Chem.MolFromSmiles))
        readable = result[model["new_column_name"]].notna()
        return [result[readable], frame[~readable]]

    def _RDKitFingerprintNodeFactory(self, model, frame):
        assert model["fp_type"] == "morgan"
        morgan = rdFingerprintGenerator.GetMorganGenerator(
            model["radius"], fpSize=model["num_bits"], includeChirality=model["use_chirality"]
        )
        bits = frame[model["smiles_column"]].map(morgan.GetFingerprintAsNumPy)
        return [_with_new_column(model, frame, bits)]


def _with_new_column(model, frame, values):
    frame = frame.assign(**{model["new_column_name"]: values})
    return frame.drop(columns=values.name) if model["remove_source_columns"] else frame


def _port(frame):
    def column(values):
        if isinstance(values.iloc[0], np.ndarray):
            return bit_vectors(values)
        if isinstance(values.iloc[0], Smiles):
            return typed("org.knime.chem.types.SmilesCellValueFactory", pa.array(map(str, values)))
        return values

    return table({name: column(values) for name, values in frame.items()}, list(frame.index))
