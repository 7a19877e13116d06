"""Each workflow, run with the settings and the data in its file."""

import pandas as pd
import pytest

from forest_core import ForestClassifier, load
from tests.workflows.knwf import NAMES, SavedWorkflow
from tests.workflows.runner import Execution


def executed(name):
    @pytest.fixture(scope="module")
    def fixture(extension, tmp_path_factory):
        return Execution(extension, SavedWorkflow(name), tmp_path_factory.mktemp(name))

    return fixture


actives, gaps, other_model = map(executed, NAMES[:3])


def overall(scorer):
    return scorer.outputs[1].to_pandas().loc["Overall"]


def test_every_example_molecule_is_read_and_only_its_fingerprint_is_learnt(actives):
    assert actives["Molecule2RDKitConverterNodeFactory"].outputs[1].empty
    summary = actives["forest_learner"].outputs[3].to_pandas().iloc[0]
    assert (summary["rows"], summary["features"]) == (1400, 2048)
    assert not actives.warnings


def test_tuning_raises_kappa_on_held_out_molecules(actives):
    before, after = overall(actives["Before tuning"]), overall(actives["After tuning"])
    assert actives["After tuning"].outputs[0].to_pandas().to_numpy().sum() == 600
    assert before["AUC"] == after["AUC"] > 0.8
    assert after["Cohen's kappa"] > max(0.3, before["Cohen's kappa"] + 0.1)


@pytest.mark.parametrize("node", ["proximity_imputer", "proximity_imputer_apply"])
def test_both_parts_are_filled_and_keep_their_observed_cells(gaps, node):
    given, filled = gaps[node].inputs[-1], gaps[node].outputs[0].to_pandas()
    assert given.isna().to_numpy().mean() > 0.05
    assert not filled.isna().to_numpy().any()
    for name, values in given.items():
        observed = values.dropna()
        assert list(filled.loc[observed.index, name]) == list(observed)


def test_the_filled_test_part_is_unseen_and_well_predicted(gaps):
    learnt = gaps["forest_learner"].inputs[0].to_pandas()
    scored = gaps["kappa_scorer"].inputs[0].to_pandas()
    assert len(scored) == 240 and not set(scored["id"]) & set(learnt["id"])
    assert not scored.isna().to_numpy().any() and not learnt.isna().to_numpy().any()
    assert gaps["forest_learner"].outputs[3].to_pandas()["features"].item() == 6
    assert overall(gaps["kappa_scorer"])["Cohen's kappa"] > 0.45
    assert not gaps.warnings


def test_the_map_places_every_training_row(gaps):
    coordinates, distances = (port.to_pandas() for port in gaps["proximity_map"].outputs)
    assert len(coordinates) == 560 and not coordinates.isna().to_numpy().any()
    assert distances.shape == (560, 560)
    assert "<svg" in gaps["proximity_map"].run.view


def test_another_models_probabilities_are_cut_at_the_tuned_threshold(other_model):
    threshold = other_model["table_threshold_optimizer"].run.flow_variables["threshold"]
    rows = other_model["threshold_applier"].outputs[0].to_pandas()
    called = rows["Prediction (activity) (#1)"] == "active"
    assert list(called) == list(rows["P (activity=active)"] >= threshold)
    assert not set(rows["id"]) & set(other_model["table_threshold_optimizer"].inputs[0]["id"])


def test_tuning_raises_the_other_models_kappa(other_model):
    assert overall(other_model["Before tuning"])["Cohen's kappa"] < 0.2
    assert overall(other_model["After tuning"])["Cohen's kappa"] > 0.45
    assert not other_model.warnings


def test_batch_scoring_as_opened_writes_what_python_predicts(extension, tmp_path):
    execution = Execution(extension, SavedWorkflow(NAMES[3]), tmp_path)
    rows, written = (
        pd.read_csv(tmp_path / "data" / name) for name in ("new_rows.csv", "predictions.csv")
    )
    forest = load(tmp_path / "data" / "example.forest")
    expected = forest.predict(rows.drop(columns="id"), forest.threshold_)
    pd.testing.assert_frame_equal(written[rows.columns], rows)
    assert list(written["Prediction (activity)"]) == list(expected)
    assert 0.03 < (expected == "active").mean() < 0.3
    assert not execution.warnings


def test_batch_variables_choose_another_model_input_and_output(extension, tmp_path):
    model, rows, result = (tmp_path / name for name in ("my.forest", "my rows.csv", "out.csv"))
    dose = pd.DataFrame({"dose": range(60)})
    outcome = pd.Series(["safe"] * 45 + ["toxic"] * 15, name="outcome")
    ForestClassifier(20).fit(dose, outcome).save(model, 0.4)
    rows.write_text("name,dose\na,3\nb,58\n")
    Execution(
        extension,
        SavedWorkflow(NAMES[3]),
        tmp_path / "workflow",
        model_path=str(model),
        input_url=rows.as_uri(),
        output_url=result.as_uri(),
    )
    assert list(pd.read_csv(result)["Prediction (outcome)"]) == ["safe", "toxic"]
    assert not (tmp_path / "workflow" / "data" / "predictions.csv").exists()
