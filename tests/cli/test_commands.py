import json
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

from forest_core import load
from forest_core.storage.models import model_to_bytes
from tests.cli.conftest import text_table
from tests.conftest import ROOT
from tests.samples import MARKUP, molecules


def test_the_demo_lifts_kappa_and_says_where_its_labels_come_from(forest):
    out = forest("demo --compounds 1500").out
    before, after = map(float, re.findall(r"Cohen's kappa ([\d.]+)", out))
    assert after > before + 0.1
    assert out.count("is PAINS") == 2
    assert "not from an assay" in out
    assert "not from an assay" in Path("forest-demo.html").read_text(encoding="utf-8")


def test_train_predict_and_score(forest):
    line = (
        "train compounds.csv --target activity --smiles smiles --model m --report r.html "
        "--json --trees 60"
    )
    summary = json.loads(forest(line).out)
    assert (summary["rows"], summary["features"], summary["positive"]) == (150, 2048, "active")
    assert summary["threshold"] == load("m").threshold_.value
    assert 0.4 < summary["corrected_score"] <= summary["oob_kappa"]
    assert "Threshold for activity = active" in Path("r.html").read_text(encoding="utf-8")
    molecules(seed=1).to_csv("new.tsv.gz", sep="\t", index=False)
    forest("predict m new.tsv.gz --output out.parquet")
    scores = json.loads(
        forest(
            "score out.parquet --json --actual activity --predicted",
            "Prediction (activity)",
            "--probability",
            "P (activity=active)",
        ).out
    )
    assert scores["rows"] == 150
    assert min(scores["kappa"], scores["auc"]) > 0.5
    tuned = json.loads(
        forest(
            "threshold out.parquet --json --search exact --target activity --probability",
            "P (activity=active)",
        ).out
    )
    assert tuned["uncorrected_score"] >= scores["kappa"]


def test_learner_options_reach_the_model(forest):
    forest(
        "train compounds.csv --target activity --smiles smiles --model m --trees 20 --counts "
        "--bits 256 --radius 1 "
        "--descriptors --group-by-scaffold --subset 9 --max-depth 4 --min-leaf-rows 2 "
        "--criterion gini --seed 5 "
        "--class-weights balanced --voting majority --positive inactive --search grid "
        "--grid 0.6 0.6 0.1"
    )
    loaded = load("m")
    expected = {
        "max_features": 9,
        "max_depth": 4,
        "min_samples_leaf": 2,
        "criterion": "gini",
        "random_state": 5,
        "class_weight": "balanced",
        "voting": "majority",
    }
    assert expected.items() <= loaded.get_params().items()
    assert (
        loaded.threshold_.value,
        loaded.threshold_.positive,
        len(loaded.feature_importances_),
    ) == (0.6, "inactive", 266)
    assert loaded.model_.groups.max() < 140
    forest("predict m compounds.csv --output out.csv")
    assert len(text_table("out.csv")) == 150


def test_unreadable_smiles_keep_their_rows(trained):
    Path("new.csv").write_text(
        "id,SMILES\n007,CCO\n008,not a molecule\n009,\n010,CC\u00e9\n", encoding="utf-8"
    )
    assert "No prediction for 3 rows" in trained("predict m new.csv --output out.csv").err
    output = text_table("out.csv")
    assert output["id"].tolist() == ["007", "008", "009", "010"]
    assert (output["Prediction (activity)"] == "").tolist() == [False, True, True, True]


def test_another_rdkit_version_warns_and_an_unknown_recipe_is_asked_for(trained):
    model = load("m").model_
    Path("old").write_bytes(
        model_to_bytes(replace(model, recipe=replace(model.recipe, rdkit_version="2018.09.1")))
    )
    assert "RDKit 2018.09.1" in trained("predict old compounds.csv --output a.csv").err
    Path("bare").write_bytes(model_to_bytes(replace(model, recipe=None)))
    assert "--radius" in trained("predict bare compounds.csv --output b.csv", status=1).err
    trained("predict bare compounds.csv --output b.csv --radius 2")
    assert Path("a.csv").read_text() == Path("b.csv").read_text()


def test_hits_only_and_an_empty_file(trained):
    trained("predict m compounds.csv --output all.csv --threshold 0.3")
    trained("predict m compounds.csv --output hits.csv --threshold 0.3 --hits-only")
    everything = text_table("all.csv")
    hits = everything[everything["P (activity=active)"].astype(float) >= 0.3]
    assert 0 < len(hits) < 150
    assert text_table("hits.csv").to_numpy().tolist() == hits.to_numpy().tolist()
    Path("empty.csv").write_text("id,smiles,activity\n")
    trained("predict m empty.csv --output none.csv")
    assert text_table("none.csv").to_dict("list") == {name: [] for name in everything}


def test_fingerprinting_in_several_processes_keeps_the_order(trained, monkeypatch):
    trained("predict m compounds.csv --output one.csv --threads 1")
    monkeypatch.setattr("forest_core.files.reading.BATCH_ROWS", 16)
    trained("predict m compounds.csv --output two.csv --threads 2")
    assert Path("one.csv").read_text() == Path("two.csv").read_text()


def test_impute_changes_only_gaps_and_its_imputer_fills_new_rows(forest):
    forest(
        "impute clinic.csv --target state --output filled.csv --trees 20 --save i --report "
        "r.html --mark-filled"
    )
    before, after = text_table("clinic.csv"), text_table("filled.csv")
    assert after[list(before)].mask(before == "", "").equals(before)
    assert (after[list(before)] != "").all().all()
    assert after["visits"].str.fullmatch(r"\d+").all()
    assert set(after["smoker"]) == {"True", "False"}
    assert ((after["Filled cells"] != "") == (before == "").any(axis=1)).all()
    pd.read_csv("clinic.csv").drop(columns="state").to_parquet("new.parquet")
    forest("impute new.parquet --apply i --output new_filled.parquet")
    assert pd.read_parquet("new_filled.parquet").notna().all().all()


def test_map_and_class_vote(forest):
    forest("train clinic.csv --target state --trees 40 --model m --keep-training-rows")
    forest(
        "map m clinic.csv --report map.html --output places.csv --distances d.csv "
        "--max-distance-rows 30"
    )
    assert pd.read_csv("places.csv")["Nearest neighbour"].between(1, 240).all()
    assert pd.read_csv("d.csv").shape == (30, 31)
    assert Path("map.html").read_text(encoding="utf-8").count("<svg") == 2
    assert (
        "class vote decided"
        in forest("predict m clinic.csv --output o.csv --missing-values class_vote").err
    )


def test_json_has_null_for_an_undefined_kappa(forest):
    Path("s.csv").write_text("a,b\n1,1.0\n1,1.0\n")
    result = json.loads(forest("score s.csv --actual a --predicted b --json").out)
    assert (result["kappa"], result["confusion"]) == (None, [[2]])


def test_labels_stay_text_in_reports_and_spreadsheets(forest):
    frame = pd.read_csv("clinic.csv").assign(note="@SUM(A1)", sign="-1.5")
    frame.assign(state=frame["state"].map({"ill": "=1+1", "well": MARKUP})).to_parquet(
        "odd.parquet"
    )
    forest("train odd.parquet --target state --trees 30 --model m --report r.html")
    assert "<script" not in Path("r.html").read_text(encoding="utf-8")
    forest("predict m odd.parquet --output out.csv")
    output = text_table("out.csv")
    assert set(output["Prediction (state)"]) == {"'=1+1", MARKUP}
    assert (output["note"][0], output["sign"][0]) == ("'@SUM(A1)", "-1.5")
    assert (
        "=1+1"
        in json.loads(
            forest("score out.csv --json --actual state --predicted", "Prediction (state)").out
        )["classes"]
    )
    forest("predict m odd.parquet --output out.csv --verbatim")
    assert text_table("out.csv")["note"][0] == "@SUM(A1)"


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("train absent.csv --target t --model m", 1, "no file 'absent.csv'"),
        ("train clinic.csv --target t --model m", 1, "no column 't'"),
        ("train clinic.csv --target state --model m --ignore typo", 1, "no column 'typo'"),
        ("train clinic.csv --target dose --model m", 1, "continuous"),
        ("train clinic.csv --target state --model m --positive sick", 1, "no class 'sick'"),
        ("train clinic.csv --target state --model m --trees 0", 1, "trees"),
        ("train clinic.csv --target state --model clinic.csv", 1, "named twice"),
        ("train clinic.csv --target state --model absent/m", 1, "folder does not exist"),
        ("train clinic.csv --model m", 2, "--target"),
        ("predict clinic.csv clinic.csv --output o.csv", 1, "not an Imbalanced Forest"),
    ],
)
def test_errors_are_one_line_that_names_the_cause(forest, line, status, message):
    assert message in forest(line, status=status).err
    assert sorted(path.name for path in Path().iterdir()) == ["clinic.csv", "compounds.csv"]


def test_a_failed_run_leaves_the_old_file_whole(trained, monkeypatch):
    monkeypatch.setattr("forest_core.files.reading.BATCH_ROWS", 16)
    Path("bad.csv").write_text(Path("compounds.csv").read_text() + "1,C,active,surplus\n")
    Path("out.csv").write_text("old")
    assert "Line 152" in trained("predict m bad.csv --output out.csv --threads 1", status=1).err
    assert Path("out.csv").read_text() == "old"
    assert not list(Path().glob(".*"))


def test_the_module_runs_as_a_command():
    result = subprocess.run(
        [sys.executable, "-m", "forest_core", "score"], cwd=ROOT, capture_output=True, text=True
    )
    assert (result.returncode, result.stderr) == (2, "Error: Missing argument 'DATA'.\n")
