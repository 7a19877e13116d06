"""What a KNIME user waits for, on KNIME's Python backend. Needs KNIME_PYTHON_SRC.

Checks for cancelling are timed on the stand-in host, which runs a node in this process.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.assays import parser_with_data, print_table
from forest_core.progress import COMPILING
from tests.hosts import standin
from tests.hosts.knime_host import Extension, table

ROOT = Path(__file__).parent.parent


def seconds(work: Callable[[], Any], repeats: int = 3) -> float:
    def once() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return min(once() for _ in range(repeats))


def unwritable_copy(folder: Path) -> Path:
    """A file in the place of each __pycache__ stops even an administrator from caching there."""
    for name in ("forest_core", "nodes", "icons"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("knime.yml", "extension.py"):
        shutil.copy(ROOT / name, folder)
    for package in folder.rglob("__init__.py"):
        (package.parent / "__pycache__").touch()
    return folder


def longest_waits_to_cancel() -> dict[str, float]:
    """Per node, the longest time between two of its checks, once its libraries are loaded."""
    random, extension, waits = np.random.default_rng(0), standin.Extension(ROOT), {}
    frame = pd.DataFrame(random.normal(size=(100_000, 20))).add_prefix("x")
    labels = frame["x0"] + frame["x1"] + random.normal(size=len(frame)) > 2
    frame = frame.mask(random.random(frame.shape) < 0.2).assign(y=labels)

    def execute(node: str, *inputs: Any) -> Any:
        run = extension.node(node).execute(*inputs)
        waits[node] = float(np.diff(run.cancel_times).max())
        return run.outputs

    for rows in (table(frame[:500]), table(frame)):  # the first pass loads and compiles
        model = execute("forest_learner", rows)[0]
        execute("thresholded_predictor", model, execute("oob_threshold_optimizer", model)[0], rows)
        execute("proximity_imputer_apply", execute("proximity_imputer", rows)[1], rows)
        execute("proximity_map", model, rows)
    return waits


def main() -> None:
    small = table(
        pd.read_csv(parser_with_data(__doc__).parse_args().data / "tables" / "heart_cleveland.csv")
    )
    imports = seconds(
        lambda: subprocess.run([sys.executable, "-c", "import numba, sklearn.ensemble"], check=True)
    )
    rows = [("Importing numba and scikit-learn", imports, "")]
    with tempfile.TemporaryDirectory() as name:
        os.environ["XDG_CACHE_HOME"] = f"{name}/cache"  # stands for the user's cache folder
        with Extension(unwritable_copy(Path(name) / "extension")) as extension:
            learner, runs = extension.node("forest_learner"), []
            for label, repeats in (("First run of the learner", 1), ("Later runs", 3)):
                took = seconds(lambda: runs.append(learner.execute(small)), repeats)
                said = any(message == COMPILING for _, message in runs[-1].progress)
                rows.append((label, took, "says that it compiles" if said else "does not compile"))
    for node, longest in longest_waits_to_cancel().items():
        rows.append((f"Longest wait to cancel {node}", longest, "100,000 x 20 numbers"))
    print_table(
        pd.DataFrame(
            [(label, took, f"{took / imports:.1f}x", note) for label, took, note in rows],
            columns=["Step", "Seconds", "Against the imports", "Note"],
        ),
        2,
    )


if __name__ == "__main__":
    main()
