"""Example data that needs no download."""

from pathlib import Path

import pandas as pd
import rdkit
from rdkit.Chem.FilterCatalog import FilterCatalog, FilterCatalogParams

from forest_core.data.molecules import parse
from forest_core.progress import Progress, silent

ABOUT_PAINS = (
    "The molecules are WEHI screening compounds that ship with RDKit. Their labels come from "
    "rules, RDKit's PAINS filters, and not from an assay."
)


def pains_compounds(n_rows: int, progress: Progress = silent) -> pd.DataFrame:
    """A seeded sample, with the columns id, smiles and label ("PAINS" or "clean")."""
    path = Path(rdkit.__file__).parent / "Data" / "Pains" / "test_data" / "wehi_mols.csv"
    if not path.is_file():
        raise ValueError("This RDKit lacks the example molecules; the one from pip has them.")
    table = pd.read_csv(path, names=["smiles", "id"]).sample(
        n_rows, random_state=0, ignore_index=True
    )
    catalog = FilterCatalog(FilterCatalogParams(FilterCatalogParams.FilterCatalogs.PAINS))
    labels = []
    for row, smiles in enumerate(table["smiles"]):
        progress(row / n_rows, "Labelling molecules")
        labels.append("PAINS" if catalog.HasMatch(parse(smiles)) else "clean")
    return table[["id", "smiles"]].assign(label=labels)
