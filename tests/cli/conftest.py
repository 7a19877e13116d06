from types import SimpleNamespace

import pandas as pd
import pytest

from forest_core.cli.main import run
from tests.samples import molecules, patients


@pytest.fixture
def forest(capsys, tmp_path, monkeypatch):
    """Run a command in a folder that holds clinic.csv and compounds.csv."""
    monkeypatch.chdir(tmp_path)
    features, state = patients()
    features.assign(state=state).to_csv("clinic.csv", index=False)
    molecules().to_csv("compounds.csv", index=False)

    def command(line, *more, status=0):
        result = run([*line.split(), *more])
        out, err = capsys.readouterr()
        assert result == status, err
        if status:
            assert err.startswith("Error: ")
            assert err.count("\n") == 1
        return SimpleNamespace(out=out, err=err)

    return command


@pytest.fixture
def trained(forest):
    """As `forest`, with a model of the compounds in the file m."""
    forest("train compounds.csv --target activity --smiles smiles --trees 30 --model m")
    return forest


def text_table(path, **options):
    return pd.read_csv(path, dtype=str, keep_default_na=False, **options)
