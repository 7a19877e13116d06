"""How well gaps are filled, whether that leaks the label, and how to classify with gaps."""

import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import train_test_split

from benchmarks.assays import parser_with_data, print_table
from forest_core import ForestClassifier, ProximityImputer, score

TABLES = {"Heart": "heart_cleveland", "Votes": "house_votes_84", "Ionosphere": "ionosphere"}
FILLERS: dict[str, Callable[[pd.DataFrame, pd.Series], pd.DataFrame]] = {
    "Median or mode": lambda X, y: X.fillna(X.median(numeric_only=True)).fillna(X.mode().iloc[0]),
    "Classic": ProximityImputer("classic").fit_transform,
    "Leak-free, no correction": ProximityImputer(correction=False).fit_transform,
    "Leak-free": ProximityImputer().fit_transform,
    "Leak-free, no target": lambda X, y: ProximityImputer().fit_transform(X),
}
# The chance of a gap in training and in new rows, for the common and for the rare class.
PATTERNS = {
    "Random": ((0.3, 0.3),) * 2,
    "By class": ((0.15, 0.45),) * 2,
    "Only in new rows": ((0, 0), (0.3, 0.3)),
}


def read(data: Path, name: str) -> tuple[pd.DataFrame, pd.Series]:
    table = pd.read_csv(data / "tables" / f"{TABLES[name]}.csv")
    return table.iloc[:, :-1], table.iloc[:, -1]


def masking_errors(
    X: pd.DataFrame, y: pd.Series, fill: Callable[..., pd.DataFrame]
) -> dict[str, float]:
    numeric, errors = X.columns.isin(X.select_dtypes("number").columns), []
    for seed in range(5):
        blanked = np.random.default_rng(seed).random(X.shape) < 0.2
        filled, scored = fill(X.mask(blanked), y), blanked & X.notna().to_numpy()
        truth = X.loc[:, numeric]
        off = ((filled.loc[:, numeric] - truth) / truth.std(ddof=0)).to_numpy(float)[
            scored[:, numeric]
        ]
        errors.append(
            {
                "NRMSE": np.sqrt(np.mean(off**2)),
                "wrong": (filled != X).to_numpy()[scored & ~numeric].mean(),
            }
        )
    return pd.DataFrame(errors).mean().dropna().to_dict()


def kappa_on_noise(method: str) -> dict[str, Any]:
    kappas = []
    for seed in range(10):
        random = np.random.default_rng(seed)
        X, y = (
            np.where(random.random((500, 10)) < 0.5, np.nan, random.normal(size=(500, 10))),
            np.arange(500) < 150,
        )
        forest = ForestClassifier().fit(ProximityImputer(method).fit_transform(X, y), y)
        kappas.append(
            (
                score(y, forest.oob_decision_function_[:, 1] >= 0.5).kappa,
                forest.optimize_threshold(resamples=50).corrected_score,
            )
        )
    return {
        "Method": method,
        **dict(
            zip(("OOB kappa at 0.5", "Tuned and corrected"), np.mean(kappas, axis=0), strict=True)
        ),
    }


def ways_to_classify(
    X: pd.DataFrame, y: pd.Series, chances: tuple[tuple[float, float], ...]
) -> dict[str, float]:
    """Mean holdout kappa at the tuned threshold."""
    kappas, rare = [], (y == y.value_counts().idxmin()).to_numpy(int)
    for seed in range(10):
        random = np.random.default_rng(seed)
        train, test = train_test_split(
            np.arange(len(y)), test_size=0.3, stratify=y, random_state=seed
        )
        old, new = (
            X.iloc[rows].mask(
                random.random((len(rows), X.shape[1])) < np.array(chance)[rare[rows], None]
            )
            for rows, chance in zip((train, test), chances, strict=True)
        )
        imputer = ProximityImputer()
        direct = ForestClassifier(keep_training_rows=True).fit(old, y[train])
        after = ForestClassifier().fit(imputer.fit_transform(old, y[train]), y[train])
        cut = direct.optimize_threshold(resamples=0)
        calls = {
            "AS_IS": direct.predict(new, cut),
            "CLASS_VOTE": direct.predict(new, cut, "class_vote"),
            "Impute first": after.predict(
                imputer.transform(new), after.optimize_threshold(resamples=0)
            ),
        }
        kappas.append({way: score(y[test], called).kappa for way, called in calls.items()})
    return pd.DataFrame(kappas).mean().to_dict()


def main() -> None:
    data = parser_with_data(__doc__).parse_args().data
    warnings.simplefilter("ignore")
    tables = {name: read(data, name) for name in TABLES}
    print_table(
        pd.DataFrame(
            {"Method": method}
            | {
                f"{name} {kind}": error
                for name, table in tables.items()
                for kind, error in masking_errors(*table, fill).items()
            }
            for method, fill in FILLERS.items()
        )
    )
    print_table(pd.DataFrame(map(kappa_on_noise, ("leak_free", "classic"))))
    print_table(
        pd.DataFrame(
            {"Gaps": pattern, "Table": name, **ways_to_classify(*table, chances)}
            for pattern, chances in PATTERNS.items()
            for name, table in tables.items()
        ),
        2,
    )


if __name__ == "__main__":
    main()
