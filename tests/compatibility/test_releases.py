"""Whatever an earlier release stored or offered must keep working. Never edit releases/."""

import json

import pandas as pd
import pytest

import forest_core
from tests.compatibility import freeze
from tests.hosts.knime_host import Port


@pytest.fixture(params=sorted(freeze.RELEASES.iterdir()), ids=lambda path: path.name)
def release(request):
    return request.param


@pytest.fixture(scope="module")
def done(extension, tmp_path_factory):
    return freeze.run_every_node(
        extension, freeze.knime_table(freeze.sample_columns(80, 0)), tmp_path_factory.mktemp("m")
    )


def record(release, name):
    return json.loads((release / f"{name}.json").read_text())


def test_this_release_is_recorded():
    assert (freeze.RELEASES / forest_core.__version__).is_dir()


def test_node_ids_ports_columns_and_flow_variables_are_kept(release, extension, done):
    now = freeze.interface(extension, done)
    for node_id, then in record(release, "interface").items():
        assert now[node_id]["ports"] == then["ports"]
        assert set(now[node_id]["flow variables"]) >= set(then["flow variables"])
        for columns, old in zip(now[node_id]["columns"], then["columns"], strict=True):
            assert list(columns.items())[: len(old)] == list(old.items())


def names_in(settings, prefix=""):
    for name, value in settings.items():
        yield from (
            names_in(value, f"{prefix}{name}.") if isinstance(value, dict) else [prefix + name]
        )


def test_saved_settings_load_and_keep_their_names(release, extension):
    for node_id, settings in record(release, "settings").items():
        node = extension.node(node_id)
        assert set(names_in(node.settings)) >= set(names_in(settings))
        assert settings.items() <= node.load(settings, release.name).settings.items()


def test_commands_keep_their_options(release):
    now = freeze.command_options()
    for command, options in record(release, "commands").items():
        assert set(now[command]) >= set(options)


def test_stored_ports_give_the_results_that_they_gave(release, extension, done):
    live = {
        "model": done["forest_learner"][1].outputs[0],
        "threshold": done["threshold_creator"][1].outputs[0],
        "imputer": done["proximity_imputer"][1].outputs[1],
    }
    # Hosts wrap a spec differently, so the stored one goes into a live port's wrapping.
    ports = {
        name: Port(
            live[name].spec_class,
            live[name].spec | ({"data": spec} if "data" in live[name].spec else spec),
            str(release / f"{name}.port"),
        )
        for name, spec in record(release, "specs").items()
    }
    stored = record(release, "results")
    for name, table in freeze.results(extension, ports, stored["rows"]).items():
        pd.testing.assert_frame_equal(
            pd.DataFrame(table), pd.DataFrame(stored["expected"][name]), rtol=1e-9
        )


def test_the_stored_model_file_opens_whole(release):
    loaded, stored = forest_core.load(release / "model.forest"), record(release, "results")
    assert (
        loaded.predict(pd.DataFrame(stored["rows"]), loaded.threshold_).tolist()
        == stored["expected"]["as is"]["Prediction (state)"]
    )
    assert loaded.threshold_.model_id == loaded.model_.id
    assert (loaded.model_.recipe.rdkit_version, len(loaded.model_.row_ids), loaded.sampling) == (
        "2024.03.1",
        80,
        "balanced",
    )
