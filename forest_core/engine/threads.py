"""Run work on threads while the calling thread reports progress and can cancel."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from itertools import islice
from typing import Any, TypeVar

from joblib import cpu_count
from numba.core import event

from forest_core.progress import COMPILING, Progress

Task = TypeVar("Task")
Result = TypeVar("Result")

_POLL_SECONDS = 0.2


class _CompileWatch(event.Listener):
    depth = 0

    def on_start(self, _: Any) -> None:
        self.depth += 1

    def on_end(self, _: Any) -> None:
        self.depth -= 1


_WATCH = _CompileWatch()
event.register("numba:compile", _WATCH)


def thread_count(n_jobs: int | None) -> int:
    """scikit-learn's convention: None is one thread, -1 every core, -2 all but one. 0 is as -1."""
    if n_jobs is None:
        return 1
    return n_jobs if n_jobs > 0 else max(1, cpu_count() + min(n_jobs + 1, 0))


def run_in_order(
    work: Callable[[Task], Result],
    tasks: Sequence[Task],
    threads: int,
    progress: Progress,
    message: str,
) -> Iterator[Result]:
    """Yield `work(task)` in task order, so that sums do not depend on the thread count."""
    pool = ThreadPoolExecutor(threads)
    submitted = (pool.submit(work, task) for task in tasks)
    try:
        running = deque(islice(submitted, 2 * threads))
        for finished in range(len(tasks)):
            future = running.popleft()
            running.extend(islice(submitted, 1))
            progress(finished / len(tasks), message)
            while not wait([future], _POLL_SECONDS).done:
                progress(finished / len(tasks), COMPILING if _WATCH.depth else message)
            yield future.result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def interruptible(job: Callable[..., Result], progress: Progress) -> Result:
    """Run `job(progress=...)` on a thread, so that it can be cancelled during a silent step too.

    The caller is free at once. The job itself ends at its next report.
    """
    latest, abandoned = (0.0, "Preparing"), False

    def report(done: float, message: str) -> None:
        nonlocal latest
        if abandoned:
            raise CancelledError
        latest = done, message

    def repeat(_: float, message: str) -> None:
        progress(latest[0], message or latest[1])

    try:
        (result,) = run_in_order(lambda run: run(progress=report), [job], 1, repeat, "")
        return result
    finally:
        abandoned = True


def spans(length: int, size: int) -> list[range]:
    """Cut 0 to `length` into consecutive pieces of at most `size`."""
    return [range(start, min(start + size, length)) for start in range(0, length, size)]
