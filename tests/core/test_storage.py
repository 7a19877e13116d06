import contextlib
import copy
import json

import numpy as np
import pandas as pd
import pytest

from forest_core import ForestClassifier, ProximityImputer, Threshold, load
from forest_core.storage import container
from forest_core.storage.models import model_to_bytes
from tests.samples import fingerprints, forest, patients, rng

X, Y = patients(60)
X["fp"] = list(fingerprints(60, 12)[0])
ODD_VALUES = [None, True, -1, 0, 1, 2**31, 2**70, 1.5, "", "x", [], [1], {}, {"a": 1}]


@pytest.fixture(scope="module", params=["model", "imputer"])
def stored(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("stored") / "file"
    if request.param == "model":
        fitted = forest(4, keep_training_rows=True).fit(X, Y, groups=np.arange(60) // 2)
        fitted.save(path, fitted.optimize_threshold(resamples=0))
    else:
        ProximityImputer(n_estimators=4).fit(X, Y).save(path)
    return path.read_bytes()


def use(data, path):
    path.write_bytes(data)
    loaded = load(path)
    if isinstance(loaded, ForestClassifier):
        loaded.predict(X, loaded.threshold_, "class_vote")
        return loaded.proximity(X, oob=True)
    return loaded.transform(X)


def test_a_model_and_its_threshold_come_back_whole(tmp_path):
    fitted = forest(keep_training_rows=True, permutation_importance=True, max_features="oob").fit(
        X, Y
    )
    cut = fitted.optimize_threshold()
    fitted.save(tmp_path / "m", cut)
    loaded = load(tmp_path / "m")
    assert (loaded.threshold_.value, loaded.threshold_.positive, loaded.threshold_.model_id) == (
        cut.value,
        "ill",
        fitted.model_.id,
    )
    assert loaded.get_params() == fitted.get_params()
    assert model_to_bytes(loaded.model_) == model_to_bytes(fitted.model_)
    assert (loaded.predict_proba(X, "class_vote") == fitted.predict_proba(X, "class_vote")).all()
    fitted.save(tmp_path / "m")
    assert load(tmp_path / "m").threshold_ is None


def test_a_threshold_made_by_hand_for_numeric_labels_is_stored(tmp_path):
    forest().fit(X, (Y == "ill").astype(int)).save(tmp_path / "m", Threshold(0.2, 1, (0, 1)))
    loaded = load(tmp_path / "m").threshold_
    assert (loaded.value, loaded.positive) == (0.2, 1)


def test_an_imputer_comes_back_whole(tmp_path):
    fitted = ProximityImputer(n_estimators=10).fit(X, Y)
    fitted.save(tmp_path / "i")
    pd.testing.assert_frame_equal(load(tmp_path / "i").transform(X), fitted.transform(X))


def test_training_rows_are_stored_only_on_request():
    def arrays(keep):
        header, _ = container.unseal(
            model_to_bytes(forest(keep_training_rows=keep).fit(X, Y).model_)
        )
        return {name for name, *_ in header["arrays"] if name.startswith("rows.")}

    assert arrays(True)
    assert not arrays(False)


def test_a_cut_off_or_altered_file_is_refused(stored, tmp_path):
    random = rng()
    for place in random.integers(0, len(stored), 60):
        altered = bytearray(stored)
        altered[place] ^= 1 << random.integers(8)
        for data in (stored[:place], bytes(altered)):
            with pytest.raises(ValueError, match=r"damaged|not an Imbalanced Forest"):
                use(data, tmp_path / "f")


def test_a_newer_format_says_so(stored, tmp_path):
    header, body = container.unseal(stored)
    with pytest.raises(ValueError, match="newer format version 2"):
        use(container.seal(header | {"format_version": 2}, body), tmp_path / "f")


def test_a_claimed_size_is_not_allocated(stored, tmp_path):
    header, body = container.unseal(stored)
    header["arrays"][0][2] = [10**15]
    with pytest.raises(ValueError, match="bad size"):
        use(container.seal(header, body), tmp_path / "f")


def places_in(value, path=()):
    children = (
        value.items()
        if isinstance(value, dict)
        else enumerate(value)
        if isinstance(value, list)
        else ()
    )
    for key, child in children:
        yield (*path, key)
        yield from places_in(child, (*path, key))


def test_fuzzed_headers_with_a_valid_checksum_never_crash(stored, tmp_path):
    header, body = container.unseal(stored)
    random, refused = rng(), 0
    for *path, key in list(places_in(header)):
        for index in random.choice(len(ODD_VALUES), 2):
            parent = fuzzed = json.loads(json.dumps(header))
            for step in path:
                parent = parent[step]
            parent[key] = ODD_VALUES[index]
            refused += 1
            with contextlib.suppress(ValueError):
                use(container.seal(fuzzed, body), tmp_path / "f")
                refused -= 1
    assert refused > 100


def test_fuzzed_arrays_with_a_valid_checksum_never_crash(stored, tmp_path):
    kind = container.unseal(stored)[0]["kind"]
    content, arrays = container.unpack(stored, {kind: lambda *parts: parts})
    random, refused = rng(), set()
    for name in [name for name, array in arrays.items() if array.size] * 12:
        fuzzed = copy.deepcopy(arrays)
        cells = fuzzed[name].reshape(-1)
        with np.errstate(all="ignore"):
            cells[random.integers(len(cells))] = random.choice(
                [-1, 0, 1, 3, 250, 2**31 - 1, np.nan]
            ).astype(cells.dtype)
        try:
            use(container.pack(kind, content, fuzzed), tmp_path / "f")
        except ValueError:
            refused.add(name)
    assert {"split", "feature", "split_start", "cut"} <= refused
