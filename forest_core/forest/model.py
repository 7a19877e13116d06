"""A trained forest, with what it knows about its training rows."""

import hashlib
import json
from dataclasses import asdict, dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from forest_core.data.labels import MISSING, Label, label_array, positive_class
from forest_core.data.recipe import Recipe
from forest_core.data.schema import Schema
from forest_core.engine.bags import BagPlan, plan_bags
from forest_core.engine.matrix import Matrix
from forest_core.engine.trees import Trees
from forest_core.engine.votes import Voting
from forest_core.forest.settings import ForestSettings
from forest_core.notes import Notes
from forest_core.scoring.ranking import mean_over_classes
from forest_core.thresholds.threshold import Threshold


@dataclass(frozen=True, eq=False)
class ForestModel:
    schema: Schema
    target: str
    classes: tuple[Label, ...]
    label_type: str
    settings: ForestSettings
    subset_size: int
    class_weights: np.ndarray
    trees: Trees
    used_rows: np.ndarray  # bool per row of the input table; the next arrays cover the used ones
    labels: np.ndarray
    groups: np.ndarray | None
    row_hashes: np.ndarray
    oob_probabilities: np.ndarray
    oob_trees: np.ndarray
    importance: np.ndarray
    permutation_importance: np.ndarray | None
    error_curve: np.ndarray  # rows of: trees, OOB error, mean OOB error of the classes
    subset_search: np.ndarray  # rows of: size, average precision, AUC, OOB error
    warnings: tuple[str, ...]
    training_rows: Matrix | None
    row_ids: tuple[str, ...] | None
    recipe: Recipe | None = None

    @cached_property
    def id(self) -> str:
        """A hash of everything that decides the model's probabilities."""
        facts = [asdict(self.schema), self.target, self.classes, self.settings.voting]
        digest = hashlib.sha256(json.dumps(facts).encode())
        for array in (self.class_weights, self.trees.split_start, *self.trees.arrays):
            digest.update(array.ravel().data)
        return digest.hexdigest()[:16]

    @property
    def voting(self) -> Voting:
        return Voting(self.class_weights, self.settings.voting == "majority")

    @property
    def bag_plan(self) -> BagPlan:
        sampling, seed = self.settings.sampling, self.settings.random_state
        return plan_bags(self.labels, len(self.classes), self.groups, sampling, seed)

    @property
    def oob_error(self) -> float:
        """By the most probable class; NaN if no row was ever out of bag."""
        return float(self.error_curve[-1, 1])

    @property
    def oob_auc(self) -> float:
        return mean_over_classes(self.labels, self.oob_probabilities)[1]

    def threshold_at(self, value: float, like: Threshold | None = None) -> Threshold:
        """A threshold for this model, for the positive class of `like` or else the rarest."""
        code = positive_class(self.classes, self.labels, like.positive if like else None, Notes())
        return Threshold(
            float(value), self.classes[code], self.classes, self.target, self.label_type
        )

    def output_columns(self, probabilities: np.ndarray, codes: np.ndarray) -> list[pa.Array]:
        """A probability per class, and then the prediction."""
        labels = label_array(self.classes, self.label_type, codes)
        return [*(pa.array(column, from_pandas=True) for column in probabilities.T), labels]

    def out_of_bag_columns(self) -> list[pa.Array]:
        """For every row of the input table: `output_columns`, and the trees that voted."""
        probabilities = self.for_input_rows(self.oob_probabilities, np.nan)
        trees = pa.array(self.for_input_rows(self.oob_trees, 0))
        return [*self.output_columns(probabilities, most_probable(probabilities)), trees]

    def for_input_rows(self, values: np.ndarray, absent: float) -> np.ndarray:
        """Values per used row, spread over all the rows of the input table."""
        spread = np.full((len(self.used_rows), *values.shape[1:]), absent, values.dtype)
        spread[self.used_rows] = values
        return spread


def most_probable(probabilities: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(probabilities[:, 0]), MISSING, probabilities.argmax(axis=1))
