"""Forests for data with a rare class and missing cells."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from forest_core.estimators.classifier import ForestClassifier
    from forest_core.estimators.imputer import ProximityImputer
    from forest_core.estimators.loading import load
    from forest_core.notes import ForestWarning
    from forest_core.scoring.score import score
    from forest_core.thresholds.optimize import optimize_threshold
    from forest_core.thresholds.threshold import Threshold

__version__ = "0.1.0"
__all__ = [
    "ForestClassifier",
    "ForestWarning",
    "ProximityImputer",
    "Threshold",
    "load",
    "optimize_threshold",
    "score",
]

# Imported on first use: KNIME loads this package for every dialog, and must not wait for numba.
_HOMES = {
    "ForestClassifier": "estimators.classifier",
    "ForestWarning": "notes",
    "ProximityImputer": "estimators.imputer",
    "Threshold": "thresholds.threshold",
    "load": "estimators.loading",
    "optimize_threshold": "thresholds.optimize",
    "score": "scoring.score",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
