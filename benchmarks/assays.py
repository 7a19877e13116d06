"""The assay tables, and the published protocol for them."""

import argparse
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from rdkit import Chem, rdBase
from rdkit.Chem import rdFingerprintGenerator
from scipy import sparse

COLLECTIONS = ("serotonin", "drugmatrix", "chembl_ds1", "pubchem")
PUBLISHED_FOREST: dict[str, Any] = {
    "max_depth": 15,
    "min_samples_leaf": 2,
    "criterion": "gini",
    "max_features": "sqrt",
}


@dataclass(frozen=True)
class Assay:
    name: str
    collection: str
    smiles: list[str]
    active: np.ndarray


def parser_with_data(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder that holds assays/ and tables/")
    return parser


def read_assays(data: Path, collections: Sequence[str] = COLLECTIONS) -> Iterator[Assay]:
    for collection in collections:
        table = pd.read_csv(data / "assays" / f"{collection}.csv.gz")
        for name, rows in table.groupby("assay_id"):
            active = (rows["activity"] == "active").to_numpy()
            yield Assay(str(name), collection, list(rows["smiles"]), active)


def read_assay(data: Path, name: str) -> Assay:
    return next(assay for assay in read_assays(data) if assay.name == name)


@cache
def _on_bits(smiles: str, count_simulation: bool) -> tuple[int, ...]:
    generator = rdFingerprintGenerator.GetMorganGenerator(2, count_simulation, fpSize=2048)
    with rdBase.BlockLogs():
        return tuple(generator.GetFingerprint(Chem.MolFromSmiles(smiles)).GetOnBits())


def morgan_bits(smiles: Sequence[str], count_simulation: bool = False) -> sparse.csr_matrix:
    """Radius 2, 2,048 bits. The published figures were made with count simulation."""
    rows = [_on_bits(each, count_simulation) for each in smiles]
    starts = np.cumsum([0, *map(len, rows)])
    cells = (np.ones(starts[-1], np.float32), np.concatenate(rows), starts)
    return sparse.csr_matrix(cells, (len(rows), 2048))


def published_split(active: np.ndarray, number: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """Stratified training and holdout rows, 80 to 20. Split 0 is the published one."""
    shuffler = random.Random(0xF00D + number)
    train, test = [], []
    for rows in (np.flatnonzero(active).tolist(), np.flatnonzero(~active).tolist()):
        shuffler.shuffle(rows)
        train += rows[: int(0.8 * len(rows))]
        test += rows[int(0.8 * len(rows)) :]
    shuffler.shuffle(train)
    return np.array(train), np.array(test)


def print_table(table: pd.DataFrame, digits: int = 3) -> None:
    """As Markdown, ready for the docs."""

    def line(cells: Sequence[Any]) -> str:
        texts = (f"{cell:.{digits}f}" if isinstance(cell, float) else str(cell) for cell in cells)
        return "| " + " | ".join(text.replace("nan", "") for text in texts) + " |"

    print(line(list(table.columns)), "|" + "---|" * table.shape[1], sep="\n")
    print(*map(line, table.itertuples(index=False)), sep="\n", end="\n\n", flush=True)
