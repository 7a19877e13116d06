"""The three port types. Their objects are the bytes that files hold too."""

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any, Self

import knime.extension as knext

from forest_core.data.labels import Label
from forest_core.data.schema import Schema
from forest_core.thresholds.threshold import Threshold

if TYPE_CHECKING:
    from forest_core.forest.model import ForestModel
    from forest_core.proximity.imputer import Imputer


@dataclass
class _Spec(knext.PortObjectSpec):
    """A field added later needs a default, so that saved workflows keep loading."""

    def serialize(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def deserialize(cls, data: dict[str, Any]) -> Self:
        return cls(**data)


class _Stored(knext.PortObject):
    def __init__(self, spec: _Spec, data: bytes) -> None:
        super().__init__(spec)
        self._data = data

    def serialize(self) -> bytes:
        return self._data

    @classmethod
    def deserialize(cls, spec: _Spec, data: bytes) -> Self:
        return cls(spec, data)


@dataclass
class ModelSpec(_Spec):
    """Before the learner has run, only the target is known."""

    target: str
    label_type: str
    classes: list[Label] | None = None
    columns: dict[str, str] | None = None  # the kind of each feature column


@dataclass
class ThresholdSpec(_Spec):
    target: str
    label_type: str
    classes: list[Label] | None = None
    positive: Label | None = None

    @classmethod
    def of(cls, threshold: Threshold) -> Self:
        return cls(
            threshold.target, threshold.label_type, list(threshold.classes), threshold.positive
        )


@dataclass
class ImputerSpec(_Spec):
    columns: dict[str, str] | None = None


def _kinds(schema: Schema) -> dict[str, str] | None:
    return None if schema.is_array else {column.name: column.kind for column in schema.columns}


class ModelPort(_Stored):
    @classmethod
    def of(cls, model: "ForestModel") -> Self:
        from forest_core.storage.models import model_to_bytes

        spec = ModelSpec(model.target, model.label_type, list(model.classes), _kinds(model.schema))
        return cls(spec, model_to_bytes(model))

    def load(self) -> "ForestModel":
        from forest_core.storage.models import model_from_bytes

        return model_from_bytes(self._data)[0]


class ThresholdPort(_Stored):
    @classmethod
    def of(cls, threshold: Threshold) -> Self:
        from forest_core.storage.thresholds import threshold_to_bytes

        return cls(ThresholdSpec.of(threshold), threshold_to_bytes(threshold))

    def load(self) -> Threshold:
        from forest_core.storage.thresholds import threshold_from_bytes

        return threshold_from_bytes(self._data)


class ImputerPort(_Stored):
    @classmethod
    def of(cls, imputer: "Imputer") -> Self:
        from forest_core.storage.imputers import imputer_to_bytes

        return cls(ImputerSpec(_kinds(imputer.schema)), imputer_to_bytes(imputer))

    def load(self) -> "Imputer":
        from forest_core.storage.imputers import imputer_from_bytes

        return imputer_from_bytes(self._data)


MODEL = knext.port_type("Forest Model", ModelPort, ModelSpec, id="org.imbalancedforest.model")
THRESHOLD = knext.port_type(
    "Decision Threshold", ThresholdPort, ThresholdSpec, id="org.imbalancedforest.threshold"
)
IMPUTER = knext.port_type(
    "Imputer Model", ImputerPort, ImputerSpec, id="org.imbalancedforest.imputer"
)
