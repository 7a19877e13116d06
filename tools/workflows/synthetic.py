"""Made-up tables as CSV.

They use only `Random.random` and arithmetic, which give the same numbers on every platform and in
every release of Python.
"""

from collections.abc import Iterable
from math import fsum
from random import Random

TARGET = "activity"
PROBABILITY = f"P ({TARGET}=active)"
PREDICTION = f"Prediction ({TARGET})"
GAP_SHARE = 0.15


def measurements(n_rows: int, seed: int, labelled: bool = True) -> bytes:
    """Two hidden traits drive the columns and the class, so a gap can be told from its row."""
    random = Random(seed)
    rows = [["id", "weight", "logP", "polar area", "solubility", "rings", "series", TARGET]]
    for row in range(n_rows):
        size, grease = _bell(random), _bell(random)
        family = grease + 0.5 * _bell(random)
        features = [
            f"{380 + 60 * size + 20 * _bell(random):.1f}",
            f"{3 + 0.4 * size + grease + 0.3 * _bell(random):.2f}",
            f"{85 + 12 * size - 15 * grease + 6 * _bell(random):.1f}",
            f"{-4 - 0.5 * size - 0.8 * grease + 0.3 * _bell(random):.2f}",
            str(max(0, round(3 + size + 0.4 * _bell(random)))),
            "amide" if family < -0.5 else "urea" if family < 0.6 else "biaryl",
        ]
        features = ["" if random.random() < GAP_SHARE else each for each in features]
        active = 0.6 * size + 0.8 * grease + 0.4 * _bell(random) > 1.35
        rows.append([f"S{seed}-{row + 1:04d}", *features, _label(active)])
    return _csv(row if labelled else row[:-1] for row in rows)


def probabilities(n_rows: int, seed: int) -> bytes:
    """What a model gives that ranks well but seldom reaches 0.5, named as KNIME's predictors do."""
    random = Random(seed)
    rows = [["id", TARGET, PROBABILITY, f"P ({TARGET}=inactive)", PREDICTION]]
    for row in range(n_rows):
        active = random.random() < 0.08
        evidence = min(max(3.5 + 2.4 * active + _bell(random), 0), 10) / 10
        chance = round(evidence * evidence * evidence, 4)
        cells = [_label(active), f"{chance:.4f}", f"{1 - chance:.4f}", _label(chance >= 0.5)]
        rows.append([f"S{seed}-{row + 1:04d}", *cells])
    return _csv(rows)


def _bell(random: Random) -> float:
    """Close to standard normal, and within 6 of 0."""
    return fsum(random.random() for _ in range(12)) - 6  # sum() rounds by Python release


def _label(active: bool) -> str:
    return "active" if active else "inactive"


def _csv(rows: Iterable[list[str]]) -> bytes:
    return "".join(",".join(row) + "\n" for row in rows).encode()
