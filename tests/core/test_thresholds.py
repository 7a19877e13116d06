import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from sklearn import metrics

from forest_core import ForestWarning, Threshold, optimize_threshold
from tests.samples import rng

ORACLES = {
    "kappa": metrics.cohen_kappa_score,
    "mcc": metrics.matthews_corrcoef,
    "balanced_accuracy": metrics.balanced_accuracy_score,
    "f1": metrics.f1_score,
    "cost": lambda y, called: ((called & ~y) + 10 * (y & ~called)).mean(),
}


def sample(n=400, positives=40, seed=0):
    y = np.arange(n) < positives
    return y, expit(rng(seed).normal(1.8 * y) - 2.5)


@pytest.mark.parametrize("search", ["smooth", "exact"])
@pytest.mark.parametrize("metric", ORACLES)
def test_small_probabilities_are_cut_between_the_classes(search, metric):
    y = np.arange(200) < 20
    cut = optimize_threshold(y, np.where(y, 0.03, 0.01), metric=metric, search=search)
    assert 0.01 < cut.value < 0.03
    assert (cut.apply(np.where(y, 0.03, 0.01)) == y).all()


@pytest.mark.parametrize("search", ["smooth", "exact", "grid"])
def test_equal_probabilities_give_one_half(search):
    with pytest.warns(ForestWarning, match="All probabilities are equal"):
        assert (
            optimize_threshold(np.arange(100) < 20, np.full(100, 0.2), search=search).value == 0.5
        )


def test_random_labels_warn_in_nine_seeds_of_ten_and_real_ones_do_not():
    cuts = [optimize_threshold(np.arange(300) < 30, rng(seed).random(300)) for seed in range(30)]
    assert sum("permuted labels" in " ".join(cut.warnings) for cut in cuts) >= 27
    assert np.mean([cut.score for cut in cuts]) > 0.03
    assert abs(np.mean([cut.corrected_score for cut in cuts])) < 0.03
    assert optimize_threshold(*sample()).warnings == ()


@given(seed=st.integers(0, 1000), metric=st.sampled_from(list(ORACLES)))
def test_exact_search_finds_the_best_score_in_the_right_direction(seed, metric):
    y, probability = sample(60, 12, seed)
    probability = probability.round(1)
    cut = optimize_threshold(y, probability, metric=metric, search="exact", resamples=0)
    scores = [
        ORACLES[metric](y, probability >= value) for value in [*np.unique(probability), 0.5, 1]
    ]
    assert cut.score == pytest.approx(min(scores) if metric == "cost" else max(scores))
    assert cut.score == pytest.approx(ORACLES[metric](y, cut.apply(probability)))


def test_grid_search_is_the_published_one_and_ties_go_up():
    y, probability = sample()
    published = max(
        (round(metrics.cohen_kappa_score(y, probability >= t / 20), 3), t / 20)
        for t in range(1, 11)
    )
    cut = optimize_threshold(y, probability, search="grid")
    assert cut.value == published[1]
    assert cut.curve["threshold"].tolist() == [t / 20 for t in range(1, 11)]
    assert optimize_threshold(y, np.where(y, 0.33, 0.12), search="grid").value == 0.3
    assert optimize_threshold(y, probability, search="grid", grid=[0.9, 0.22]).value == 0.22


@pytest.mark.parametrize("value", [0.15, 0.05 * 3, np.float32(0.15)])
@pytest.mark.parametrize("probability", [0.15, 0.35 - 0.2, 0.1 + 0.05])
def test_a_probability_on_the_grid_point_is_positive(value, probability):
    assert Threshold(float(value), 1, (0, 1)).apply([probability, 0.1499]).tolist() == [1, 0]
    y = np.arange(50) < 10
    assert optimize_threshold(y, np.where(y, probability, 0.14), search="grid").score == 1


def test_smooth_search_moves_less_between_samples_than_exact():
    def spread(search):
        return np.std(
            [
                optimize_threshold(*sample(1000, 50, seed), search=search, resamples=0).value
                for seed in range(80)
            ]
        )

    assert spread("smooth") < spread("exact")


@pytest.mark.parametrize("positives", [1, 3])
@pytest.mark.parametrize("grouped", [False, True])
def test_very_few_positives_give_a_threshold_and_a_warning(positives, grouped):
    with pytest.warns(ForestWarning, match=f"only {positives} positive"):
        cut = optimize_threshold(
            *sample(300, positives), groups=np.arange(300) // 2 if grouped else None
        )
    assert cut.score_interval[0] <= cut.corrected_score <= cut.score_interval[1]
    assert cut.value_range[0] <= cut.value <= cut.value_range[1]


@pytest.mark.parametrize("metric", ["kappa", "cost"])
def test_the_corrected_score_is_nearer_the_holdout(metric):
    new_y, new_probability = sample(100_000, 5000, 999)
    errors = []
    for seed in range(25):
        cut = optimize_threshold(*sample(300, 15, seed), metric=metric, resamples=60)
        holdout = cut.metric(
            np.bincount(2 * new_y + cut.apply(new_probability), minlength=4).reshape(2, 2)
        )
        errors.append((cut.score - holdout, cut.corrected_score - holdout))
    raw, corrected = np.abs(np.mean(errors, axis=0))
    assert corrected < raw / 2


def test_groups_of_copies_widen_the_interval_back():
    y, probability = sample()
    groups = np.arange(400).repeat(8)
    widths = [
        np.ptp(optimize_threshold(y[groups], probability[groups], groups=each).score_interval)
        for each in (None, groups)
    ]
    assert widths[1] > 2 * widths[0]


def test_a_tie_for_rarest_takes_the_last_class_and_warns():
    with pytest.warns(ForestWarning, match="tie for rarest"):
        assert optimize_threshold(["b", "a"] * 10, [0.9, 0.1] * 10).positive == "b"


@pytest.mark.parametrize(
    ("y", "probability", "options", "message"),
    [
        ([0, 1], [0.1, 1.2], {}, "from 0 to 1"),
        ([0, 1], [0.1], {}, "1 probabilities for 2"),
        ([1, 1], [0.1, 0.2], {}, "only one class"),
        ([], [], {}, "no rows"),
        ([0, 1], [0.1, 0.2], {"positive": 2}, "no class '2'"),
        ([0, 1], [0.1, 0.2], {"metric": "auc"}, "metric must be"),
        ([0, 1], [0.1, 0.2], {"metric": "cost", "false_negative_cost": 0}, "costs"),
        ([0, 1], [[0.9, 0.1], [0.2, 0.8]], {}, "one column"),
    ],
)
def test_bad_input_is_named(y, probability, options, message):
    with pytest.raises(ValueError, match=message):
        optimize_threshold(y, probability, **options)
