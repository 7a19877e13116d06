import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from forest_core import ForestClassifier, ProximityImputer
from tests.samples import fingerprints, forest


def exceptions(estimator):
    return {
        "check_class_weight_classifiers": (
            "Weights are none or balanced, never a dict: the threshold's costs do that job."
        )
    }


@parametrize_with_checks(
    [ForestClassifier(10, n_jobs=1), ProximityImputer(n_estimators=5, n_jobs=1)],
    expected_failed_checks=exceptions,
)
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "settings",
    [{"criterion": "gini", "max_depth": 6, "min_samples_leaf": 2}, {"criterion": "entropy"}],
)
@pytest.mark.parametrize("kind", ["bits", "numbers"])
def test_forest_agrees_with_scikit_learn(kind, settings):
    X, y = (
        fingerprints(1500)
        if kind == "bits"
        else make_classification(1500, 12, weights=[0.85], random_state=0)
    )
    settings = {"max_features": "sqrt", "class_weight": None, "random_state": 0, **settings}
    ours = forest(200, **settings).fit(X, y)
    theirs = RandomForestClassifier(200, oob_score=True, **settings).fit(X, y)
    ours_oob, theirs_oob = ours.oob_decision_function_[:, 1], theirs.oob_decision_function_[:, 1]
    assert roc_auc_score(y, ours_oob) == pytest.approx(roc_auc_score(y, theirs_oob), abs=0.015)
    assert np.corrcoef(ours_oob, theirs_oob)[0, 1] > 0.93
    assert ours.oob_score_ == pytest.approx(theirs.oob_score_, abs=0.01)
    assert np.corrcoef(ours.feature_importances_, theirs.feature_importances_)[0, 1] > 0.97
    splits = np.mean([tree.get_n_leaves() - 1 for tree in theirs.estimators_])
    assert np.diff(ours.model_.trees.split_start).mean() == pytest.approx(splits, rel=0.06)


@pytest.mark.parametrize(
    "form", [np.float32, np.int64, np.uint8, sparse.csr_matrix, sparse.coo_array]
)
def test_bits_give_the_same_forest_in_any_form_and_are_never_floats(form):
    X, y = fingerprints()
    other = forest(keep_training_rows=True).fit(form(X), y)
    assert (other.predict_proba(form(X)) == forest().fit(X, y).predict_proba(X)).all()
    assert other.model_.training_rows.dense.size == 0
