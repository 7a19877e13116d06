import numpy as np
import pyarrow as pa
import pytest

from forest_core import score
from tests.hosts import knime_host as host
from tests.hosts.knime_host import NodeError, table
from tests.samples import fingerprints, forest, patients, rng


def test_the_chain_lifts_kappa_and_agrees_with_python(run, learnt, model, holdout):
    tuned = run("oob_threshold_optimizer", model)
    before = run("kappa_scorer", run("forest_predictor", model, holdout).outputs[0])
    predicted = run("thresholded_predictor", model, tuned.outputs[0], holdout)
    after = run("kappa_scorer", predicted.outputs[0])
    assert after.flow_variables["Cohen's kappa"] > before.flow_variables["Cohen's kappa"] + 0.1
    assert learnt.warnings == tuned.warnings == predicted.warnings == after.warnings == []

    python, (bits, activity) = forest(80).fit(*fingerprints()), fingerprints(seed=1)
    cut, output = python.optimize_threshold(), predicted.outputs[0].to_pandas()
    assert learnt.flow_variables == {"OOB error": pytest.approx(1 - python.oob_score_)}
    assert tuned.flow_variables == {"threshold": cut.value}
    assert output["P (activity=active)"].tolist() == python.predict_proba(bits)[:, 0].tolist()
    assert after.flow_variables["Cohen's kappa"] == score(activity, python.predict(bits, cut)).kappa
    assert tuned.outputs[2].to_pandas()["corrected score"].item() == cut.corrected_score
    assert tuned.view.index("corrected") < tuned.view.index("Uncorrected")


def test_text_columns_and_gaps_agree_with_python(run, clinic):
    settings = {
        "trees": 40,
        "keep_training_rows": True,
        "sampling.method": "STRATIFIED",
        "growth.tune_features": True,
    }
    model, oob, *_ = run("forest_learner", clinic, settings=settings).outputs
    python = forest(keep_training_rows=True, sampling="stratified", max_features="oob").fit(
        *patients()
    )
    assert oob.to_pandas()["P (state=ill)"].tolist() == python.oob_decision_function_[:, 0].tolist()
    new = patients(50, 0.3, 1)[0]
    for mode in ("AS_IS", "CLASS_VOTE"):
        output = run(
            "forest_predictor", model, table(new, batch_rows=7), settings={"missing_values": mode}
        ).outputs[0]
        assert (
            output.to_pandas()["P (state=ill)"].tolist()
            == python.predict_proba(new, mode.lower())[:, 0].tolist()
        )


@pytest.mark.parametrize("vectors", [host.sparse_bit_vectors, host.byte_vectors])
def test_other_vector_types_give_the_same_forest(run, learnt, vectors):
    bits, activity = fingerprints()
    other = run(
        "forest_learner",
        table({"fp": vectors(bits), "activity": activity}, batch_rows=170),
        settings={"trees": 80},
    )
    assert other.outputs[0].to_bytes() == learnt.outputs[0].to_bytes()


def test_byte_vectors_keep_their_counts(run):
    counts = rng().poisson(2, (200, 3))
    data = table({"fp": host.byte_vectors(counts), "y": counts[:, 1] > 2})
    settings = {"trees": 30, "growth.subset_rule": "FIXED", "growth.subset_size": 3}
    assert run("forest_learner", data, settings=settings).flow_variables["OOB error"] == 0


def test_input_cells_pass_through_and_taken_names_are_numbered(run, model):
    bits = fingerprints(5, seed=3)[0]
    columns = {
        "P (activity=active)": [0.5, None, float("nan"), 1.0, 0.0],
        "long": pa.array([2**60 + 1, None, 3, 4, 5]),
        "list": [[1], None, [], [2, 3], [4]],
        "cell": host.cells("org.example.Cell", [b"a", b"a", None, b"b", b"a"]),
        "fp": host.bit_vectors([*bits[:4], None]),
    }
    data = table(columns, row_ids=list("edcba"), batch_rows=2)
    result = run("forest_predictor", model, data)
    output = result.outputs[0].to_arrow()
    assert repr(output.select(range(6)).to_pylist()) == repr(data.to_arrow().to_pylist())
    assert output.column_names[6:] == [
        "P (activity=active) (#1)",
        "P (activity=inactive)",
        "Prediction (activity)",
    ]
    assert [column.null_count for column in output.columns[6:]] == [1, 1, 1]
    assert "No prediction for 1 row" in result.warnings[0]


def test_an_empty_table_gives_the_usual_columns(run, model, threshold, holdout):
    empty = table({"fp": host.bit_vectors([]), "activity": pa.array([], pa.string())})
    output = run("thresholded_predictor", model, threshold, empty).outputs[0]
    assert output.to_arrow().num_rows == 0
    assert output.types == run("thresholded_predictor", model, threshold, holdout).outputs[0].types
    assert "undefined" in run("kappa_scorer", output).warnings[0]
    with pytest.raises(NodeError, match="no rows"):
        run("forest_learner", empty)


@pytest.mark.parametrize(
    ("labels", "name"),
    [
        (pa.array([10, 9], pa.int32()), "9"),
        ([2**40, 1], "1"),
        ([True, False], "false"),
        ([2.0, 1.0], "1"),
        (["NA", "0"], "0"),
    ],
)
def test_a_prediction_has_the_type_of_the_target(run, labels, name):
    values = pa.array(labels).take(np.arange(40) % 2)
    data = table({"x": np.arange(40) % 2 + rng().random(40), "t": values})
    model, oob, *_ = run("forest_learner", data, settings={"target": "t", "trees": 20}).outputs
    output = run(
        "thresholded_predictor", model, run("oob_threshold_optimizer", model).outputs[0], data
    ).outputs[0]
    assert output.types["Prediction (t)"] == oob.types["t (Out-of-bag)"] == data.types["t"]
    assert output.to_arrow()["Prediction (t)"].to_pylist() == values.to_pylist()
    assert list(output.types)[2] == f"P (t={name})"


def test_the_oob_table_has_gaps_where_a_row_was_not_judged(run):
    bits, activity = fingerprints()
    data = table(
        {"fp": host.bit_vectors([None, *bits[1:]]), "activity": [*activity[:-1].tolist(), None]}
    )
    result = run("forest_learner", data, settings={"trees": 3})
    oob = result.outputs[1].to_pandas()
    assert (oob["P (activity=active)"].isna() == (oob["model count"] == 0)).all()
    assert oob["activity (Out-of-bag)"].iloc[[0, -1]].isna().all()
    (warning,) = result.warnings
    assert all(
        text in warning for text in ("missing label", "missing fingerprint", "never left the bag")
    )
    assert result.outputs[3].to_pandas()["warnings"].item() == warning


def test_the_group_column_is_used_for_bags_and_not_as_a_feature(run):
    features, state = patients()
    data = table(features.assign(state=state, ward=np.arange(240) // 8))
    _, oob, importance, _ = run(
        "forest_learner", data, settings={"trees": 30, "sampling.group_column": "ward"}
    ).outputs
    assert (oob.to_pandas().groupby("ward")["model count"].nunique() == 1).all()
    assert importance.to_pandas()["feature"].tolist() == list(features)


def test_the_target_is_guessed_past_identifiers_and_none_is_never_replaced(extension):
    data = table(
        {"potency": ["a", "b"], "x": [1.0, 2.0], "compound_id": ["1", "2"], "smiles": ["C", "N"]}
    )
    learner, imputer = (
        extension.node("forest_learner"),
        extension.node("proximity_imputer").set({"target": "<none>"}),
    )
    learner.configure(data)
    imputer.configure(data)
    assert (learner.settings["target"], learner.settings["sampling"]["group_column"]) == (
        "potency",
        "<none>",
    )
    assert imputer.settings["target"] == "<none>"


def test_bad_input_is_named(extension, run, model, training):
    with pytest.raises(NodeError, match="'gone' is not in the table"):
        extension.node("forest_learner").set({"target": "gone"}).configure(training)
    with pytest.raises(NodeError, match=r"lacks .*'fp'"):
        extension.node("forest_predictor").configure(model, table({"x": [1]}))
    with pytest.raises(NodeError, match="no class 'hit'"):
        extension.node("oob_threshold_optimizer").set({"positive_class": "hit"}).configure(model)
    with pytest.raises(NodeError, match=r"length 8.* length 96"):
        run("forest_predictor", model, table({"fp": host.bit_vectors([[1] * 8])}))
    with pytest.raises(NodeError, match="8 and 16"):
        run(
            "forest_learner",
            table({"fp": host.bit_vectors([[1] * 8, [0] * 16]), "y": ["a", "b"]}, batch_rows=1),
        )
    with pytest.raises(NodeError, match="Keep training rows"):
        run("forest_predictor", model, training, settings={"missing_values": "CLASS_VOTE"})


def test_the_positive_class_is_a_drop_down_from_the_model(extension, model):
    def choices(port):
        schema = extension.node("oob_threshold_optimizer").dialog(port)["schema"]
        return [
            each["const"]
            for each in schema["properties"]["model"]["properties"]["positive_class"]["oneOf"]
        ]

    assert choices(model) == ["<rarest>", "active", "inactive"]
    assert choices(None) == ["<rarest>"]


def test_a_chain_configures_before_anything_has_run(extension, training):
    learner = extension.node("forest_learner").configure(training)
    optimizer = extension.node("oob_threshold_optimizer").configure(learner.outputs[0])
    assert extension.node("thresholded_predictor").configure(
        learner.outputs[0], optimizer.outputs[0], training
    ).outputs == [None]
    assert [*learner.flow_variables, *optimizer.flow_variables] == ["OOB error", "threshold"]


def test_cancelling_stops_a_long_run_early(extension, training):
    with pytest.raises(NodeError, match="canceled") as stopped:
        extension.node("forest_learner").set({"trees": 100_000}).execute(training, cancel_after=3)
    assert stopped.value.run.progress[-1][0] < 0.5
