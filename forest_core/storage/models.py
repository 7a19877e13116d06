"""The stored form of a model, with its threshold if it has one."""

from dataclasses import asdict

import numpy as np
from scipy import sparse

from forest_core.data.labels import Label
from forest_core.data.recipe import Recipe
from forest_core.data.schema import FINGERPRINT, Column, Schema
from forest_core.engine.matrix import Matrix, build_matrix, dense_features
from forest_core.engine.trees import tree_count
from forest_core.forest.model import ForestModel
from forest_core.forest.settings import ForestSettings
from forest_core.storage.container import Arrays, Header, pack, require, unpack
from forest_core.storage.fields import (
    array,
    check_classes,
    check_codes,
    optional_array,
    read_schema,
    typed,
)
from forest_core.storage.thresholds import read_threshold, threshold_header
from forest_core.storage.trees import read_trees, tree_arrays
from forest_core.thresholds.threshold import Threshold, check_same_classes

StoredModel = tuple[ForestModel, Threshold | None]


def model_to_bytes(model: ForestModel, threshold: Threshold | None = None) -> bytes:
    header = {
        "id": model.id,
        "schema": asdict(model.schema),
        "target": model.target,
        "classes": model.classes,
        "label_type": model.label_type,
        "settings": asdict(model.settings),
        "subset_size": model.subset_size,
        "warnings": model.warnings,
        "row_ids": model.row_ids,
        "recipe": model.recipe and asdict(model.recipe),
        "threshold": threshold and threshold_header(threshold),
    }
    arrays = {name: value for name, value in vars(model).items() if isinstance(value, np.ndarray)}
    arrays = dict(sorted(arrays.items())) | tree_arrays(model.trees)
    if rows := model.training_rows:
        arrays |= {
            "rows.dense": rows.dense,
            "rows.dense_features": dense_features(rows).astype(np.int64),
            "rows.start": rows.row_start,
            "rows.features": rows.features,
            "rows.counts": rows.counts,
        }
    return pack("model", header, arrays)


def model_from_bytes(data: bytes) -> StoredModel:
    return unpack(data, {"model": read_model})


def read_model(header: Header, arrays: Arrays) -> StoredModel:
    schema, classes = (
        read_schema(header["schema"]),
        typed(header["classes"], tuple[Label, ...], "classes"),
    )
    check_classes(classes, header["label_type"])
    labels = array(arrays, "labels", np.int32, None)
    n_rows, n_classes = len(labels), len(classes)
    model = ForestModel(
        schema=schema,
        target=typed(header["target"], str, "target"),
        classes=classes,
        label_type=header["label_type"],
        settings=typed(header["settings"], ForestSettings, "settings"),
        subset_size=typed(header["subset_size"], int, "subset size"),
        class_weights=array(arrays, "class_weights", np.float64, n_classes),
        trees=read_trees(arrays, schema, n_classes),
        used_rows=array(arrays, "used_rows", bool, None),
        labels=labels,
        groups=optional_array(arrays, "groups", np.int32, n_rows),
        row_hashes=array(arrays, "row_hashes", np.uint64, n_rows),
        oob_probabilities=array(arrays, "oob_probabilities", np.float64, n_rows, n_classes),
        oob_trees=array(arrays, "oob_trees", np.int32, n_rows),
        importance=array(arrays, "importance", np.float64, schema.n_features),
        permutation_importance=optional_array(
            arrays, "permutation_importance", np.float64, schema.n_features
        ),
        error_curve=array(arrays, "error_curve", np.float64, None, 3),
        subset_search=array(arrays, "subset_search", np.float64, None, 4),
        warnings=typed(header["warnings"], tuple[str, ...], "warnings"),
        training_rows=_read_rows(arrays, schema, n_rows) if "rows.dense" in arrays else None,
        row_ids=typed(header["row_ids"], tuple[str, ...] | None, "RowIDs"),
        recipe=typed(header["recipe"], Recipe | None, "recipe"),
    )
    require(np.array_equal(np.unique(labels), np.arange(n_classes)), "labels")
    if model.groups is not None:
        groups = np.unique(model.groups)
        require(np.array_equal(groups, np.arange(len(groups))), "groups")
    require(((model.class_weights > 0) & (model.class_weights < 1e12)).all(), "class weights")
    require(model.used_rows.sum() == n_rows and len(model.error_curve), "row records")
    require(model.row_ids is None or len(model.row_ids) == n_rows, "RowIDs")
    require(tree_count(model.trees) == model.settings.n_estimators, "number of trees")
    if recipe := model.recipe:
        require(Column(recipe.column, FINGERPRINT, recipe.bits) in schema.columns, "recipe")
    require(model.id == header["id"], "model id")
    if header["threshold"] is None:
        return model, None
    threshold = read_threshold(header["threshold"])
    check_same_classes(threshold.classes, classes)
    return model, threshold


def _read_rows(arrays: Arrays, schema: Schema, n_rows: int) -> Matrix:
    n_categories = np.array(schema.n_categories())
    dense_at = array(arrays, "rows.dense_features", np.int64, None)
    dense = array(arrays, "rows.dense", np.float64, len(dense_at), n_rows)
    start = array(arrays, "rows.start", np.int64, n_rows + 1)
    features = array(arrays, "rows.features", np.uint32, int(start[-1]))
    values = array(arrays, "rows.counts", np.uint8, len(features))
    require(start[0] == 0 and (start[1:] >= start[:-1]).all(), "training rows")
    require((features < schema.n_features).all() and (dense_at >= 0).all(), "training rows")
    require(len(set(dense_at)) == len(dense_at), "training rows")
    require(set(np.flatnonzero(n_categories)) <= set(dense_at), "training rows")
    check_codes(dense, n_categories[dense_at])
    counts = sparse.csr_matrix(
        (values, features.view(np.int32), start), (n_rows, schema.n_features)
    )
    return build_matrix(counts, dense, dense_at, n_categories)
