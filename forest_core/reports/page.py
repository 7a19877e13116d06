"""The parts of a page. All text in them is escaped."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from jinja2 import Environment
from markupsafe import Markup


@dataclass(frozen=True)
class Grid:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    is_confusion: bool = False


@dataclass(frozen=True)
class Panel:
    title: str
    content: Markup | Grid
    caption: str = ""
    wide: bool = False


@dataclass(frozen=True)
class KeyFigure:
    name: str
    value: str
    detail: str = ""


@dataclass(frozen=True)
class Section:
    title: str
    lead: str
    warnings: Sequence[str] = ()
    figures: Sequence[KeyFigure] = ()
    panels: Sequence[Panel] = ()


def render(*sections: Section) -> str:
    """One page. A warning that several sections share is shown in the first."""
    shown: set[str] = set()
    pruned = []
    for section in sections:
        pruned.append(
            replace(section, warnings=[each for each in section.warnings if each not in shown])
        )
        shown.update(section.warnings)
    template = Path(__file__).with_name("page.html.j2").read_text(encoding="utf-8")
    return (
        Environment(autoescape=True, trim_blocks=True).from_string(template).render(sections=pruned)
    )


def number(value: float, style: str = ".3f") -> str:
    return "n/a" if math.isnan(value) else format(value, style)


def span(ends: tuple[float, float], style: str = ".2f") -> str:
    return "n/a" if math.isnan(ends[0]) else f"{ends[0]:{style}} to {ends[1]:{style}}"


def confusion_grid(names: Sequence[str], confusion: np.ndarray) -> Grid:
    rows = [
        [f"is {name}", *(f"{cell:,}" for cell in row)]
        for name, row in zip(names, confusion, strict=True)
    ]
    return Grid(["", *(f"called {name}" for name in names)], rows, is_confusion=True)
