import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from forest_core.engine.bags import draw_bags, plan_bags
from forest_core.engine.ensemble import grow_forest
from forest_core.engine.matrix import build_matrix, row_hashes
from forest_core.engine.predict import find_leaves, mean_votes
from forest_core.engine.training import Growth, make_scratch, prepare
from forest_core.engine.votes import Voting
from forest_core.progress import silent
from tests.engine import naive
from tests.samples import rng

KINDS = {
    "bit": lambda random, n: random.random(n) < 0.3,
    "rare bit": lambda random, n: random.random(n) < 0.03,
    "count": lambda random, n: random.poisson(0.7, n),
    "number": lambda random, n: random.normal(size=n).round(1),
    "gappy": lambda random, n: np.where(random.random(n) < 0.3, np.nan, random.integers(-3, 4, n)),
    "nominal": lambda random, n: np.where(random.random(n) < 0.1, np.nan, random.integers(0, 5, n)),
}


def matrix_of(X, kinds, all_dense=False):
    dense = np.array([all_dense or kind not in ("bit", "rare bit", "count") for kind in kinds])
    counts = sparse.csr_matrix(np.where(dense, 0, X).astype(np.uint8))
    return build_matrix(
        counts, X[:, dense].T, np.flatnonzero(dense), [5 * (kind == "nominal") for kind in kinds]
    )


def table_of(random, kinds, n):
    return np.column_stack([KINDS[kind](random, n) for kind in kinds]).astype(float)


def check_growth(X, kinds, labels, growth, sampling="bootstrap", n_trees=2):
    plan = plan_bags(labels, len(growth.class_weights), None, sampling, 7)
    voting = Voting(growth.class_weights, False)
    grown = grow_forest(prepare(matrix_of(X, kinds)), plan, growth, voting, n_trees, 1, silent)
    gains, nominal = 0, [kind == "nominal" for kind in kinds]
    for index, (draws, _, stream) in enumerate(zip(*draw_bags(plan, range(n_trees)), strict=True)):
        builder = naive.Builder(X, nominal, labels, draws, growth, stream[0])
        builder.check(naive.tree_of(grown.trees, index), np.flatnonzero(draws))
        gains += builder.gains
    if gains.sum() > 1e-6:
        np.testing.assert_allclose(grown.importance, gains / gains.sum(), atol=1e-7)


@given(
    seed=st.integers(0, 10**6),
    kinds=st.lists(st.sampled_from(list(KINDS)), min_size=1, max_size=6),
    n_classes=st.integers(2, 4),
    min_leaf=st.integers(1, 3),
    depth=st.sampled_from([2, 99]),
    entropy=st.booleans(),
    weighted=st.booleans(),
    sampling=st.sampled_from(["bootstrap", "stratified", "balanced"]),
)
def test_every_split_is_the_best_among_the_drawn_features(
    seed, kinds, n_classes, min_leaf, depth, entropy, weighted, sampling
):
    random = rng(seed)
    if "nominal" in kinds:  # ordering categories is optimal only for this case
        n_classes, min_leaf = 2, 1
    weights = random.uniform(1, 5, n_classes) if weighted else np.ones(n_classes)
    growth = Growth(depth, min_leaf, int(random.integers(1, len(kinds) + 1)), entropy, weights)
    check_growth(
        table_of(random, kinds, 50), kinds, random.integers(0, n_classes, 50), growth, sampling
    )


@pytest.mark.parametrize(("n_rows", "width", "top"), [(700, 300, 1), (80, 400, 255)])
def test_wide_histograms_stay_exact_down_a_deep_tree(n_rows, width, top):
    """The second case has more slots than one page holds."""
    random = rng()
    X = (random.random((n_rows, width)) < 0.06) * random.integers(
        max(1, top - 50), top + 1, (n_rows, width)
    )
    growth = Growth(999, 1, 8, True, np.ones(2))
    check_growth(
        X.astype(float), ["count"] * width, random.integers(0, 2, n_rows), growth, n_trees=1
    )


@pytest.mark.parametrize("others", [[], ["count", "gappy", "nominal"]])
def test_large_nodes_stay_exact_as_their_rows_go_from_masks_to_lists_and_back(others):
    random, kinds = rng(), ["rare bit"] * 12 + ["bit"] * 3 + others
    X = table_of(random, kinds, 9000)
    labels = (X[:, :6].any(axis=1) | (random.random(9000) < 0.02)).astype(int)
    check_growth(X, kinds, labels, Growth(7, 1, 2, False, np.ones(2)))


@pytest.mark.parametrize(("top", "n_classes"), [(1, 2), (3, 3)])
def test_trees_whose_roots_are_counted_together_equal_those_grown_alone(top, n_classes):
    random, weights = rng(), np.ones(n_classes)
    X = (random.random((600, 40)) < 0.2) * random.integers(1, top + 1, (600, 40))
    training = prepare(matrix_of(X.astype(float), ["count"] * 40))
    assert make_scratch(training, n_classes).roots.size
    plan = plan_bags(random.integers(0, n_classes, 600), n_classes, None, "bootstrap", 0)
    # Batches hold a 21st of the trees: here one, and then eight and three that share a pass.
    alone, together = (
        grow_forest(
            training, plan, Growth(2, 2, 9, False, weights), Voting(weights, False), n, 1, silent
        ).trees
        for n in (21, 231)
    )
    for index in range(21):
        np.testing.assert_equal(naive.tree_of(together, index), naive.tree_of(alone, index))


def test_a_full_block_of_rows_can_reach_a_leaf_each():
    X = (np.arange(8192)[:, None] >> np.arange(13) & 1).astype(float)
    labels, weights = (X.sum(axis=1) % 2).astype(int), np.ones(2)
    X, labels, kinds = np.tile(X, (20, 1)), np.tile(labels, 20), ["bit"] * 13
    plan, voting = plan_bags(labels, 2, None, "bootstrap", 0), Voting(weights, False)
    growth = Growth(99, 1, 1, False, weights)
    trees = grow_forest(prepare(matrix_of(X, kinds)), plan, growth, voting, 1, 1, silent).trees
    new = matrix_of(X[:8192], kinds)
    assert len(np.unique(find_leaves(trees, new, 2))) == 8192
    assert (mean_votes(trees, new, voting, 2)[:, 1] == labels[:8192]).all()


@pytest.mark.parametrize("majority", [False, True])
def test_predictions_and_out_of_bag_votes_match_a_recursive_descent(majority):
    random, kinds, weights = rng(), list(KINDS), np.array([1.0, 2.0, 3.5])
    X, labels = table_of(random, kinds, 4200), random.integers(0, 3, 4200)
    plan, voting = plan_bags(labels, 3, None, "bootstrap", 1), Voting(weights, majority)
    grown = grow_forest(
        prepare(matrix_of(X, kinds)), plan, Growth(6, 3, 2, False, weights), voting, 3, 1, silent
    )

    def votes(rows):
        nominal, trees = (
            [kind == "nominal" for kind in kinds],
            [naive.tree_of(grown.trees, each) for each in range(3)],
        )
        return np.array(
            [[naive.vote(tree, row, nominal, voting) for row in rows] for tree in trees]
        )

    out_of_bag = draw_bags(plan, range(3)).out_of_bag[:, :, None]
    with np.errstate(invalid="ignore"):
        np.testing.assert_allclose(
            grown.oob_probabilities, (votes(X) * out_of_bag).sum(0) / out_of_bag.sum(0)
        )
    new = table_of(random, kinds, 4130)
    np.testing.assert_allclose(
        mean_votes(grown.trees, matrix_of(new, kinds), voting, 2), votes(new).mean(0)
    )
    new[random.random(new.shape) < 0.1] = np.nan
    np.testing.assert_allclose(
        mean_votes(grown.trees, matrix_of(new, kinds, True), voting, 2), votes(new).mean(0)
    )


def test_a_row_hashes_the_same_however_it_is_stored():
    X = table_of(rng(), KINDS, 200)
    hashes = row_hashes(matrix_of(X, KINDS))
    assert (hashes == row_hashes(matrix_of(X, KINDS, all_dense=True))).all()
    assert len(set(hashes)) == len(np.unique(np.nan_to_num(X, nan=99) + 0.0, axis=0))


def test_a_few_rows_beyond_a_crowd_are_cut_off_exactly_at_the_root():
    values = np.sort(rng().normal(size=60_000))
    labels = (np.arange(60_000) >= 59_980).astype(int)
    plan, weights = plan_bags(labels, 2, None, "bootstrap", 0), np.ones(2)
    training = prepare(matrix_of(values[:, None], ["number"]))
    grown = grow_forest(
        training, plan, Growth(99, 1, 1, False, weights), Voting(weights, False), 5, 1, silent
    )
    assert np.diff(grown.trees.split_start).tolist() == [1] * 5
