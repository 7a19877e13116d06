import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from forest_core import ForestWarning, Threshold
from forest_core.storage.models import model_to_bytes
from tests.samples import fingerprints, forest, patients, rng

X, Y = patients()
NEW = patients(60, gaps=0.3, seed=1)[0]


@pytest.fixture(scope="module")
def fitted():
    return forest(keep_training_rows=True).fit(X, Y)


def test_one_and_eight_threads_give_identical_bytes():
    settings = {"min_samples_leaf": 3, "permutation_importance": True, "class_weight": "balanced"}
    one, eight = (forest(120, n_jobs=jobs, **settings).fit(X, Y) for jobs in (1, 8))
    assert model_to_bytes(one.model_) == model_to_bytes(eight.model_)
    many = pd.concat([NEW] * 100)
    assert one.predict_proba(many).tobytes() == eight.predict_proba(many).tobytes()
    assert one.model_.id != forest(120, random_state=1, **settings).fit(X, Y).model_.id


@given(
    rows=st.lists(st.integers(0, 59), min_size=1, max_size=5),
    mode=st.sampled_from(["as_is", "class_vote"]),
)
def test_a_row_gets_the_same_probabilities_in_any_batch(fitted, rows, mode):
    whole = fitted.predict_proba(NEW, mode)
    assert (fitted.predict_proba(NEW.iloc[rows], mode) == whole[rows]).all()
    np.testing.assert_allclose(whole.sum(axis=1), 1)


def test_columns_are_matched_by_name(fitted):
    shuffled = NEW[NEW.columns[::-1]].assign(extra=pd.Timestamp("2020"))
    assert (fitted.predict_proba(shuffled) == fitted.predict_proba(NEW)).all()
    with pytest.raises(ValueError, match=r"lacks .*'weight'"):
        fitted.predict(NEW.drop(columns="weight"))
    with pytest.raises(ValueError, match="'weight' must hold numbers"):
        fitted.predict(NEW.assign(weight="heavy"))


def test_an_unseen_category_is_missing(fitted):
    with pytest.warns(ForestWarning, match="60 cells in 'site'"):
        unseen = fitted.predict_proba(NEW.assign(site="south"))
    assert (unseen == fitted.predict_proba(NEW.assign(site=None))).all()


def test_a_missing_fingerprint_keeps_its_row_and_another_length_is_refused():
    bits, y = fingerprints()
    model = forest().fit(pd.DataFrame({"fp": list(bits)}), y)
    with pytest.warns(ForestWarning, match="No prediction for 1 row"):
        assert model.predict(pd.DataFrame({"fp": [None, bits[0]]})).tolist() == [None, y[0]]
    assert np.isnan(model.predict_proba(pd.DataFrame({"fp": [None]}))).all()
    with pytest.raises(ValueError, match=r"length 64.* length 96"):
        model.predict(pd.DataFrame({"fp": list(bits[:, :64])}))


def test_a_gap_that_training_never_saw_goes_both_ways_by_the_training_rows():
    values, y = np.arange(100.0)[:, None], np.arange(100) >= 80
    model = forest(sampling="stratified", class_weight=None).fit(values, y)
    np.testing.assert_allclose(model.predict_proba([[np.nan]]), [[0.8, 0.2]])


def test_gaps_seen_in_training_take_their_learnt_side_and_sparse_zeros_are_zeros():
    values = np.r_[np.zeros(40), np.linspace(1, 2, 40), np.full(20, np.nan)][:, None]
    model = forest().fit(values, np.isnan(values[:, 0]))
    assert model.predict(sparse.csr_matrix([[np.nan], [0], [1.5]])).tolist() == [True, False, False]


@pytest.mark.parametrize("mode", ["as_is", "class_vote"])
def test_an_empty_table_gives_empty_results(fitted, mode):
    assert fitted.predict_proba(NEW[:0], mode).shape == (0, 2)
    assert fitted.predict(NEW[:0], 0.3, mode).shape == (0,)


def test_a_threshold_for_another_model_warns_and_other_classes_are_an_error(fitted):
    with pytest.warns(ForestWarning, match="another model"):
        fitted.predict(NEW, forest(random_state=1).fit(X, Y).optimize_threshold())
    with pytest.raises(ValueError, match=r"'a', 'b'.*'ill', 'well'"):
        fitted.predict(NEW, Threshold(0.2, "a", ("a", "b")))


def test_below_the_threshold_a_row_gets_the_most_probable_other_class():
    cut = Threshold(0.2, "b", ("a", "b", "c"))
    rows = [[0.7, 0.2, 0.1], [0.5, 0.1, 0.4], [0.3, 0.19, 0.51], [np.nan] * 3]
    assert cut.apply(rows).tolist() == ["b", "a", "c", None]
    assert cut.apply([0.1, 0.2]).tolist() == ["not b", "b"]


def test_class_vote_names_the_setting_that_it_needs():
    with pytest.raises(ValueError, match="keep_training_rows"):
        forest().fit(X, Y).predict(NEW, missing_values="class_vote")


def test_class_vote_decides_only_rows_with_gaps_and_warns_with_a_threshold(fitted):
    complete = NEW.notna().all(axis=1).to_numpy()
    voted, plain = fitted.predict_proba(NEW, "class_vote"), fitted.predict_proba(NEW)
    assert (voted[complete] == plain[complete]).all()
    assert (voted[~complete] != plain[~complete]).any()
    assert (voted.argmax(axis=1) == plain.argmax(axis=1)).mean() > 0.8
    with pytest.warns(ForestWarning, match="not on the out-of-bag scale"):
        fitted.predict(NEW, 0.3, "class_vote")


def test_class_vote_is_even_when_every_copy_looks_like_its_own_class():
    y = np.arange(100) >= 80
    model = forest(keep_training_rows=True).fit((y * 10 + rng().random(100))[:, None], y)
    assert model.predict_proba([[np.nan]], "class_vote").tolist() == [[0.5, 0.5]]


def test_a_row_whose_copies_get_no_vote_goes_as_it_is(fitted, monkeypatch):
    monkeypatch.setattr(
        "forest_core.prediction.class_vote.ClassVote.shares",
        lambda self, rows, _: np.zeros((rows.n_rows, 2)),
    )
    assert (fitted.predict_proba(NEW, "class_vote") == fitted.predict_proba(NEW)).all()
