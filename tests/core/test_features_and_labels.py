import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from forest_core import ForestWarning, limits
from forest_core.notes import collected_warnings
from tests.samples import fingerprints, forest, patients, rng


def test_only_the_order_of_values_matters():
    X, y = patients()
    ordered = np.sort(X["dose"].dropna().unique())
    wild = X["dose"].replace({ordered[0]: -np.inf, ordered[-2]: 8e162, ordered[-1]: np.inf})
    tame, other = (
        forest().fit(X, y),
        forest().fit(X.assign(dose=wild, weight=np.exp(X["weight"])), y),
    )
    np.testing.assert_array_equal(tame.oob_decision_function_, other.oob_decision_function_)


@pytest.mark.parametrize(
    ("rare", "common"), [(1, 2), (2, 1), (True, False), (False, True), ("NA", "x"), (1.0, 2.0)]
)
def test_any_label_is_a_class_and_the_rarest_is_positive(rare, common):
    X, y = fingerprints()
    labels = [rare if each == "active" else common for each in y]
    fitted = forest().fit(X, labels)
    assert fitted.classes_.tolist() == sorted([rare, common])
    assert fitted.optimize_threshold().positive == rare
    predicted = fitted.predict(X, threshold=0.4).tolist()
    assert predicted == labels
    assert type(predicted[0]) is type(rare)


def test_probability_columns_follow_the_sorted_classes():
    y = np.repeat(["zebra", "ant", "mole"], 20)
    fitted = forest().fit(np.repeat([0.0, 5, 9], 20)[:, None], y)
    assert fitted.classes_.tolist() == ["ant", "mole", "zebra"]
    assert fitted.predict_proba([[5], [9], [0]]).tolist() == np.eye(3).tolist()


@pytest.mark.parametrize("form", ["number", "only for actives", "text"])
def test_a_feature_that_gives_away_the_label_is_named(form):
    bits, y = fingerprints()
    value = rng().random(len(y)) + (y == "active")
    column = {
        "number": value,
        "only for actives": np.where(value > 1, value, np.nan),
        "text": np.char.upper(y),
    }[form]
    with pytest.warns(ForestWarning, match="'pIC50' alone gives away"):
        forest().fit(pd.DataFrame({"fp": list(bits), "pIC50": column}), y)


def test_an_ordinary_table_gives_no_warning():
    with collected_warnings() as messages:
        forest().fit(*patients())
    assert messages == []


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([[1], [2]], ["a", "a"], "only one class, 'a'"),
        (np.empty((0, 3)), [], "no rows"),
        ([[1], [2]], [None, None], "No rows are left"),
        ([[1], [2]], [0.5, 1.5], "continuous"),
        ([[1], [2]], ["a", "b", "a"], "3 labels for 2 rows"),
        (pd.DataFrame(index=[0, 1]), ["a", "b"], "no feature column"),
        (
            pd.DataFrame({"day": pd.to_datetime(["2020", "2021"])}),
            ["a", "b"],
            "'day' holds datetime",
        ),
        (pd.DataFrame([[1, 2], [3, 4]], columns=["a", "a"]), ["a", "b"], "twice: 'a'"),
        (pd.DataFrame({"fp": [np.ones(8, bool), np.ones(16, bool)]}), ["a", "b"], "8 and 16"),
        (pd.DataFrame({"fp": [np.full(2, 300), np.ones(2, int)]}), ["a", "b"], "0 to 255"),
        (np.zeros((300, 1)), np.arange(300), "limit is 250"),
        (sparse.csr_matrix((2, limits.FEATURES + 1)), ["a", "b"], "limit is 200,000"),
        (
            pd.DataFrame({"c": [f"c{i % 1001}" for i in range(4000)]}),
            [0, 1] * 2000,
            "1,001 categories in 'c'",
        ),
    ],
)
def test_bad_tables_get_an_error_that_names_the_cause(X, y, message):
    with pytest.raises(ValueError, match=message):
        forest().fit(X, y)


@pytest.mark.parametrize(
    "setting",
    [
        {"n_estimators": 0},
        {"criterion": "best"},
        {"max_features": -1},
        {"sampling": "x"},
        {"max_depth": 1.5},
    ],
)
def test_a_bad_setting_is_named(setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        forest().set_params(**setting).fit(*patients())


def test_rows_with_a_missing_label_are_counted_and_not_trained_on():
    X, y = patients()
    with pytest.warns(ForestWarning, match="7 rows with a missing label"):
        fitted = forest().fit(X, y.mask(y.index < 7))
    assert np.isnan(fitted.oob_decision_function_[:7]).all()
    np.testing.assert_array_equal(
        fitted.oob_decision_function_[7:], forest().fit(X[7:], y[7:]).oob_decision_function_
    )


def test_identifiers_are_left_out_by_name():
    X, y = patients()
    with pytest.warns(ForestWarning, match="Left out 'id'"):
        fitted = forest().fit(X.assign(id=[f"P{row}" for row in X.index]), y)
    assert (fitted.predict_proba(X) == forest().fit(X, y).predict_proba(X)).all()


@pytest.mark.parametrize("n_classes", [2, 3])
def test_categories_are_split_as_sets_and_ordered_ones_as_ranks(n_classes):
    codes = np.arange(360) % 12
    text, y = pd.Series(list("abcdefghijkl"))[codes].to_numpy(), codes % n_classes
    settings = {"max_depth": n_classes - 1}
    assert forest(**settings).fit(pd.DataFrame({"c": text}), y).oob_score_ == 1
    assert (
        forest(**settings)
        .fit(pd.DataFrame({"c": pd.Categorical(text, ordered=True)}), y)
        .oob_score_
        < 0.8
    )


def test_count_fingerprints_are_split_on_their_counts():
    counts = rng().poisson(1.5, (400, 6)).astype(np.uint8)
    fitted = forest(max_features=None).fit(pd.DataFrame({"fp": list(counts)}), counts[:, 2] >= 3)
    assert fitted.oob_score_ == 1
    assert fitted.feature_importances_.tolist() == [0, 0, 1, 0, 0, 0]
