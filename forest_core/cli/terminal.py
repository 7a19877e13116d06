"""Progress and messages go to standard error; results go to standard output."""

import json
import math
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from rich import progress as bars
from rich.console import Console
from rich.table import Table
from rich.text import Text

from forest_core.progress import COMPILING, Progress


def _printable(text: str) -> str:
    """One line, in which users' text cannot steer the terminal."""
    return "".join(each if each.isprintable() else " " for each in text)


def tell(message: str) -> None:
    print(_printable(message), file=sys.stderr)


def say(line: str) -> None:
    print(_printable(line))


@contextmanager
def progress_bar() -> Iterator[Progress]:
    console = Console(stderr=True)
    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeElapsedColumn(),
    )
    bar = bars.Progress(*columns, console=console, transient=True)
    task, announced = bar.add_task("Starting", total=1), console.is_terminal

    def report(done: float, message: str) -> None:
        nonlocal announced
        bar.update(task, completed=min(done, 0.999), description=message)
        if message == COMPILING and not announced:
            announced = True
            tell(message)

    if not console.is_terminal:
        yield report
        return
    with bar:
        yield report


def print_json(values: dict[str, Any]) -> None:
    def plain(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: plain(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [plain(item) for item in value]
        return None if isinstance(value, float) and math.isnan(value) else value

    print(json.dumps(plain(values)))


def print_grid(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    table = Table()
    for place, name in enumerate(header):
        table.add_column(
            Text(_printable(name)), justify="right" if place else "left", overflow="fold"
        )
    for row in rows:
        table.add_row(*(Text(_printable(cell)) for cell in row))
    Console().print(table)
