"""Holdout kappa of many ways to handle imbalance, over all assays. Run it again to resume."""

import json
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from rich.progress import track
from threadpoolctl import threadpool_limits

from benchmarks.assays import (
    COLLECTIONS,
    Assay,
    morgan_bits,
    parser_with_data,
    print_table,
    published_split,
    read_assays,
)
from benchmarks.study_methods import DEFAULTS, METHODS, PLAIN_DEFAULTS, PLAIN_PUBLISHED, PUBLISHED
from forest_core import score
from forest_core.atomic import write_whole


def in_subset(place: int, assay: Assay) -> bool:
    """For slow peers: up to 12,000 rows, 40 actives or more, half of the large collections."""
    thinned_out = assay.collection in ("drugmatrix", "chembl_ds1") and place % 2
    return len(assay.active) <= 12_000 and assay.active.sum() >= 40 and not thinned_out


def run(data: Path, results: Path) -> None:
    assays = list(read_assays(data))
    for name, method in track(METHODS.items(), "Methods"):
        for place, assay in enumerate(assays):
            path = results / f"{name}, {assay.name}.json"
            if path.exists() or (method.on_subset and not in_subset(place, assay)):
                continue
            bits, records = morgan_bits(assay.smiles, method.count_simulation), []
            for split in range(method.splits):
                train, test = published_split(assay.active, split)
                start = time.process_time()
                calls = method.run(bits[train], assay.active[train], bits[test])
                seconds = time.process_time() - start
                where = {"collection": assay.collection, "assay": assay.name, "split": split}
                for cut, called in calls.items():
                    kappa = score(assay.active[test], called).kappa
                    records.append(
                        {"method": name, "cut": cut, **where, "kappa": kappa, "seconds": seconds}
                    )
            write_whole(path, json.dumps(records).encode())


def with_gains(records: pd.DataFrame, baseline: str) -> pd.DataFrame:
    """Per method, cut and assay: means over the splits, and the baseline's on the same splits."""
    base = records[(records["method"] == baseline) & (records["cut"] == "tuned")]
    paired = records.merge(base, on=["collection", "assay", "split"], suffixes=("", " base"))
    paired["gain"] = paired["kappa"] - paired["kappa base"]
    keys = ["method", "cut", "collection", "assay"]
    return paired.groupby(keys, as_index=False)[["kappa", "gain", "seconds", "seconds base"]].mean()


def _with_error(gains: pd.Series) -> str:
    return f"{gains.mean():+.3f} ± {gains.sem():.3f}"


def summarise(records: pd.DataFrame, data: Path) -> None:
    assays = with_gains(records, DEFAULTS)
    rows = [
        {
            "Method": method,
            "Cut": cut,
            "Assays x splits": f"{len(group)} x {METHODS[method].splits}",
            **group.groupby("collection")["kappa"].mean()[list(COLLECTIONS)],
            "All": group["kappa"].mean(),
            "Against our defaults": _with_error(group["gain"]),
            "CPU against ours": f"{group['seconds'].sum() / group['seconds base'].sum():.1f}x",
        }
        for method in METHODS
        for cut, group in assays[assays["method"] == method].groupby("cut")
    ]
    print_table(pd.DataFrame(rows))
    pairs = ((DEFAULTS, PUBLISHED), (PLAIN_DEFAULTS, PUBLISHED), (PLAIN_DEFAULTS, PLAIN_PUBLISHED))
    print_table(pd.DataFrame(_gain_row(records, *pair) for pair in pairs))
    published = records[(records["method"] == PUBLISHED) & (records["cut"] == "tuned")]
    reference = pd.read_csv(data / "assays" / "reference.csv")["pub_kappa_tuned"].mean()
    first = published[published["split"] == 0]["kappa"].mean()
    print(f"Published protocol: {published['kappa'].mean():.3f} over all splits,", end=" ")
    print(f"{first:.3f} on the published split, {reference:.3f} as published.")


def _gain_row(records: pd.DataFrame, method: str, baseline: str) -> dict[str, str]:
    gains = with_gains(records, baseline)
    gains = gains[(gains["method"] == method) & (gains["cut"] == "tuned")]
    by_collection = gains.groupby("collection")["gain"].agg(_with_error)[list(COLLECTIONS)]
    return {
        "Method": method,
        "Against": baseline,
        **by_collection,
        "All": _with_error(gains["gain"]),
    }


def plot(records: pd.DataFrame, path: Path) -> None:
    gains = (
        with_gains(records, DEFAULTS)
        .groupby(["method", "cut"])["gain"]
        .agg(["mean", "sem"])
        .sort_values("mean")
    )
    figure = Figure(figsize=(8, 7), layout="constrained")
    axes = figure.subplots()
    for cut, colour, label in (("0.5", "#8a8f98", "Cut at 0.5"), ("tuned", "#d55e00", "Tuned cut")):
        chosen = gains.index.get_level_values("cut") == cut
        part = gains[chosen]
        axes.barh(np.flatnonzero(chosen), part["mean"], xerr=part["sem"], color=colour, label=label)
    axes.set_yticks(range(len(gains)), [f"{method}, {cut}" for method, cut in gains.index])
    axes.set_xlabel("Holdout kappa minus that of our defaults (± paired standard error)")
    axes.legend(loc="upper left")
    figure.savefig(path, dpi=100)


def main() -> None:
    parser = parser_with_data(__doc__)
    parser.add_argument("--results", type=Path, default=Path("results/study"))
    arguments = parser.parse_args()
    arguments.results.mkdir(parents=True, exist_ok=True)
    with warnings.catch_warnings(action="ignore"), threadpool_limits(1):
        run(arguments.data, arguments.results)
    files = sorted(arguments.results.glob("*.json"))
    records = pd.DataFrame([record for file in files for record in json.loads(file.read_text())])
    summarise(records, arguments.data)
    plot(records, arguments.results / "study.png")


if __name__ == "__main__":
    main()
