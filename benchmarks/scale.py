"""Time and peak memory as the work grows. Each case runs in a new process. Not for Windows."""

import multiprocessing
import resource
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from rdkit import Chem
from rdkit.Chem import rdFingerprintGenerator
from scipy import sparse

from benchmarks.assays import morgan_bits, parser_with_data, print_table, read_assay
from forest_core import ForestClassifier, ProximityImputer
from forest_core.cli.main import run
from forest_core.estimators.inputs import as_table
from forest_core.proximity.mapping import map_rows
from forest_core.reports.mapping import map_section

Work = Callable[[], Any]


def grown_library(folder: Path, n_rows: int) -> tuple[sparse.csr_matrix, np.ndarray]:
    """The assay's rows, repeated with a tenth of their bits dropped, so that few are alike."""
    X, y = sparse.load_npz(folder / "bits.npz"), np.load(folder / "active.npy")
    if n_rows == len(y):
        return X, y
    rows = np.resize(np.arange(len(y)), n_rows)
    X = X[rows]
    X.data[np.random.default_rng(0).random(X.nnz, np.float32) < 0.1] = 0
    X.eliminate_zeros()
    return X, y[rows]


def train(folder: Path, n_rows: int, threads: int) -> Work:
    X, y = grown_library(folder, n_rows)
    ForestClassifier(1).fit(X[::50], y[::50])
    return lambda: ForestClassifier(n_jobs=threads).fit(X, y)


def impute(folder: Path, n_rows: int, threads: int) -> Work:
    random = np.random.default_rng(0)
    hidden = random.normal(size=(n_rows, 5))
    X = hidden @ random.normal(size=(5, 20)) + random.normal(size=(n_rows, 20))
    X[random.random(X.shape) < 0.2] = np.nan
    y = hidden[:, 0] + 0.5 * random.normal(size=n_rows) > 1.4
    ProximityImputer(n_estimators=2).fit(X[:200], y[:200])
    # A fixed number of rounds, so that sizes can be compared.
    return lambda: ProximityImputer(max_rounds=3, n_jobs=threads).fit_transform(X, y)


def draw_map(folder: Path, n_rows: int, threads: int) -> Work:
    X, y = grown_library(folder, n_rows)
    model = ForestClassifier().fit(X, y).model_
    return lambda: map_section(map_rows(model, as_table(X), y, threads=threads), [""] * n_rows)


def screen(folder: Path, n_rows: int, threads: int) -> Work:
    source, assay = folder / "library.csv", (folder / "assay.csv").read_text().splitlines(True)
    with source.open("w") as file:
        file.writelines([assay[0], *(assay[1 + row % (len(assay) - 1)] for row in range(n_rows))])
    return lambda: run(
        [
            "predict",
            str(folder / "model"),
            str(source),
            f"--output={folder / 'out.csv'}",
            f"--threads={threads}",
        ]
    )


def _fingerprint(smiles: list[str]) -> None:
    generator = rdFingerprintGenerator.GetMorganGenerator(2, fpSize=2048)
    for each in smiles:
        generator.GetFingerprint(Chem.MolFromSmiles(each))


def rdkit_alone(folder: Path, n_rows: int, threads: int) -> Work:
    """The peer for `screen`: processes that share nothing and only make fingerprints."""
    smiles = np.resize(pd.read_csv(folder / "assay.csv")["smiles"].to_numpy(), n_rows)
    shares = [share.tolist() for share in np.array_split(smiles, threads)]

    def work() -> None:
        with ProcessPoolExecutor(threads, multiprocessing.get_context("fork")) as pool:
            list(pool.map(_fingerprint, shares))

    return work


CASES = {
    "threads": [(train, 49_035, 1), (train, 49_035, 2)],
    "rows": [(train, 50_000, 2), (train, 500_000, 2)],
    "impute": [(impute, 10_000, 2), (impute, 100_000, 2)],
    "map": [(draw_map, 49_035, 2)],
    "screen": [
        (screen, 20_000, 1),
        *((work, 200_000, cores) for cores in (1, 2) for work in (screen, rdkit_alone)),
    ],
}


def measure(
    prepare: Callable[..., Work], folder: Path, n_rows: int, threads: int
) -> dict[str, Any]:
    warnings.simplefilter("ignore")
    work, start = prepare(folder, n_rows, threads), time.perf_counter()
    work()
    seconds = time.perf_counter() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (
        1 if sys.platform == "darwin" else 1024
    )
    return {
        "Work": prepare.__name__,
        "Rows": f"{n_rows:,}",
        "Threads": threads,
        "Seconds": seconds,
        "Rows per second": round(n_rows / seconds),
        "Peak GB": peak / 1e9,
    }


def prepare_files(data: Path, folder: Path, with_model: bool) -> None:
    assay = read_assay(data, "CHEMBL1614421")
    sparse.save_npz(folder / "bits.npz", morgan_bits(assay.smiles).astype(bool), compressed=False)
    np.save(folder / "active.npy", assay.active)
    pd.DataFrame({"smiles": assay.smiles, "active": assay.active}).to_csv(
        folder / "assay.csv", index=False
    )
    if with_model:
        run(
            [
                "train",
                str(folder / "assay.csv"),
                "--target=active",
                "--smiles=smiles",
                f"--model={folder / 'model'}",
            ]
        )


def main() -> None:
    parser = parser_with_data(__doc__)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    arguments, spawn = parser.parse_args(), multiprocessing.get_context("spawn")
    with (
        tempfile.TemporaryDirectory() as name,
        ProcessPoolExecutor(1, spawn, max_tasks_per_child=1) as pool,
    ):
        folder = Path(name)
        pool.submit(prepare_files, arguments.data, folder, "screen" in arguments.cases).result()
        cases = (case for each in arguments.cases for case in CASES[each])
        rows = [pool.submit(measure, prepare, folder, *size).result() for prepare, *size in cases]
    print_table(pd.DataFrame(rows), 2)


if __name__ == "__main__":
    main()
