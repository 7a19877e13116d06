"""Do out-of-bag figures predict kappa on unseen scaffolds? On the serotonin sets."""

import warnings

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedGroupKFold

from benchmarks.assays import Assay, morgan_bits, parser_with_data, print_table, read_assays
from forest_core import ForestClassifier, score
from forest_core.data.labels import encode_groups
from forest_core.data.molecules import scaffolds

_REPEATS = 3


def measure(assay: Assay) -> dict[str, object]:
    X, y = morgan_bits(assay.smiles), assay.active
    groups = encode_groups(scaffolds(assay.smiles), np.ones(len(y), bool))
    folds = []
    for seed in range(_REPEATS):
        for train, test in StratifiedGroupKFold(5, shuffle=True, random_state=seed).split(
            X, y, groups
        ):
            plain = ForestClassifier().fit(X[train], y[train])
            grouped = ForestClassifier().fit(X[train], y[train], groups[train])
            cut = grouped.optimize_threshold(True, resamples=50)
            holdout = score(y[test], grouped.predict(X[test], cut)).kappa
            folds.append(
                (
                    plain.optimize_threshold(True, resamples=0).score,
                    cut.score,
                    cut.corrected_score,
                    holdout,
                )
            )
    names = ["OOB, no groups", "OOB, scaffolds", "The same, corrected", "Scaffold holdout"]
    # Repeats reuse the rows, so only five folds are independent.
    error = np.std(folds, axis=0, ddof=1)[3] / np.sqrt(5)
    return {
        "Assay": assay.name,
        **dict(zip(names, np.mean(folds, axis=0), strict=True)),
        "Its standard error": error,
    }


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print_table(
        pd.DataFrame(
            map(measure, read_assays(parser_with_data(__doc__).parse_args().data, ["serotonin"]))
        )
    )
