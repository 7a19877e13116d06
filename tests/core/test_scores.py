import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from forest_core import ForestWarning, score
from forest_core.scoring.agreement import kappa, mcc
from tests.samples import from_matrix, rng


@pytest.mark.parametrize(
    ("matrix", "expected"),
    [
        ([[400, 0], [19, 1]], 0.091),
        ([[384, 16], [6, 14]], 0.533),
        ([[8261, 424], [595, 528]], 0.451),
    ],
)
def test_published_matrices(matrix, expected):
    result = score(*from_matrix(matrix))
    assert round(result.kappa, 3) == expected
    assert result.confusion.tolist() == matrix


@given(
    seed=st.integers(0, 1000),
    n_classes=st.integers(2, 5),
    weights=st.sampled_from([None, "linear", "quadratic"]),
)
def test_scores_agree_with_scikit_learn(seed, n_classes, weights):
    actual, predicted = from_matrix(rng(seed).integers(1, 9, (n_classes, n_classes)))
    probability = rng(seed).random(len(actual)).round(1)
    result = score(actual, predicted, weights, probability=probability, positive=1)
    assert result.kappa == pytest.approx(
        metrics.cohen_kappa_score(actual, predicted, weights=weights)
    )
    assert result.mcc == pytest.approx(metrics.matthews_corrcoef(actual, predicted))
    assert result.balanced_accuracy == pytest.approx(
        metrics.balanced_accuracy_score(actual, predicted)
    )
    assert result.auc == pytest.approx(metrics.roc_auc_score(actual == 1, probability))
    assert result.average_precision == pytest.approx(
        metrics.average_precision_score(actual == 1, probability)
    )
    expected = np.transpose(metrics.precision_recall_fscore_support(actual, predicted)[:3])
    np.testing.assert_allclose(result.per_class[["Precision", "Recall", "F-measure"]], expected)


def test_millions_of_rows_do_not_overflow():
    small = np.array([[384, 16], [6, 14]])
    result = score(*from_matrix(small * 10_000))
    assert (result.kappa, result.mcc) == pytest.approx((kappa(small), mcc(small)))
    assert mcc(small * 10**12) == pytest.approx(mcc(small))


def test_tied_probabilities_do_not_reward_actives_listed_first():
    y = np.arange(1000) < 50
    assert score(y, y, probability=np.full(1000, 0.3)).enrichment == pytest.approx(
        {0.01: 1, 0.05: 1, 0.1: 1}
    )
    probability, order = (rng().random(1000) * 0.7 + 0.3 * y).round(1), rng().permutation(1000)
    first, shuffled = (
        score(y, y, probability=probability),
        score(y[order], y[order], probability=probability[order]),
    )
    assert first.enrichment == shuffled.enrichment
    assert (first.ranking.recall == shuffled.ranking.recall).all()
    assert score(y, y, probability=y * 1.0).enrichment == pytest.approx(
        {0.01: 20, 0.05: 20, 0.1: 10}
    )


@pytest.mark.parametrize(
    "other", [[1.0, 0.0, 1.0], ["1.0", "0.0", "1.0"], ["1", "0", "1"], [True, False, True]]
)
def test_one_class_in_two_spellings_is_one_class(other):
    assert score([1, 0, 1], other).confusion.tolist() == [[1, 0], [0, 2]]


@pytest.mark.parametrize("labels", [["a", "a"], []])
def test_kappa_is_missing_for_one_class_or_no_rows(labels):
    with pytest.warns(ForestWarning, match="Kappa is undefined"):
        assert np.isnan(score(labels, labels).kappa)


def test_a_class_on_one_side_only_has_its_row_and_column():
    with pytest.warns(ForestWarning, match="Left out 1 row"):
        result = score(["a", "b", "a", "a"], ["a", "c", "c", None])
    assert result.classes == ("a", "b", "c")
    assert result.confusion.tolist() == [[1, 0, 1], [0, 0, 1], [0, 0, 0]]


@pytest.mark.parametrize(
    "matrix", [[[400, 0], [19, 1]], [[392, 8], [2, 4]], [[380, 5, 5], [3, 6, 1], [2, 2, 6]]]
)
def test_the_interval_holds_its_coverage_with_few_positives(matrix):
    counts, random = np.array(matrix), rng()
    samples = random.multinomial(counts.sum(), counts.ravel() / counts.sum(), 200).reshape(
        -1, *counts.shape
    )
    lows, highs = np.transpose([score(*from_matrix(each)).kappa_interval for each in samples])
    assert ((lows <= kappa(counts)) & (kappa(counts) <= highs)).mean() >= 0.9
    assert 0 < (highs - lows).min() <= np.median(highs - lows) < 0.6


def test_a_perfect_score_still_has_an_interval():
    low, high = score(*from_matrix([[400, 0], [0, 6]])).kappa_interval
    assert low < 0.9 < high == 1


def test_weighted_kappa_needs_an_order_and_absent_grades_count():
    actual, predicted = from_matrix([[9, 3, 0, 1], [2, 7, 0, 2], [0, 0, 0, 0], [1, 3, 0, 8]])
    grades = np.array(["low", "medium", "high", "extreme"])
    expected = metrics.cohen_kappa_score(actual, predicted, labels=range(4), weights="linear")
    assert score(
        grades[actual], grades[predicted], "linear", order=list(grades)
    ).kappa == pytest.approx(expected)
    assert score(
        pd.Categorical(grades[actual], grades, ordered=True), grades[predicted], "linear"
    ).kappa == pytest.approx(expected)
    assert score(actual, predicted, "linear").kappa == pytest.approx(expected)
    with pytest.raises(ValueError, match="needs the order"):
        score(grades[actual], grades[predicted], "linear")
    with pytest.raises(ValueError, match="lacks 'extreme'"):
        score(grades[actual], grades[predicted], "linear", order=["low", "medium"])
