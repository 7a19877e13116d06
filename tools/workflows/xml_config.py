"""KNIME's XML for settings, from nested dicts. Its types are strict, so Python's decide them."""

import re
from collections.abc import Mapping
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

NAMESPACE = "http://www.knime.org/2008/09/XMLConfig"
Config = dict[str, Any]


class Long(int):
    """Written as xlong."""


class Char(str):
    """Written as xchar."""


_TYPES = {
    bool: "xboolean",
    int: "xint",
    Long: "xlong",
    float: "xdouble",
    str: "xstring",
    Char: "xchar",
}
_NEEDS_ESCAPE = re.compile("[^ -\ud7ff]|%(?=%)")


def to_xml(file_name: str, config: Config) -> bytes:
    root = Element("config", xmlns=NAMESPACE, key=file_name)
    for key, value in config.items():
        _add(root, key, value)
    indent(root, "    ")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "unicode")}\n'.encode()


def _add(parent: Element, key: str, value: Any) -> None:
    if isinstance(value, list):
        value = {"array-size": len(value), **{str(i): item for i, item in enumerate(value)}}
    if isinstance(value, Mapping):
        child = SubElement(parent, "config", key=key)
        for name, item in value.items():
            _add(child, name, item)
    elif value is None:
        SubElement(parent, "entry", key=key, type="xstring", isnull="true", value="")
    else:
        text = str(value).lower() if isinstance(value, bool) else str(value)
        text = _NEEDS_ESCAPE.sub(lambda match: f"%%{ord(match[0]):05d}", text)
        SubElement(parent, "entry", key=key, type=_TYPES[type(value)], value=text)
