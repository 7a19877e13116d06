"""Connect the core's progress, warnings and errors to KNIME's."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager

import knime.extension as knext

from forest_core.notes import collected_warnings
from forest_core.progress import Progress

CATEGORY = "/community/imbalanced_forest"
_REPORT_SECONDS = 0.1  # each report is a call into Java


@contextmanager
def checking() -> Iterator[None]:
    """Show the core's complaints about input as KNIME shows bad settings."""
    try:
        yield
    except ValueError as error:
        raise knext.InvalidParametersError(str(error)) from error


@contextmanager
def running(context: knext.ExecutionContext) -> Iterator[Progress]:
    """Wrap the body of `execute`. A node has one warning, so all are joined."""
    for library in ("numba", "matplotlib", "PIL"):
        logging.getLogger(library).setLevel(logging.WARNING)  # KNIME logs at DEBUG, through Java
    last = -_REPORT_SECONDS

    def progress(done: float, message: str) -> None:
        nonlocal last
        if time.monotonic() - last >= _REPORT_SECONDS:
            last = time.monotonic()
            if context.is_canceled():
                raise RuntimeError("Execution was canceled.")
            context.set_progress(min(max(float(done), 0.0), 1.0), message)

    progress(0, "Starting")
    with checking(), collected_warnings() as messages:
        yield progress
    if messages:
        context.set_warning("\n".join(messages))
    context.set_progress(1.0, "Done")
