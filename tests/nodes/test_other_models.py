import numpy as np
import pyarrow as pa
import pytest

from tests.hosts.knime_host import NodeError, table
from tests.samples import from_matrix


def test_the_table_optimizer_finds_the_right_column_and_agrees_with_the_oob_one(run, learnt, model):
    settings = {"metric": "COST", "costs.false_negative": 4.0, "search": "GRID", "grid.step": 0.01}
    from_table = run("table_threshold_optimizer", learnt.outputs[1], settings=settings)
    from_model = run("oob_threshold_optimizer", model, settings=settings)
    assert from_table.outputs[2].to_arrow().equals(from_model.outputs[2].to_arrow())
    assert from_table.outputs[1].to_arrow().num_rows == 46
    applied = (
        run("threshold_applier", from_table.outputs[0], learnt.outputs[1]).outputs[0].to_pandas()
    )
    reached = applied["P (activity=active)"] >= from_table.flow_variables["threshold"] - 1e-9
    assert ((applied["Prediction (activity)"] == "active") == reached).all()


def test_the_probability_of_the_wrong_class_is_refused(run, learnt, threshold):
    wrong = {"probability": "P (activity=inactive)"}
    with pytest.raises(NodeError, match="probability of 'inactive'"):
        run("table_threshold_optimizer", learnt.outputs[1], settings=wrong)
    with pytest.raises(NodeError, match="probability of 'inactive'"):
        run("threshold_applier", threshold, learnt.outputs[1], settings=wrong)


def test_a_created_threshold_takes_the_type_of_the_target(run):
    settings = {"value": 0.15, "target_name": "y", "positive_class": "1", "negative_class": "0"}
    cut = run("threshold_creator", settings=settings).outputs[0]
    result = run(
        "threshold_applier",
        cut,
        table({"y": pa.array([0, 1, 1], pa.int32()), "score": [0.149, 0.15, None]}),
    )
    assert result.outputs[0].to_arrow()["Prediction (y)"].to_pylist() == [0, 1, None]
    assert "No prediction for 1 row" in result.warnings[0]


def test_with_three_classes_the_applier_takes_the_most_probable_other(run):
    settings = {
        "value": 0.2,
        "target_name": "t",
        "positive_class": "b",
        "negative_class": "a",
        "other_classes": "c",
    }
    cut = run("threshold_creator", settings=settings).outputs[0]
    columns = {"P (t=c)": [0.1, 0.6, 0.3], "P (t=b)": [0.2, 0.1, 0.1], "P (t=a)": [0.7, 0.3, 0.6]}
    assert run("threshold_applier", cut, table(columns)).outputs[0].to_arrow()[
        "Prediction (t)"
    ].to_pylist() == ["b", "c", "a"]
    with pytest.raises(NodeError, match=r"P \(t=a\)"):
        run("threshold_applier", cut, table({"P (t=b)": [0.2], "P (t=c)": [0.1]}))


def test_a_threshold_from_elsewhere_is_checked_against_the_model(run, model, training, holdout):
    assert (
        run("thresholded_predictor", model, run("threshold_creator").outputs[0], holdout).warnings
        == []
    )
    other = run("forest_learner", training, settings={"trees": 30}).outputs[0]
    foreign = run("oob_threshold_optimizer", other).outputs[0]
    assert "another model" in run("thresholded_predictor", model, foreign, holdout).warnings[0]
    with pytest.raises(NodeError, match="threshold is for the classes"):
        run(
            "thresholded_predictor",
            model,
            run("threshold_creator", settings={"positive_class": "hit"}).outputs[0],
            holdout,
        )


def test_the_scorer_is_laid_out_as_knimes(run):
    actual, predicted = from_matrix([[384, 16], [6, 14]])
    result = run(
        "kappa_scorer",
        table({"truth": actual, "call": predicted * 1.0}),
        settings={"actual": "truth", "predicted": "call"},
    )
    matrix, statistics = (port.to_pandas() for port in result.outputs)
    assert matrix.to_dict("split") == {
        "index": ["0", "1"],
        "columns": ["0", "1"],
        "data": [[384, 16], [6, 14]],
    }
    assert statistics.loc["1"].iloc[:6].tolist() == [14, 16, 384, 6, 0.7, 14 / 30]
    assert (
        statistics.loc["Overall", "Cohen's kappa"]
        == result.flow_variables["Cohen's kappa"]
        == pytest.approx(0.533, abs=1e-3)
    )
    assert np.isnan(statistics.loc["Overall", "AUC"])


def test_the_scorer_ranks_by_a_probability_and_weights_by_an_order(run, learnt):
    ranked = run(
        "kappa_scorer", learnt.outputs[1], settings={"probability": "P (activity=inactive)"}
    )
    assert ranked.outputs[1].to_pandas().loc["Overall", "AUC"] == pytest.approx(
        learnt.outputs[3].to_pandas()["OOB AUC"].item()
    )
    assert "Enrichment" in ranked.view
    grades = table({"a": ["low", "high", "high"], "b": ["low", "high", "medium"]})
    weighted = run(
        "kappa_scorer", grades, settings={"weights": "LINEAR", "order": "low, medium, high"}
    )
    assert weighted.flow_variables["Cohen's kappa"] == pytest.approx(2 / 3)
    with pytest.raises(NodeError, match="needs the order"):
        run("kappa_scorer", grades, settings={"weights": "LINEAR"})


def test_a_confidence_column_is_never_guessed(run):
    labels = ["active", "inactive", "inactive"]
    data = table(
        {
            "activity": labels,
            "Prediction (activity)": labels,
            "Prediction (activity) (Confidence)": [0.9, 0.8, 0.7],
        }
    )
    assert run("kappa_scorer", data).flow_variables["Accuracy"] == 1
    with pytest.raises(NodeError, match="Choose the probability column"):
        run("threshold_applier", run("threshold_creator").outputs[0], data)


def test_a_target_may_hold_an_equals_sign(run):
    data = table(
        {
            "pIC50>=6": ["yes", "no", "no"],
            "P (pIC50>=6=yes)": [0.4, 0.2, 0.1],
            "P (pIC50>=6=no)": [0.6, 0.8, 0.9],
        }
    )
    assert run("table_threshold_optimizer", data).flow_variables["threshold"] == pytest.approx(0.3)
