"""Coverage of the 95% intervals, and the error of the corrected score, in simulation."""

import argparse
import warnings
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, logit, ndtr

from benchmarks.assays import print_table
from forest_core import optimize_threshold, score
from forest_core.scoring.agreement import kappa

POSITIVE_SHARE = 0.05
_SHIFT = 2.5  # puts the probabilities where a forest's are


def true_kappa(cut: Any, separation: float) -> Any:
    """On an endless holdout, where scores are normal and the positives' mean is `separation`."""
    called = ndtr(np.array([0, separation]) - _SHIFT - logit(np.asarray(cut))[..., None])
    shares = np.array([1 - POSITIVE_SHARE, POSITIVE_SHARE])
    return kappa(np.stack([shares * (1 - called), shares * called], axis=-1))


def threshold_row(positives: int, separation: float, repeats: int) -> dict[str, Any]:
    random = np.random.default_rng(positives)
    y = np.arange(round(positives / POSITIVE_SHARE)) < positives
    cuts = np.linspace(0.001, 0.999, 2000)
    best = cuts[true_kappa(cuts, separation).argmax()]
    trials = []
    for _ in range(repeats):
        cut = optimize_threshold(y, expit(random.normal(separation * y) - _SHIFT), True)
        truth = true_kappa(cut.value, separation)
        covers = cut.score_interval[0] <= truth <= cut.score_interval[1]
        holds = cut.value_range[0] <= best <= cut.value_range[1]
        trials.append((truth, covers, holds, cut.score - truth, cut.corrected_score - truth))
    truths, covered, held, raw, corrected = np.array(trials, float).T
    return {
        "Positives": positives,
        "True kappa": truths.mean(),
        "Score interval covers": f"{covered.mean():.1%}",
        "Range holds best cut": f"{held.mean():.1%}",
        "Raw bias": raw.mean(),
        "Corrected bias": corrected.mean(),
        "Raw error": np.abs(raw).mean(),
        "Corrected error": np.abs(corrected).mean(),
    }


def scorer_row(n_classes: int, rare_rows: int, recall: float, repeats: int) -> dict[str, Any]:
    """One common class of 400 rows, and rare ones of `rare_rows` each."""
    sizes = np.array([400, *[rare_rows] * (n_classes - 1)])
    rates = np.where(np.eye(n_classes), recall, (1 - recall) / (n_classes - 1))
    rates[0] = [0.98, *[0.02 / (n_classes - 1)] * (n_classes - 1)]
    shares = rates * sizes[:, None] / sizes.sum()
    random, covered = np.random.default_rng(0), 0
    for _ in range(repeats):
        cells = random.choice(shares.size, sizes.sum(), p=shares.ravel())
        low, high = score(*np.divmod(cells, n_classes)).kappa_interval
        covered += low <= kappa(shares) <= high
    row = {
        "Classes": n_classes,
        "Rows per rare class": rare_rows,
        "True kappa": float(kappa(shares)),
    }
    return {**row, "Interval covers": f"{covered / repeats:.1%}"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=300)
    repeats = parser.parse_args().repeats
    warnings.simplefilter("ignore")
    print_table(
        pd.DataFrame(threshold_row(*case, repeats) for case in product((10, 50, 500), (1.5, 2.5)))
    )
    print_table(
        pd.DataFrame(scorer_row(*case, repeats) for case in product((2, 3, 6), (6, 20), (0.1, 0.8)))
    )


if __name__ == "__main__":
    main()
