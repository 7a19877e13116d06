"""Screen many files on a Dask cluster."""

import logging
from contextlib import ExitStack
from importlib.util import find_spec
from pathlib import Path

from forest_core.atomic import remove_drafts
from forest_core.notes import warn
from forest_core.progress import Progress, silent
from forest_core.screening.parts import job_of, plan_parts, screen_part, total
from forest_core.screening.stream import Screened, ScreenOptions, open_predictor

_MOST_WARNINGS = 10


def screen_files(
    model_file: Path,
    data: Path,
    folder: Path,
    options: ScreenOptions,
    *,
    ending: str = "csv",
    scheduler: str | None = None,
    workers: int = 1,
    progress: Progress = silent,
) -> tuple[Screened, int]:
    """Returns the counts over all parts, and how many parts were already finished.

    Workers must see the model, the input and the output folder under the same paths.
    """
    if find_spec("distributed") is None:
        raise ValueError(
            'Screening many files needs Dask: pip install ".[dask]" in the project folder.'
        )
    from distributed import Client, KilledWorker, LocalCluster, as_completed

    job = job_of(open_predictor(model_file, options, threads=1), options)
    parts = plan_parts(data, folder, ending, job)
    waiting = [part for part in parts if not part.is_finished()]
    if waiting:
        with ExitStack() as stack:
            cluster = scheduler or stack.enter_context(
                LocalCluster(
                    n_workers=min(workers, len(waiting)),
                    threads_per_worker=1,  # RDKit holds the GIL
                    host="127.0.0.1",
                    dashboard_address=None,
                    memory_limit=0,
                    silence_logs=logging.CRITICAL,
                )
            )
            client = stack.enter_context(Client(cluster, set_as_default=False))
            arguments = {"model_file": model_file.resolve(), "options": options, "job": job}
            futures = client.map(screen_part, waiting, pure=False, **arguments)
            progress(0, "Screening parts")
            try:
                for done, future in enumerate(as_completed(futures, loop=client.loop), 1):
                    future.result()
                    future.release()  # or Dask would redo the part when its worker dies
                    progress(done / len(waiting), "Screening parts")
            except KilledWorker as error:
                raise ValueError(
                    f"Workers kept dying on one part. Finished parts are kept. {error}"
                ) from None
    for part in waiting:
        remove_drafts(part.output)
    screened, messages = total(parts)
    for message in messages[:_MOST_WARNINGS]:
        warn(message)
    if len(messages) > _MOST_WARNINGS:
        warn(
            f"{len(messages) - _MOST_WARNINGS:,} more warnings are in "
            f"'{parts[0].record_path.parent}'."
        )
    return screened, len(parts) - len(waiting)
