"""Small seeded tables."""

import numpy as np
import pandas as pd

from forest_core import ForestClassifier

MARKUP = "<script>alert(1)</script> $x^$ & <b>"


def rng(seed=0):
    return np.random.default_rng(seed)


def fingerprints(n=600, width=96, seed=0):
    """Sparse bits; about a tenth of the rows are active, and have the first bits more often."""
    random = rng(seed)
    active = random.random(n) < 0.12
    rate = np.where(active[:, None] & (np.arange(width) < 8), 0.55, 0.1)
    return random.random((n, width)) < rate, np.where(active, "active", "inactive")


def patients(n=240, gaps=0.1, seed=0):
    """Every kind of plain column, with gaps, and a label that depends on them."""
    random = rng(seed)
    risk = random.normal(size=n)
    frame = pd.DataFrame(
        {
            "dose": (risk + random.normal(0, 0.4, n)).round(3),
            "weight": (70 + 10 * risk + random.normal(0, 5, n)).round(1),
            "visits": pd.array((4 + risk + random.normal(size=n)).round().clip(0), "Int64"),
            "smoker": pd.array(risk + random.normal(size=n) > 0.5, "boolean"),
            "site": np.array(["east", "north", "west"], object)[
                np.digitize(risk + random.normal(0, 0.5, n), [-0.5, 0.5])
            ],
        }
    )
    label = pd.Series(np.where(risk + random.normal(0, 0.5, n) > 0.9, "ill", "well"), name="state")
    return frame.mask(random.random(frame.shape) < gaps), label


def forest(trees=40, **settings):
    return ForestClassifier(trees, **settings)


def from_matrix(matrix):
    """Actual and predicted class numbers with this confusion matrix."""
    return np.divmod(np.repeat(np.arange(np.size(matrix)), np.ravel(matrix)), len(matrix))


def molecules(n=150, seed=0):
    """Chains with an end group. Most sulfonamides are active, and few others."""
    random = rng(seed)
    ends = random.choice(["S(=O)(=O)N", "O", "C(=O)O", "Cl", "c1ccccc1", "C1CCNCC1"], n)
    chains = [
        "".join(random.choice(["C", "CC", "CO", "CN", "C(C)", "C(F)"], 5)) + "C" for _ in ends
    ]
    active = random.random(n) < np.where(ends == "S(=O)(=O)N", 0.9, 0.03)
    smiles = [chain + end for chain, end in zip(chains, ends, strict=True)]
    return pd.DataFrame(
        {
            "id": [f"{row:03}" for row in range(n)],
            "smiles": smiles,
            "activity": np.where(active, "active", "inactive"),
        }
    )
