import numpy as np
import pytest
from scipy.spatial.distance import pdist
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from forest_core import ForestWarning
from forest_core.engine.bags import draw_bags
from forest_core.estimators.inputs import as_table
from forest_core.proximity import mapping
from tests.samples import forest, patients, rng


def map_of(fitted, X, y=None, **options):
    return mapping.map_rows(fitted.model_, as_table(X), y, **options)


def test_proximity_is_the_share_of_counted_trees_with_a_common_leaf():
    X, y = patients(120)
    fitted = forest(70).fit(X[:100], y[:100])
    leaves = fitted.apply(X)
    same = leaves[:, None] == leaves[None]
    with pytest.warns(ForestWarning, match="All trees are counted for 100 training rows"):
        np.testing.assert_allclose(fitted.proximity(X), same.mean(axis=2))
    counts = np.vstack(
        [draw_bags(fitted.model_.bag_plan, range(70)).out_of_bag.T, np.ones((20, 70), bool)]
    )
    both = counts[:, None] & counts[None]
    expected = (same & both).sum(axis=2) / np.maximum(both.sum(axis=2), 1)
    np.testing.assert_allclose(fitted.proximity(X[::-1], oob=True)[::-1, ::-1], expected)


def test_random_labels_do_not_separate_unless_all_trees_are_counted():
    X, y = rng().normal(size=(400, 30)), np.arange(400) < 200
    fitted = forest(400).fit(X, y)

    def separation(out_of_bag):
        result = map_of(fitted, X, y, out_of_bag=out_of_bag)
        position = result.coordinates / result.coordinates.std(axis=0)
        return roc_auc_score(
            y, LogisticRegression().fit(position, y).decision_function(position)
        ), (y[result.nearest] == y).mean()

    assert max(separation(True)) < 0.62
    assert min(separation(False)) > 0.85


def test_landmarks_place_rows_much_as_the_full_scaling_does(monkeypatch):
    X, y = patients(600, gaps=0)
    fitted = forest(150, min_samples_leaf=10).fit(X, y)
    full = map_of(fitted, X, y)
    monkeypatch.setattr(mapping, "LANDMARKS", 200)
    through_landmarks = map_of(fitted, X, y)
    assert np.corrcoef(pdist(full.coordinates), pdist(through_landmarks.coordinates))[0, 1] > 0.93
    np.testing.assert_allclose(
        through_landmarks.nearest_distance, (full.distances + 2 * np.eye(600)).min(axis=1)
    )


def test_a_mislabelled_row_is_the_strongest_outlier():
    y = np.arange(200) < 60
    X = rng().normal(size=(200, 3)) + 6 * y[:, None]
    y[0] = False
    assert map_of(forest(200).fit(X, y), X, y).outlier_score.argmax() == 0


def test_a_large_table_is_sampled_with_its_rare_class():
    X, y = rng().normal(size=(1000, 3)), np.arange(1000) < 5
    with pytest.warns(ForestWarning, match="stratified sample of 50 of the 1,000"):
        result = map_of(forest().fit(X, y), X, y, max_distance_rows=50)
    assert result.distances.shape == (50, 50)
    assert y[result.sample].sum() == 5
    assert np.isfinite(result.coordinates).all()


@pytest.mark.parametrize("n_rows", [0, 1, 2])
def test_tiny_tables_are_mapped(n_rows):
    X, y = patients()
    assert map_of(forest().fit(X, y), X[:n_rows]).coordinates.shape == (n_rows, 2)
