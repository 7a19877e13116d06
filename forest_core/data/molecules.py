"""Features from SMILES, by RDKit. The KNIME nodes never import this."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
from rdkit import Chem, rdBase
from rdkit.Chem import Descriptors, rdFingerprintGenerator
from rdkit.Chem.Scaffolds import MurckoScaffold
from scipy import sparse

from forest_core.data.columns import Columns, spread
from forest_core.data.recipe import Recipe
from forest_core.notes import listed, warn

RDKIT_VERSION: str = rdBase.rdkitVersion
DESCRIPTORS = (
    "MolWt",
    "MolLogP",
    "TPSA",
    "NumHDonors",
    "NumHAcceptors",
    "NumRotatableBonds",
    "RingCount",
    "NumAromaticRings",
    "FractionCSP3",
    "HeavyAtomCount",
)


def parse(smiles: str | None) -> Any:
    """A molecule, or None if the text is missing or unreadable."""
    # RDKit drops characters outside ASCII, and would read what is left as another molecule.
    if not smiles or not smiles.strip().isascii():
        return None
    with rdBase.BlockLogs():
        molecule = Chem.MolFromSmiles(smiles.strip())
    return molecule if molecule and molecule.GetNumAtoms() else None


def featurize(smiles: Sequence[str | None], recipe: Recipe) -> Columns:
    if unknown := set(recipe.descriptors) - set(DESCRIPTORS):
        raise ValueError(f"This release does not know the descriptors {listed(sorted(unknown))}.")
    generator = rdFingerprintGenerator.GetMorganGenerator(recipe.radius, fpSize=recipe.bits)
    missing = np.ones(len(smiles), bool)
    descriptors = np.full((len(recipe.descriptors), len(smiles)), np.nan)
    rows: list[dict[int, int]] = []
    for row, text in enumerate(smiles):
        if molecule := parse(text):
            missing[row] = False
            rows.append(generator.GetCountFingerprint(molecule).GetNonzeroElements())
            descriptors[:, row] = [
                getattr(Descriptors, name)(molecule) for name in recipe.descriptors
            ]
    positions = np.fromiter(chain.from_iterable(rows), np.int32)
    counts = np.fromiter(chain.from_iterable(each.values() for each in rows), int)
    cells = (
        counts.clip(max=255 if recipe.counts else 1),
        positions,
        np.cumsum([0, *map(len, rows)]),
    )
    fingerprints = spread(sparse.csr_matrix(cells, (len(rows), recipe.bits)), missing)
    return {
        recipe.column: fingerprints,
        **dict(zip(recipe.descriptors, map(pd.Series, descriptors), strict=True)),
    }


def scaffolds(smiles: Sequence[str | None]) -> list[str | None]:
    """Bemis-Murcko scaffolds. A molecule without a ring has none."""
    molecules = map(parse, smiles)
    return [
        (MurckoScaffold.MurckoScaffoldSmiles(mol=each) or None) if each else None
        for each in molecules
    ]


def warn_of_other_version(recipe: Recipe) -> None:
    if recipe.rdkit_version not in (None, RDKIT_VERSION):
        warn(
            f"The model's fingerprints were made by RDKit {recipe.rdkit_version}, but this is "
            f"{RDKIT_VERSION}. Some bits may differ."
        )
