"""Record what this release stores and offers: `python -m tests.compatibility.freeze`.

It writes a new folder named after the version, and never touches an existing one.
"""

import json
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import typer

import forest_core
from forest_core.cli.main import app
from forest_core.data.recipe import Recipe
from forest_core.storage.models import model_to_bytes
from tests.conftest import ROOT
from tests.hosts import knime_host, standin
from tests.samples import fingerprints, patients

RELEASES = Path(__file__).parent / "releases"


def knime_table(columns):
    return knime_host.table({**columns, "fp": knime_host.bit_vectors(columns["fp"])})


def sample_columns(n_rows, seed):
    features, state = patients(n_rows, 0.15, seed)
    columns = (
        knime_host.table(features.assign(state=state)).to_arrow().drop(["<RowID>"]).to_pydict()
    )
    return columns | {"fp": fingerprints(n_rows, 16, seed)[0].astype(int).tolist()}


def run_every_node(extension, data, folder):
    """Each node's id, with the node and its run."""
    done = {}

    def run(node_id, *inputs, **settings):
        node = extension.node(node_id).set(settings)
        done[node_id] = node, node.execute(*inputs)
        return done[node_id][1].outputs

    options = {
        "sampling.method": "BALANCED",
        "sampling.group_column": "visits",
        "growth.min_leaf_rows": 2,
    }
    model, oob, *_ = run("forest_learner", data, trees=20, keep_training_rows=True, **options)
    threshold = run("oob_threshold_optimizer", model, metric="MCC")[0]
    run("table_threshold_optimizer", oob)
    run("threshold_applier", threshold, oob)
    run("threshold_creator", value=0.2)
    run("forest_predictor", model, data, missing_values="CLASS_VOTE")
    run("kappa_scorer", run("thresholded_predictor", model, threshold, data)[0])
    run(
        "proximity_imputer_apply",
        run("proximity_imputer", data, trees=5, mark_filled=True)[1],
        data,
    )
    run("proximity_map", model, data, max_distance_rows=2)
    run("forest_model_writer", model, threshold, path=str(folder / "m.forest"))
    run("forest_model_reader", path=str(folder / "m.forest"))
    return done


def interface(extension, done):
    """What workflows depend on. The distance matrix is left out, as RowIDs name its columns."""
    return {
        node_id: {
            "ports": [
                [[port["name"], port["type_string"]] for port in extension.nodes[node_id][side]]
                for side in ("input_port_specifier", "output_port_specifier")
            ],
            "columns": [
                port.types
                for port in run.outputs[: 1 if node_id == "proximity_map" else None]
                if "schema" in port.spec
            ],
            "flow variables": sorted(run.flow_variables),
        }
        for node_id, (_, run) in sorted(done.items())
    }


def command_options():
    commands = typer.main.get_command(app).commands
    return {
        name: sorted(flag for each in command.params for flag in each.opts if flag[0] == "-")
        for name, command in commands.items()
    }


def results(extension, ports, columns):
    """What stored objects say about some rows."""
    model, threshold, imputer = (ports[name] for name in ("model", "threshold", "imputer"))
    data = knime_table(columns)
    runs = {
        "as is": extension.node("thresholded_predictor").execute(model, threshold, data),
        "class vote": extension.node("forest_predictor")
        .set({"missing_values": "CLASS_VOTE"})
        .execute(model, data),
        "filled": extension.node("proximity_imputer_apply").execute(imputer, data),
    }
    tables = {
        name: run.outputs[0].to_arrow().drop(["fp"]).to_pydict() for name, run in runs.items()
    }
    mapped = extension.node("proximity_map").execute(model, data).outputs[0].to_arrow()
    return tables | {"map": mapped.select(["Nearest neighbour distance"]).to_pydict()}


def main():
    folder, extension = RELEASES / forest_core.__version__, standin.Extension(ROOT)
    if folder.exists():
        sys.exit(f"{folder.name} is already recorded.")
    folder.mkdir(parents=True)
    training = sample_columns(80, 0)
    with tempfile.TemporaryDirectory() as scratch:
        done = run_every_node(extension, knime_table(training), Path(scratch))
        loaded = forest_core.load(Path(scratch) / "m.forest")
    recipe = Recipe("fp", "smiles", bits=16, rdkit_version="2024.03.1")
    (folder / "model.forest").write_bytes(
        model_to_bytes(replace(loaded.model_, recipe=recipe), loaded.threshold_)
    )
    ports = {
        "model": done["forest_learner"][1].outputs[0],
        "threshold": done["oob_threshold_optimizer"][1].outputs[0],
        "imputer": done["proximity_imputer"][1].outputs[1],
    }
    for name, port in ports.items():
        (folder / f"{name}.port").write_bytes(port.to_bytes())
    # Half are training rows, so that row hashes and bags are pinned too.
    rows = {name: training[name][:6] + values for name, values in sample_columns(6, 1).items()}
    records = {
        "settings": {
            node_id: node.settings | ({"path": "m.forest"} if "path" in node.settings else {})
            for node_id, (node, _) in done.items()
        },
        "interface": interface(extension, done),
        "commands": command_options(),
        "specs": {name: port.spec for name, port in ports.items()},
        "results": {"rows": rows, "expected": results(extension, ports, rows)},
    }
    for name, record in records.items():
        (folder / f"{name}.json").write_text(
            json.dumps(record, indent=None if name == "results" else 1) + "\n"
        )


if __name__ == "__main__":
    main()
