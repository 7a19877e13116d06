import pandas as pd
import pytest

from forest_core import load
from forest_core.cli.main import run as forest_command
from forest_core.data.molecules import featurize
from forest_core.data.recipe import Recipe
from tests.hosts.knime_host import NodeError, bit_vectors, table
from tests.samples import fingerprints, forest, molecules


@pytest.fixture
def compounds(tmp_path):
    frame = molecules()
    frame.to_csv(tmp_path / "in.csv", index=False)
    bits = featurize(list(frame["smiles"]), Recipe())["fingerprint"].values.toarray()
    return table({"fingerprint": bit_vectors(bits), "activity": list(frame["activity"])})


def both_predictions(run, model, threshold, compounds, folder):
    assert (
        forest_command(
            [
                "predict",
                str(folder / "m"),
                str(folder / "in.csv"),
                "--output",
                str(folder / "out.csv"),
            ]
        )
        == 0
    )
    shell = pd.read_csv(folder / "out.csv", engine="pyarrow")  # reads every digit
    knime = run("thresholded_predictor", model, threshold, compounds).outputs[0].to_pandas()
    return (each.iloc[:, -3:].to_dict("list") for each in (shell, knime))


def test_a_model_from_knime_screens_smiles_in_the_shell(run, compounds, tmp_path):
    model = run("forest_learner", compounds, settings={"trees": 30}).outputs[0]
    threshold = run("oob_threshold_optimizer", model).outputs[0]
    run(
        "forest_model_writer",
        model,
        threshold,
        settings={"path": str(tmp_path / "m"), "fingerprint": "MORGAN"},
    )
    shell, knime = both_predictions(run, model, threshold, compounds, tmp_path)
    assert shell == knime


def test_a_model_from_the_shell_predicts_in_knime_and_is_written_back_whole(
    run, compounds, tmp_path
):
    forest_command(
        [
            "train",
            str(tmp_path / "in.csv"),
            "--target=activity",
            "--smiles=smiles",
            "--trees=30",
            f"--model={tmp_path / 'm'}",
        ]
    )
    read = run("forest_model_reader", settings={"path": str(tmp_path / "m")})
    assert "Morgan bits, radius 2, length 2048" in read.view
    shell, knime = both_predictions(run, *read.outputs, compounds, tmp_path)
    assert shell == knime
    run("forest_model_writer", *read.outputs, settings={"path": str(tmp_path / "again")})
    assert (tmp_path / "again").read_bytes() == (tmp_path / "m").read_bytes()


def test_a_model_from_an_array_without_a_threshold_is_usable(run, holdout, tmp_path):
    forest().fit(*fingerprints()).save(tmp_path / "m")
    read = run("forest_model_reader", settings={"path": str(tmp_path / "m")})
    assert "no threshold" in read.warnings[0]
    bits = fingerprints(seed=1)[0]
    output = (
        run("thresholded_predictor", *read.outputs, table({"fp": bit_vectors(bits)}))
        .outputs[0]
        .to_pandas()
    )
    assert (
        output["P (y=active)"].tolist() == load(tmp_path / "m").predict_proba(bits)[:, 0].tolist()
    )


def test_files_that_are_not_ours_are_neither_replaced_nor_read(run, model, threshold, tmp_path):
    path = tmp_path / "notes.csv"
    path.write_text("precious")
    with pytest.raises(NodeError, match="not a model file"):
        run("forest_model_writer", model, threshold, settings={"path": str(path)})
    with pytest.raises(NodeError, match="is off"):
        run(
            "forest_model_writer",
            model,
            threshold,
            settings={"path": str(path), "overwrite": False},
        )
    assert path.read_text() == "precious"
    with pytest.raises(NodeError, match="not an Imbalanced Forest"):
        run("forest_model_reader", settings={"path": str(path)})
    with pytest.raises(NodeError, match="no file"):
        run("forest_model_reader", settings={"path": str(tmp_path / "absent")})
