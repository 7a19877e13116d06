"""The stored form of an imputer."""

from dataclasses import asdict

import numpy as np

from forest_core.engine.trees import node_starts, tree_count
from forest_core.proximity.correction import width_of
from forest_core.proximity.imputer import METHODS, Imputer, scalar_categories
from forest_core.storage.container import Arrays, Header, pack, require, unpack
from forest_core.storage.fields import array, check_codes, optional_array, read_schema
from forest_core.storage.trees import read_trees, tree_arrays


def imputer_to_bytes(imputer: Imputer) -> bytes:
    arrays = {
        "donors.values": imputer.observed,
        "donors.leaves": imputer.leaves,
        "donors.draws": imputer.draws,
        "precision": imputer.precision,
    }
    present = {name: values for name, values in arrays.items() if values is not None}
    header = {"schema": asdict(imputer.schema), "method": imputer.method}
    return pack("imputer", header, present | tree_arrays(imputer.trees))


def imputer_from_bytes(data: bytes) -> Imputer:
    return unpack(data, {"imputer": read_imputer})


def read_imputer(header: Header, arrays: Arrays) -> Imputer:
    schema = read_schema(header["schema"])
    trees, n_categories = read_trees(arrays, schema, None), scalar_categories(schema)
    observed = array(arrays, "donors.values", np.float64, len(n_categories), None)
    shape, width = (tree_count(trees), observed.shape[1]), width_of(n_categories)
    leaves = array(arrays, "donors.leaves", np.int32, *shape)
    draws = optional_array(arrays, "donors.draws", np.uint8, *shape)
    precision = optional_array(arrays, "precision", np.float64, width, width)
    imputer = Imputer(schema, header["method"], trees, observed, leaves, draws, precision)
    require(imputer.method in METHODS and len(observed), "imputer")
    require(np.isfinite(observed).any(axis=1).all(), "donor values")
    check_codes(observed, np.array([len(column.categories) for column in imputer.columns]))
    require(((leaves >= 0) & (leaves < np.diff(node_starts(trees))[:, None])).all(), "donor leaves")
    require(precision is None or (np.linalg.eigvalsh(precision) > 0).all(), "correction")
    return imputer
