import numpy as np
import pytest

from forest_core.engine.bags import draw_bags, plan_bags
from tests.samples import rng

LABELS = (np.arange(1000) < 10).astype(int)


def bags(sampling, labels=LABELS, groups=None):
    return draw_bags(plan_bags(labels, 2, groups, sampling, 0), range(100))[:2]


def test_a_bootstrap_leaves_about_a_third_out():
    draws, out_of_bag = bags("bootstrap")
    assert (draws.sum(axis=1) == 1000).all()
    assert out_of_bag.mean() == pytest.approx(np.exp(-1), abs=0.01)


@pytest.mark.parametrize(("sampling", "negatives"), [("stratified", 990), ("balanced", 10)])
def test_each_class_gets_its_draws_and_every_positive_is_sometimes_out_of_bag(sampling, negatives):
    draws, out_of_bag = bags(sampling)
    assert (draws[:, :10].sum(axis=1) == 10).all()
    assert (draws[:, 10:].sum(axis=1) == negatives).all()
    assert (out_of_bag == (draws == 0)).all()
    assert out_of_bag[:, :10].sum(axis=0).min() > 15


@pytest.mark.parametrize("sampling", ["bootstrap", "stratified", "balanced"])
def test_a_row_is_out_of_bag_only_with_its_whole_group(sampling):
    groups, labels = np.arange(600) // 6, (rng().random(600) < 0.1).astype(int)
    draws, out_of_bag = bags(sampling, labels, groups)
    untouched = draws.reshape(100, -1, 6).sum(axis=2) == 0
    assert (out_of_bag == untouched.repeat(6, axis=1)).all()
    assert out_of_bag.any(axis=0).all()
    if sampling == "balanced":
        assert (draws[:, labels == 1].sum(axis=1) == draws[:, labels == 0].sum(axis=1)).all()
