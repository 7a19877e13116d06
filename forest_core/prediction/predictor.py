"""Predict a table batch by batch, and warn once about all of it."""

import copy
from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from forest_core.data.columns import Table
from forest_core.data.encode import encode, warn_unseen
from forest_core.engine.matrix import row_hashes, take_rows
from forest_core.engine.predict import mean_votes
from forest_core.forest.model import ForestModel, most_probable
from forest_core.notes import check_choice, counted, warn
from forest_core.prediction.class_vote import ClassVote
from forest_core.progress import Progress, silent
from forest_core.thresholds.threshold import Threshold, check_same_classes

MISSING_VALUES = ("as_is", "class_vote")
_NOTICEABLE = 0.1  # of the table or of the training rows; a few matches are normal


@dataclass
class Tally:
    """What happened to the rows so far."""

    rows: int = 0
    no_fingerprint: int = 0
    from_training: int = 0
    voted: int = 0
    unseen: Counter[str] = field(default_factory=Counter)

    def add(self, other: "Tally") -> None:
        for name, value in vars(other).items():
            setattr(self, name, getattr(self, name) + value)


class Predictor:
    def __init__(
        self,
        model: ForestModel,
        threshold: Threshold | None = None,
        missing_values: str = "as_is",
        threads: int = 1,
    ) -> None:
        check_choice("missing_values", missing_values, MISSING_VALUES)
        if threshold is not None:
            check_threshold(model, threshold)
        self.model, self.threshold, self.tally = model, threshold, Tally()
        self._threads = threads
        self._vote = ClassVote(model, threads) if missing_values == "class_vote" else None
        self._training_hashes = np.sort(model.row_hashes)

    def restarted(self) -> "Predictor":
        """A predictor that shares this one's preparation, for another table."""
        twin = copy.copy(self)
        twin.tally = Tally()
        return twin

    def probabilities(self, table: Table, progress: Progress = silent) -> np.ndarray:
        """(rows, classes); NaN for a row without a fingerprint."""
        model, encoded = self.model, encode(table, self.model.schema)
        matrix, usable = encoded.matrix, ~encoded.no_fingerprint
        probabilities = mean_votes(model.trees, matrix, model.voting, self._threads, progress)
        voted = np.flatnonzero(np.isnan(matrix.dense).any(axis=0) & usable & bool(self._vote))
        if self._vote and len(voted):
            shares = self._vote.shares(take_rows(matrix, voted), progress)
            voted, shares = voted[shares.any(axis=1)], shares[shares.any(axis=1)]
            probabilities[voted] = shares / shares.sum(axis=1, keepdims=True)
        probabilities[~usable] = np.nan

        hashes, known = row_hashes(matrix)[usable], self._training_hashes
        matches = int((known.take(np.searchsorted(known, hashes), mode="clip") == hashes).sum())
        self.tally.add(
            Tally(matrix.n_rows, int((~usable).sum()), matches, len(voted), encoded.unseen)
        )
        return probabilities

    def decide(self, probabilities: np.ndarray) -> np.ndarray:
        """Class codes; MISSING where there are no probabilities."""
        if self.threshold is None:
            return most_probable(probabilities)
        return self.threshold.decide(probabilities, self.model.classes)

    def output_columns(self, probabilities: np.ndarray) -> list[pa.Array]:
        return self.model.output_columns(probabilities, self.decide(probabilities))

    def warn(self) -> None:
        tally = self.tally
        warn_unseen(tally.unseen)
        if tally.no_fingerprint:
            warn(
                f"No prediction for {counted(tally.no_fingerprint, 'row')} with a missing "
                "fingerprint or an unreadable SMILES."
            )
        if tally.from_training > _NOTICEABLE * min(tally.rows, len(self._training_hashes)):
            warn(
                f"{tally.from_training:,} of {counted(tally.rows, 'row')} have the features of a "
                "training row, so their predictions look better than they are. For honest figures "
                "on training rows, use the out-of-bag (OOB) table."
            )
        if tally.voted and self.threshold is not None:
            warn(
                f"The class vote decided {counted(tally.voted, 'row')}. Its shares are not on the "
                "out-of-bag scale, so the threshold may not suit those rows."
            )


def check_threshold(model: ForestModel, threshold: Threshold) -> None:
    check_same_classes(threshold.classes, model.classes)
    if threshold.model_id is not None and threshold.model_id != model.id:
        warn("The threshold was tuned for another model, and may not suit this one.")
