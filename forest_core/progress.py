"""How long jobs report progress and get cancelled."""

from collections.abc import Callable

# Called with the share done and a message, always on the caller's thread and several times a
# second. Raising from it cancels the job.
Progress = Callable[[float, str], None]

COMPILING = "Compiling for this computer (first run only)"


def silent(done: float, message: str) -> None:
    """The progress callback for callers that want none."""


def part_of(progress: Progress, start: float, end: float) -> Progress:
    """Report a step's own 0 to 1 as `start` to `end` of the whole job."""
    return lambda done, message: progress(start + (end - start) * done, message)
