"""The committed files in workflows/data, whose bytes depend on library versions when remade."""

import io
from pathlib import Path

from tools.workflows import synthetic

FOLDER = Path(__file__).resolve().parents[2] / "workflows" / "data"
MOLECULES, MODEL = "molecules.csv", "example.forest"


def molecules() -> bytes:
    # Read as text, because a checkout on Windows may have changed the line ends.
    return (FOLDER / MOLECULES).read_text(encoding="utf-8").encode()


def model() -> bytes:
    return (FOLDER / MODEL).read_bytes()


def refresh() -> None:
    import pandas as pd

    from forest_core import ForestClassifier
    from forest_core.data.examples import pains_compounds

    pains_compounds(2000).to_csv(FOLDER / MOLECULES, index=False, lineterminator="\n")
    table = pd.read_csv(io.BytesIO(synthetic.measurements(800, seed=1)), index_col="id")
    labels = table.pop(synthetic.TARGET)
    forest = ForestClassifier(n_estimators=100).fit(table, labels)
    forest.save(FOLDER / MODEL, forest.optimize_threshold())
