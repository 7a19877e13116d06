"""The extension's nodes with all their settings.

The node classes cannot be imported without KNIME, so their parameters are repeated here, and
tests/workflows compares the two.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml

from forest_core.forest.settings import DEFAULTS
from forest_core.thresholds.metrics import FALSE_NEGATIVE_COST, FALSE_POSITIVE_COST
from forest_core.thresholds.search import PUBLISHED_GRID
from tools.workflows.graph import Bundle, Node
from tools.workflows.xml_config import Config

_FACTORY = "org.knime.python3.nodes.extension.ExtensionNodeSetFactory$DynamicExtensionNodeFactory"
_EXTENSION = yaml.safe_load((Path(__file__).parents[2] / "knime.yml").read_text(encoding="utf-8"))
# With the extension's own id as the bundle, a KNIME that lacks it shows placeholders.
_BUNDLE = Bundle(
    _EXTENSION["description"],
    "{group_id}.{name}".format(**_EXTENSION),
    _EXTENSION["vendor"],
    "{group_id}.features.{name}.feature.group".format(**_EXTENSION),
)
_NONE, _RAREST = "<none>", "<rarest>"
_SEARCH = {
    "metric": "KAPPA",
    "costs": {"false_positive": FALSE_POSITIVE_COST, "false_negative": FALSE_NEGATIVE_COST},
    "search": "SMOOTH",
    "grid": dict(zip(("lowest", "highest", "step"), PUBLISHED_GRID, strict=True)),
    "seed": 0,
}
_PREDICTING = {"missing_values": "AS_IS", "threads": 0}


def only(*names: str) -> Config:
    return _column_filter(names, (), include_unknown=False)


def all_but(*names: str) -> Config:
    return _column_filter((), names, include_unknown=True)


def learner(target: str, features: Config) -> Node:
    settings = {
        "target": target,
        "features": features,
        "trees": DEFAULTS.n_estimators,
        "seed": 0,
        "keep_training_rows": False,
        "permutation_importance": False,
        "voting": DEFAULTS.voting.upper(),
        "threads": 0,
        "growth": {
            "max_depth": DEFAULTS.max_depth or 0,
            "min_leaf_rows": DEFAULTS.min_samples_leaf,
            "criterion": DEFAULTS.criterion.upper(),
            "tune_features": False,
            "subset_rule": str(DEFAULTS.max_features).upper(),
            "subset_size": 15,
        },
        "sampling": {
            "method": DEFAULTS.sampling.upper(),
            "class_weights": (DEFAULTS.class_weight or "none").upper(),
            "group_column": _NONE,
        },
    }
    return _node("forest_learner", "Forest Learner", 4, settings)


def oob_optimizer() -> Node:
    settings = {"positive_class": _RAREST, **_SEARCH}
    return _node("oob_threshold_optimizer", "OOB Threshold Optimizer", 3, settings)


def table_optimizer(target: str, probability: str) -> Node:
    settings = {
        "target": target,
        "probability": probability,
        "positive_class": _RAREST,
        "group_column": _NONE,
        **_SEARCH,
    }
    return _node("table_threshold_optimizer", "Threshold Optimizer (Table)", 3, settings)


def predictor() -> Node:
    return _node("forest_predictor", "Forest Predictor", 1, _PREDICTING)


def thresholded_predictor() -> Node:
    return _node("thresholded_predictor", "Thresholded Predictor", 1, _PREDICTING)


def threshold_applier(probability: str) -> Node:
    return _node("threshold_applier", "Threshold Applier", 1, {"probability": probability})


def scorer(actual: str, predicted: str, probability: str) -> Node:
    settings = {
        "actual": actual,
        "predicted": predicted,
        "weights": "NONE",
        "order": "",
        "probability": probability,
        "positive_class": _RAREST,
    }
    return _node("kappa_scorer", "Kappa Scorer", 2, settings)


def imputer(target: str, features: Config) -> Node:
    settings = {
        "target": target,
        "features": features,
        "method": "LEAK_FREE",
        "mark_filled": False,
        "seed": 0,
        "trees": 100,
        "max_rounds": 10,
        "correction": True,
        "threads": 0,
    }
    return _node("proximity_imputer", "Proximity Imputer", 2, settings)


def imputer_apply() -> Node:
    settings = {"mark_filled": False, "threads": 0}
    return _node("proximity_imputer_apply", "Proximity Imputer (Apply)", 1, settings)


def proximity_map() -> Node:
    settings = {"max_distance_rows": 1000, "all_trees": False, "seed": 0, "threads": 0}
    return _node("proximity_map", "Proximity Map", 2, settings)


def model_reader(path: str, variable: str) -> Node:
    node = _node("forest_model_reader", "Forest Model Reader", 2, {"path": path})
    return replace(node, bindings={"path": variable})


def _column_filter(chosen: Sequence[str], left_out: Sequence[str], include_unknown: bool) -> Config:
    return {
        "mode": "MANUAL",
        "patternFilter": {"pattern": "", "isCaseSensitive": True, "isInverted": False},
        "typeFilter": {"selectedTypes": [], "typeDisplays": ()},
        "manualFilter": {
            "manuallySelected": list(chosen),
            "manuallyDeselected": list(left_out),
            "includeUnknownColumns": include_unknown,
        },
    }


def _node(node_id: str, name: str, n_outputs: int, settings: Config) -> Node:
    model = _with_json_types(settings) | {"extension_version_Internals": _EXTENSION["version"]}
    ids = {"extension_id": _BUNDLE.id, "node_id": node_id}
    return Node(name, _FACTORY, _BUNDLE, n_outputs, model, factory_settings=ids)


def _with_json_types(value: Any) -> Any:
    """Add the marks by which KNIME turns XML back into JSON. A tuple is an array of objects."""
    if isinstance(value, dict):
        marked = {key: _with_json_types(item) for key, item in value.items()}
        return {"json-type_Internals": "OBJECT", **marked}
    if isinstance(value, tuple):
        return {str(i): _with_json_types(item) for i, item in enumerate(value)}
    if value == []:
        return {"json-type_Internals": "STRING_ARRAY", "array-size": 0, "null_Internals": False}
    return value
