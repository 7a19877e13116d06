"""The stored form of a threshold."""

from dataclasses import fields

from forest_core.storage.container import Arrays, Header, pack, unpack
from forest_core.storage.fields import check_classes, typed
from forest_core.thresholds.threshold import Threshold


def threshold_header(threshold: Threshold) -> Header:
    """The threshold itself, without the evidence that a chosen one carries."""
    header = {field.name: getattr(threshold, field.name) for field in fields(Threshold)}
    return {**header, "value": float(threshold.value), "classes": list(threshold.classes)}


def read_threshold(header: Header, arrays: Arrays | None = None) -> Threshold:
    threshold: Threshold = typed(header, Threshold, "threshold")
    check_classes(threshold.classes, threshold.label_type)
    return threshold


def threshold_to_bytes(threshold: Threshold) -> bytes:
    return pack("threshold", threshold_header(threshold), {})


def threshold_from_bytes(data: bytes) -> Threshold:
    return unpack(data, {"threshold": read_threshold})
