"""Choose a model's threshold out of bag."""

from dataclasses import replace
from typing import Any

import pandas as pd

from forest_core.data.labels import Label, positive_class
from forest_core.forest.model import ForestModel
from forest_core.notes import Notes
from forest_core.thresholds.optimize import ChosenThreshold, optimize_threshold


def optimize_out_of_bag(
    model: ForestModel, positive: Label | None = None, **options: Any
) -> ChosenThreshold:
    """`optimize_threshold` on a model's own out-of-bag probabilities and groups."""
    notes = Notes(model.warnings)
    code = positive_class(model.classes, model.labels, positive, notes)
    y = pd.Categorical.from_codes(model.labels, model.classes)
    probability = model.oob_probabilities[:, code]
    cut = optimize_threshold(y, probability, model.classes[code], groups=model.groups, **options)
    return replace(
        cut,
        target=model.target,
        label_type=model.label_type,
        model_id=model.id,
        warnings=(*notes, *cut.warnings),
    )
