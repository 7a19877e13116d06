from collections import defaultdict

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from forest_core import ForestWarning, ProximityImputer, score
from forest_core.proximity.impute import has_settled
from tests.samples import forest, patients, rng

METHODS = ["leak_free", "classic"]
X, Y = patients(gaps=0.2)


def imputer(method="leak_free", **settings):
    return ProximityImputer(method, **{"n_estimators": 30} | settings)


@pytest.mark.parametrize("method", METHODS)
def test_a_small_example_worked_out_by_hand(method):
    """Every column tells the classes apart, so a row's donors are the rest of its class.

    Row 0 therefore gets the mean of 1, 2 and 6 (not the start value, 2 or 4), and the colour
    that most of its donors have. Bags weight donors at random, hence the tolerance.
    """
    copies = 10
    frame = pd.DataFrame(
        {
            "key": [0.0] * (1 + 3 * copies) + [1.0] * 10,
            "size": [np.nan, *[1.0, 2, 6] * copies, *[50.0] * 10],
            "colour": [None, *["red", "red", "blue"] * copies, *["green"] * 10],
        }
    )
    filled = imputer(method, n_estimators=300, correction=False).fit_transform(frame, frame["key"])
    assert filled["colour"][0] == "red"
    assert filled["size"][0] == pytest.approx(3, abs=0.15)


@pytest.mark.parametrize("method", METHODS)
def test_filled_cells_follow_the_definition_of_the_weights(method):
    fitted = imputer(method, correction=False)
    filled = fitted.fit_transform(X, Y)
    leaves, draws = fitted.imputer_.leaves, fitted.imputer_.draws
    for row in np.flatnonzero(X["dose"].isna() | X["site"].isna()):
        weights = np.zeros(len(X))
        for tree, leaf in enumerate(leaves):
            mates = leaf == leaf[row]
            if method == "classic":
                weights += mates
            elif draws[tree, row] == 0:
                weights += mates * draws[tree] / draws[tree, mates].sum()
        if pd.isna(X["dose"][row]):
            known = X["dose"].notna()
            assert filled["dose"][row] == pytest.approx(
                np.average(X["dose"][known], weights=weights[known]), abs=1e-9
            )
        else:
            sums = defaultdict(float)
            for donor, site in X["site"].dropna().items():
                sums[site] += weights[donor]
            assert sums[filled["site"][row]] == pytest.approx(max(sums.values()))


@pytest.mark.parametrize("y", [Y, None], ids=["target", "no target"])
def test_filling_beats_the_median_with_and_without_the_correction(y):
    truth, gaps = patients(gaps=0)[0]["weight"], X["weight"].isna()
    fills = [X["weight"].fillna(X["weight"].median())]
    fills += [
        imputer(n_estimators=100, correction=on).fit_transform(X, y)["weight"]
        for on in (False, True)
    ]
    median, plain, corrected = (np.sqrt(((each - truth)[gaps] ** 2).mean()) for each in fills)
    assert max(plain, corrected) < 0.8 * median
    assert corrected != plain


def test_on_noise_the_default_leaks_no_label_and_the_classic_method_does():
    def oob_kappa(method, seed):
        noise, y = rng(seed).normal(size=(300, 8)), np.arange(300) < 90
        filled = imputer(method).fit_transform(
            np.where(rng(seed + 50).random(noise.shape) < 0.5, np.nan, noise), y
        )
        return score(y, forest(100).fit(filled, y).oob_decision_function_[:, 1] >= 0.5).kappa

    assert abs(np.mean([oob_kappa("leak_free", seed) for seed in range(5)])) < 0.1
    with pytest.warns(ForestWarning, match="will be too good"):
        assert oob_kappa("classic", 0) > 0.4


@pytest.mark.parametrize("method", METHODS)
def test_new_rows_are_filled_the_same_alone_and_no_label_is_read(method):
    fitted, (new, labels) = imputer(method).fit(X, Y), patients(12, gaps=0.4, seed=1)
    whole = fitted.transform(new)
    assert whole.notna().all().all()
    pd.testing.assert_frame_equal(
        pd.concat(fitted.transform(new[row : row + 1]) for row in range(12)),
        whole,
        check_exact=True,
    )
    pd.testing.assert_frame_equal(
        fitted.transform(new.assign(state=labels)).drop(columns="state"), whole
    )
    assert fitted.transform(new[:0]).shape == (0, 5)


def test_a_column_without_values_is_kept():
    with pytest.warns(ForestWarning, match="no value at all: 'void'"):
        filled = imputer().fit_transform(X.assign(void=np.nan), Y)
    assert filled.isna().all().tolist() == [False] * 5 + [True]


def test_the_classic_start_falls_back_to_the_whole_column():
    y = np.arange(40) < 10
    frame = pd.DataFrame({"key": y * 1.0, "value": np.where(y, np.nan, 7.0)})
    assert (imputer("classic").fit_transform(frame, y)["value"] == 7).all()


@pytest.mark.parametrize("method", METHODS)
def test_types_and_observed_cells_never_change(method):
    frame = X.assign(
        kind=X["site"].astype("category"),
        grade=pd.Categorical(X["site"], ["west", "north", "east"], ordered=True),
        small=X["dose"].astype("float32"),
        flag=X["smoker"].astype(object),
        wild=X["dose"].mask(X.index == 3, np.inf).mask(X.index == 4, 8e162),
    ).set_axis(X.index[::-1] // 2)
    before = frame.copy()
    filled = imputer(method).fit_transform(frame, Y)
    assert filled.dtypes.tolist() == frame.dtypes.tolist()
    assert filled.notna().all().all()
    for name in frame:
        assert (
            filled[name][frame[name].notna().to_numpy()].tolist() == frame[name].dropna().tolist()
        )
    pd.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize("method", METHODS)
def test_rescaling_a_column_rescales_the_result(method):
    plain, scaled = imputer(method), imputer(method)
    expected = plain.fit_transform(X, Y)
    result = scaled.fit_transform(X.assign(weight=X["weight"] * 1000), Y)
    assert scaled.n_rounds_ == plain.n_rounds_
    pd.testing.assert_frame_equal(
        result.assign(weight=result["weight"] / 1000), expected, rtol=1e-9
    )


def test_a_table_without_gaps_is_unchanged_and_later_gaps_are_filled():
    complete, fitted = patients(gaps=0)[0], imputer()
    pd.testing.assert_frame_equal(fitted.fit_transform(complete, Y), complete)
    assert fitted.n_rounds_ == 0
    assert fitted.transform(X).notna().all().all()


def test_rounds_stop_when_the_change_no_longer_shrinks_by_a_tenth():
    assert [has_settled(each) for each in ([1], [1, 0.89], [1, 0.91], [0])] == [
        False,
        False,
        True,
        True,
    ]
    changes = imputer().fit(X, Y).changes_
    assert [has_settled(changes[: end + 1]) for end in range(len(changes))] == [False] * (
        len(changes) - 1
    ) + [True]
    assert imputer(max_rounds=1).fit(X, Y).n_rounds_ == 1


def test_unlabelled_rows_are_filled_and_unseen_categories_stay():
    fitted = imputer()
    assert fitted.fit_transform(X, Y.mask(Y.index < 30)).notna().all().all()
    with pytest.warns(ForestWarning, match="not seen in training"):
        assert (fitted.transform(X.assign(site="south"))["site"] == "south").all()


@pytest.mark.parametrize("kind", [np.array, sparse.csc_matrix, sparse.csr_array])
def test_the_kind_of_table_is_returned(kind):
    values = kind(X[["dose", "weight"]].to_numpy())
    filled = imputer().fit_transform(values, Y)
    assert type(filled) is type(values)
    assert np.isfinite(filled.sum())
