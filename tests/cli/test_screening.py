import logging
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest
from distributed import Client, LocalCluster, WorkerPlugin

from forest_core.files.options import FileOptions
from forest_core.screening.cluster import screen_files
from forest_core.screening.stream import ScreenOptions
from tests.cli.conftest import text_table
from tests.conftest import ROOT
from tests.samples import molecules


@pytest.fixture
def expected(trained, monkeypatch):
    """Five input files, and the result for all their rows from a single process."""
    monkeypatch.setenv("PYTHONPATH", str(ROOT), prepend=os.pathsep)
    library = molecules(500, seed=1)
    library.to_csv("library.csv", index=False)
    Path("library").mkdir()
    for part in range(5):
        library[100 * part : 100 * part + 100].to_csv(f"library/{part}.csv", index=False)
    trained("predict m library.csv --output single.csv --threads 1")
    return text_table("single.csv")


def joined(folder):
    return pd.concat(map(text_table, sorted(Path(folder).glob("*.csv"))), ignore_index=True)


def test_a_rerun_skips_finished_parts_and_refuses_foreign_ones(trained, expected):
    assert "500 rows" in trained("predict m library --output out").out
    assert joined("out").equals(expected)

    Path("out/1.csv.scored.csv").unlink()
    Path("library/2.csv").write_text(Path("library/2.csv").read_text() + "\n")
    untouched = Path("out/0.csv.scored.csv").stat().st_mtime_ns
    assert (
        "3 parts already finished"
        in trained("predict m library/*.csv --output out --threads 1").out
    )
    assert Path("out/0.csv.scored.csv").stat().st_mtime_ns == untouched

    trained(
        "train compounds.csv --target activity --smiles smiles --trees 30 --seed 1 --model other"
    )
    assert "another model" in trained("predict other library --output out", status=1).err
    assert (
        "another threshold"
        in trained("predict m library --output out --threshold 0.9", status=1).err
    )
    assert "other options" in trained("predict m library --output out --hits-only", status=1).err
    assert "doubled" in trained("predict m library --output out --part-format tsv", status=1).err
    Path("library").rename("moved")
    assert "another file" in trained("predict m moved --output out", status=1).err
    assert joined("out").equals(expected)


class DieWhileWriting(WorkerPlugin):
    """The first worker to write part 2 dies with that part's draft still open."""

    def __init__(self, marker):
        self.marker = marker

    def setup(self, worker):
        from forest_core.files import writing

        write_text, marker = writing._write_text, self.marker

        def write_and_die(file, name, *rest):
            write_text(file, name, *rest)
            if name.startswith("2.") and not marker.exists():
                marker.touch()
                os._exit(9)

        writing._write_text = write_and_die


def test_no_row_is_lost_or_doubled_when_a_worker_dies_midway(expected):
    marker, options = Path("died").resolve(), ScreenOptions(FileOptions())
    local = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": logging.CRITICAL}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster,
        Client(cluster) as client,
    ):
        client.register_plugin(DieWhileWriting(marker))
        with ThreadPoolExecutor() as pool:
            job = pool.submit(
                screen_files,
                Path("m"),
                Path("library"),
                Path("out"),
                options,
                scheduler=cluster.scheduler_address,
            )
            screened, _ = job.result(timeout=240)
    assert marker.exists()
    assert screened.rows == 500
    assert joined("out").equals(expected)
    assert not list(Path("out").glob(".*.tmp"))
