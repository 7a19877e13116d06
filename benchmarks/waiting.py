"""What a KNIME user waits for, on KNIME's Python backend. Needs KNIME_PYTHON_SRC."""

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
from tests.hosts.knime_host import Extension, NodeError, table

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


def main() -> None:
    small = table(
        pd.read_csv(parser_with_data(__doc__).parse_args().data / "tables" / "heart_cleveland.csv")
    )
    random = np.random.default_rng(0)
    large = table(
        {f"x{each}": random.random(100_000) for each in range(20)}
        | {"y": random.random(100_000) < 0.1}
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
    with Extension(ROOT, fresh=False) as extension:
        extension.node("forest_learner").execute(small)

        def cancel_after(polls: int) -> None:
            try:
                extension.node("forest_learner").execute(large, cancel_after=polls)
            except NodeError as error:
                if "canceled" not in error.message:
                    raise

        between = (seconds(lambda: cancel_after(25), 1) - seconds(lambda: cancel_after(5), 1)) / 20
        rows.append(("Between checks for cancelling, 100,000 rows", between, ""))
    print_table(
        pd.DataFrame(
            [(label, took, f"{took / imports:.1f}x", note) for label, took, note in rows],
            columns=["Step", "Seconds", "Against the imports", "Note"],
        ),
        2,
    )


if __name__ == "__main__":
    main()
