import threading
from concurrent.futures import CancelledError

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from forest_core import ForestWarning
from forest_core.engine.threads import interruptible
from forest_core.notes import collected_warnings
from tests.samples import fingerprints, forest, patients, rng


def oob_auc(fitted, y):
    return roc_auc_score(y, fitted.oob_decision_function_[:, 1])


def test_rows_in_every_bag_have_no_probability_and_count_in_no_figure():
    X, y = fingerprints()
    with pytest.warns(ForestWarning, match="never left the bag"):
        fitted = forest(3).fit(X, y)
    known = ~np.isnan(fitted.oob_decision_function_).all(axis=1)
    assert 0.6 < known.mean() < 0.9
    called = fitted.classes_[fitted.oob_decision_function_[known].argmax(axis=1)]
    assert fitted.oob_score_ == pytest.approx((called == y[known]).mean())
    assert fitted.optimize_threshold().confusion.sum() == known.sum()


@pytest.mark.parametrize("weights", [None, "balanced"])
@pytest.mark.parametrize("sampling", ["bootstrap", "stratified", "balanced"])
def test_random_labels_give_an_auc_of_one_half(sampling, weights):
    y = np.arange(400) < 50
    fits = (
        forest(60, sampling=sampling, class_weight=weights, random_state=seed).fit(
            rng(seed).normal(size=(400, 5)), y
        )
        for seed in range(20)
    )
    assert np.mean([oob_auc(each, y) for each in fits]) == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize("sampling", ["bootstrap", "stratified", "balanced"])
def test_repeated_rows_warn_and_groups_make_them_honest(sampling):
    groups = np.arange(400).repeat(4)
    X, y = rng().normal(size=(400, 5))[groups], (rng(1).random(400) < 0.3)[groups]
    with pytest.warns(ForestWarning, match="Repeated rows inflate"):
        assert oob_auc(forest(sampling=sampling).fit(X, y), y) > 0.9
    with collected_warnings() as messages:
        assert oob_auc(forest(100, sampling=sampling).fit(X, y, groups), y) == pytest.approx(
            0.5, abs=0.08
        )
    assert messages == []


@pytest.mark.parametrize("sampling", ["stratified", "balanced"])
def test_a_class_that_could_never_be_out_of_bag_is_named(sampling):
    X = rng().normal(size=(20, 2))
    with pytest.raises(ValueError, match="'lone' has only one row"):
        forest(sampling=sampling).fit(X, ["lone", *["a"] * 19])
    with pytest.raises(ValueError, match="'kin' lies within one group"):
        forest(sampling=sampling).fit(X, [*["kin"] * 4, *["a"] * 16], groups=np.arange(20) // 4)


def test_predicting_training_rows_points_to_the_oob_table_and_new_rows_do_not():
    X, y = fingerprints()
    fitted = forest().fit(X[:400], y[:400])
    with pytest.warns(ForestWarning, match=r"out-of-bag \(OOB\) table"):
        fitted.predict(X[:50])
    with collected_warnings() as messages:
        fitted.predict(X[400:])
    assert messages == []


def test_subset_search_tries_sizes_around_the_square_root_and_keeps_the_best():
    fitted = forest(max_features="oob").fit(*fingerprints(width=64))
    sizes, precision, _, error = fitted.model_.subset_search.T
    assert sizes.tolist() == [2, 4, 8, 16, 32]
    assert fitted.max_features_ == sizes[precision.argmax()]
    assert (error < 0.2).all()


def test_permutation_importance_is_near_zero_for_noise_that_impurity_favours():
    X, y = patients(600)
    fitted = forest(100, permutation_importance=True).fit(X.assign(noise=rng(5).random(600)), y)
    assert fitted.feature_importances_[-1] > 0.05
    assert (
        abs(fitted.permutation_importances_[-1]) < 0.01 < 0.05 < fitted.permutation_importances_[0]
    )


def test_raising_from_the_progress_callback_cancels():
    seen = []

    def progress(done, message):
        seen.append(done)
        if done > 0.2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        forest(500).fit(*fingerprints(), progress=progress)
    assert seen == sorted(seen)
    assert seen[-1] < 0.3


def test_a_job_can_be_cancelled_in_a_silent_step_and_then_ends_at_its_next_report():
    resume, ended = threading.Event(), threading.Event()

    def job(progress):
        progress(0.5, "Silent step")
        resume.wait(60)
        with pytest.raises(CancelledError):
            progress(0.6, "Next step")
        ended.set()

    def cancel(done, message):
        if (done, message) == (0.5, "Silent step"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interruptible(job, cancel)
    resume.set()
    assert ended.wait(60)
