"""Training and prediction on one core beside other forests, with holdout AUC.

Peers train slowly, so each grows only as many trees as fit in --seconds. Its training time per
tree is the slope between a small and a large forest, which leaves its set-up out; ours is the
whole of a full fit, with input checks and out-of-bag figures. Both favour the peers.

A shared machine changes speed from minute to minute. So ours and its closest rivals take turns for
several rounds, and each ratio is worked out within a round.
"""

import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.datasets import make_classification
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits

from benchmarks.assays import (
    morgan_bits,
    parser_with_data,
    print_table,
    published_split,
    read_assay,
)
from benchmarks.peers import OUR_DEFAULTS, OURS, PEERS, SKLEARN_DENSE, SKLEARN_SPARSE, Shape
from forest_core.data.molecules import DESCRIPTORS, featurize
from forest_core.data.recipe import Recipe

LARGE, SMALL = "CHEMBL1614421", "CHEMBL1909088"
SKLEARN = [SKLEARN_SPARSE, SKLEARN_DENSE]
WORK = ("depth15", "unlimited", "descriptors", "small", "numbers", "predict")


@dataclass(frozen=True)
class Task:
    X: Any
    y: np.ndarray
    new: Any
    new_y: np.ndarray
    shape: Shape
    auc_trees: int = 40
    auc_seeds: int = 1


def make_task(name: str, data: Path) -> Task:
    if name == "numbers":
        X, y = make_classification(125_000, 50, n_informative=15, weights=[0.9], random_state=0)
        return Task(X[:100_000], y[:100_000], X[100_000:], y[100_000:], Shape(100, None, 7, 0), 20)
    assay = read_assay(data, SMALL if name == "small" else LARGE)
    X, (train, test) = morgan_bits(assay.smiles), published_split(assay.active)
    if name == "descriptors":
        columns = featurize(assay.smiles, Recipe(descriptors=DESCRIPTORS))
        X = sparse.hstack(
            [X, np.column_stack([columns[each] for each in DESCRIPTORS])], "csr", np.float32
        )
    depth = None if name == "unlimited" else 15
    task = Task(
        X[train], assay.active[train], X[test], assay.active[test], Shape(500, depth, 45, 0)
    )
    if name == "small":
        return replace(task, auc_trees=500, auc_seeds=10)
    return (
        replace(task, new=X[np.resize(np.arange(X.shape[0]), 100_000)])
        if name == "predict"
        else task
    )


def timed(work: Callable[..., Any], *arguments: Any) -> float:
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def training_time(name: str, task: Task, seconds: float) -> float:
    peer = PEERS[name]
    X = peer.convert(task.X)
    peer.fit(replace(task.shape, trees=1), peer.convert(task.X[:300]), task.y[:300])  # warms up
    if name in (OURS, OUR_DEFAULTS):
        return timed(peer.fit, task.shape, X, task.y) / task.shape.trees
    trees, first = 1, timed(peer.fit, replace(task.shape, trees=1), X, task.y)
    while True:
        trees *= 3
        extra = timed(peer.fit, replace(task.shape, trees=trees), X, task.y) - first
        if extra > seconds or trees > task.shape.trees:
            return extra / (trees - 1)


def prediction_timer(names: list[str], task: Task) -> Callable[[str], float]:
    """Times a whole call on a full forest. YDF's set-up would drown the slope of a small one."""
    fitted = {
        name: PEERS[name].fit(task.shape, PEERS[name].convert(task.X), task.y) for name in names
    }
    return lambda name: timed(fitted[name], PEERS[name].convert(task.new)) / task.shape.trees


def holdout_auc(name: str, task: Task) -> float:
    peer = PEERS[name]
    shapes = (
        replace(task.shape, trees=task.auc_trees, seed=seed) for seed in range(task.auc_seeds)
    )
    predictions = (
        peer.fit(shape, peer.convert(task.X), task.y)(peer.convert(task.new)) for shape in shapes
    )
    return float(np.mean([roc_auc_score(task.new_y, each) for each in predictions]))


def take_turns(measure: Callable[[str], float], names: list[str], rounds: int) -> pd.DataFrame:
    """Times per round and library. Those that cannot decide a ratio run in the first round only."""
    first = pd.Series({name: measure(name) for name in names})
    peers = first.drop([OURS, OUR_DEFAULTS], errors="ignore")
    rivals = {OURS, *peers.index[peers < 2 * peers.min()], peers.filter(SKLEARN).idxmin()}
    later = [{name: measure(name) for name in names if name in rivals} for _ in range(rounds - 1)]
    return pd.DataFrame([first.to_dict(), *later])


def lead_over(peers: pd.DataFrame, ours: pd.Series) -> str:
    """Over the peer with the lowest median time: the median ratio, and the lowest and highest."""
    ratios = peers[peers.median().idxmin()] / ours
    return f"{ratios.median():.1f}x ({ratios.min():.1f} to {ratios.max():.1f})"


def compare(work: str, task: Task, names: list[str], seconds: float, rounds: int) -> dict[str, Any]:
    reference = SKLEARN_DENSE if work == "numbers" else SKLEARN_SPARSE
    names = [name for name in names if name != SKLEARN_SPARSE or sparse.issparse(task.X)]
    train = partial(training_time, task=task, seconds=seconds)
    measure = prediction_timer(names, task) if work == "predict" else train
    times = 1000 * take_turns(measure, names, rounds)
    peers = times.drop(columns=[OURS, OUR_DEFAULTS], errors="ignore")
    row: dict[str, Any] = {
        "Work": work,
        **times.median().to_dict(),
        "Against scikit-learn": lead_over(peers.filter(SKLEARN), times[OURS]),
        "Against the fastest": lead_over(peers, times[OURS]),
    }
    if work != "predict":
        row["AUC, ours / scikit-learn"] = (
            f"{holdout_auc(OURS, task):.3f} / {holdout_auc(reference, task):.3f}"
        )
    return row


def main() -> None:
    parser = parser_with_data(__doc__)
    parser.add_argument("--work", nargs="+", choices=WORK, default=WORK)
    parser.add_argument(
        "--skip",
        nargs="+",
        choices=[name for name in PEERS if name not in (OURS, *SKLEARN)],
        default=[],
    )
    parser.add_argument("--seconds", type=float, default=2, help="the least to time a peer for")
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    names = [name for name in PEERS if name not in arguments.skip]
    with warnings.catch_warnings(action="ignore"), threadpool_limits(1):
        rows = [
            compare(
                work, make_task(work, arguments.data), names, arguments.seconds, arguments.rounds
            )
            for work in arguments.work
        ]
    print("CPU milliseconds per tree, as medians over the rounds")
    print_table(pd.DataFrame(rows), 2)


if __name__ == "__main__":
    main()
