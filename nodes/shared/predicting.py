"""What both predictors do."""

from functools import partial
from typing import Any

import knime.extension as knext
import pyarrow as pa

from forest_core.data.names import predictor_names
from forest_core.data.schema import Schema
from forest_core.progress import Progress
from nodes.shared.columns import check_features, is_feature, with_columns
from nodes.shared.ports import ModelPort, ModelSpec, ThresholdPort
from nodes.shared.running import running


class MissingValues(knext.EnumParameterOptions):
    AS_IS = (
        "As they are",
        "Rows go down the trees as out-of-bag rows did, so a tuned threshold holds.",
    )
    CLASS_VOTE = (
        "Class vote",
        "A row with gaps is filled once per class, and the copy with most votes for its own class "
        "wins. Needs a model with 'Keep training rows'. The shares are not on the "
        "out-of-bag scale.",
    )


def missing_values() -> knext.EnumParameter:
    return knext.EnumParameter(
        "Rows with gaps", "How missing cells are handled.", "AS_IS", MissingValues
    )


def predicted_schema(model: ModelSpec, schema: knext.Schema) -> knext.Schema | None:
    check_features(model.columns, schema)
    if model.classes is None:
        return None
    types = [*["double"] * len(model.classes), model.label_type]
    return with_columns(schema, predictor_names(model.target, model.classes), types)


def model_columns(features: Schema, target: str, schema: knext.Schema) -> list[str]:
    """A model trained on an unnamed array takes all feature columns, in order."""
    if features.is_array:
        return [column.name for column in schema if is_feature(column) and column.name != target]
    return [column.name for column in features.columns]


def predict(
    node: Any,
    context: knext.ExecutionContext,
    port: ModelPort,
    threshold: ThresholdPort | None,
    table: knext.Table,
) -> knext.BatchOutputTable:
    with running(context) as progress:
        from forest_core.engine.threads import interruptible, thread_count
        from forest_core.prediction.predictor import Predictor
        from nodes.shared.tables import appended, read_batch

        model, cut, schema = port.load(), threshold.load() if threshold else None, table.schema
        predictor = Predictor(model, cut, node.missing_values.lower(), thread_count(node.threads))
        names = model_columns(model.schema, model.target, schema)

        def columns_for(batch: pa.RecordBatch, rows: slice, part: Progress) -> list[pa.Array]:
            job = partial(predictor.probabilities, read_batch(batch, schema, names))
            return predictor.output_columns(interruptible(job, part))

        output = appended(
            table, predictor_names(model.target, model.classes), columns_for, progress
        )
        predictor.warn()
        return output
