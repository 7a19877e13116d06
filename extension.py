"""What KNIME imports: the category, and then the nodes, which register themselves."""

import knime.extension as knext

knext.category(
    path="/community",
    level_id="imbalanced_forest",
    name="Imbalanced Forest",
    description="Forests for data with a rare class and missing cells.",
    icon="icons/category.png",
)

from nodes import (  # noqa: E402, F401
    forest_learner,
    forest_model_reader,
    forest_model_writer,
    forest_predictor,
    kappa_scorer,
    oob_threshold_optimizer,
    proximity_imputer,
    proximity_imputer_apply,
    proximity_map,
    table_threshold_optimizer,
    threshold_applier,
    threshold_creator,
    thresholded_predictor,
)
