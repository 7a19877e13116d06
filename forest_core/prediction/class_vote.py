"""Classify a row with gaps by trying it as a member of each class."""

from functools import cache

import numpy as np

from forest_core.engine.bags import draw_bags
from forest_core.engine.matrix import Matrix, dense_features, feature_values
from forest_core.engine.predict import find_leaves, mean_votes
from forest_core.forest.model import ForestModel
from forest_core.progress import Progress
from forest_core.proximity.donors import donors_by_leaf, refine_new_rows, typical_by_class


class ClassVote:
    def __init__(self, model: ForestModel, threads: int) -> None:
        rows = model.training_rows
        if rows is None:
            raise ValueError(
                "The class vote needs the training rows, which this model does not hold. Train it "
                "with 'Keep training rows' (keep_training_rows, --keep-training-rows) turned on."
            )
        self._model, self._threads = model, threads
        leaves = find_leaves(model.trees, rows, threads)
        self._donors = donors_by_leaf(
            model.trees, leaves, draw_bags(model.bag_plan, range(len(leaves))).draws
        )
        self._values = cache(lambda feature: feature_values(rows, feature))
        self._starts = cache(
            lambda feature: typical_by_class(
                self._values(feature), rows.n_categories[feature], model.labels
            )
        )

    def shares(self, matrix: Matrix, progress: Progress) -> np.ndarray:
        """For each row and class, the share of trees that give that class's copy its own label."""
        model, gaps = self._model, np.isnan(matrix.dense)
        starts = np.array([self._starts(feature) for feature in dense_features(matrix)])
        majority = model.voting._replace(majority=True)
        shares = np.empty((matrix.n_rows, len(model.classes)))
        for code in range(len(model.classes)):
            copy = matrix._replace(
                dense=np.ascontiguousarray(np.where(gaps, starts[:, [code]], matrix.dense))
            )
            refine_new_rows(
                copy, gaps, model.trees, self._donors, self._values, self._threads, progress
            )
            shares[:, code] = mean_votes(model.trees, copy, majority, self._threads, progress)[
                :, code
            ]
        return shares
