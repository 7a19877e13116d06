"""The published protocol on its two showcase assays, with scikit-learn beside it."""

import time
import warnings

import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score

from benchmarks.assays import (
    PUBLISHED_FOREST,
    morgan_bits,
    parser_with_data,
    print_table,
    published_split,
    read_assay,
)
from forest_core import ForestClassifier, score


def main() -> None:
    data, rows = parser_with_data(__doc__).parse_args().data, []
    warnings.simplefilter("ignore")
    for name in ("CHEMBL1614421", "CHEMBL1614249"):
        assay = read_assay(data, name)
        X, y, (train, test) = (
            morgan_bits(assay.smiles, True),
            assay.active,
            published_split(assay.active),
        )
        ours = ForestClassifier(500, n_jobs=1, class_weight=None, **PUBLISHED_FOREST)
        theirs = RandomForestClassifier(500, oob_score=True, random_state=0, **PUBLISHED_FOREST)
        ForestClassifier(1).fit(X[train], y[train])  # compiles
        seconds, aucs = [], []
        for forest in (ours, theirs):
            start = time.process_time()
            forest.fit(X[train], y[train])
            seconds.append(time.process_time() - start)
            aucs.append(roc_auc_score(y[train], forest.oob_decision_function_[:, 1]))
        cut = ours.optimize_threshold(search="grid")
        rows.append(
            {
                "Assay": name,
                "Kappa at 0.5": score(y[test], ours.predict(X[test], 0.5)).kappa,
                "Threshold": cut.value,
                "Kappa, tuned": score(y[test], ours.predict(X[test], cut)).kappa,
                "OOB AUC, ours / scikit-learn": f"{aucs[0]:.3f} / {aucs[1]:.3f}",
                "Speed against scikit-learn": f"{seconds[1] / seconds[0]:.1f}x",
            }
        )
    print_table(pd.DataFrame(rows))


if __name__ == "__main__":
    main()
