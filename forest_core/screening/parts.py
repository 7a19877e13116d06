"""One output part per input file, each with a record of what made it."""

import glob
import json
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from itertools import takewhile
from pathlib import Path
from typing import Any

from forest_core.atomic import write_whole
from forest_core.files.reading import DATA_ENDINGS
from forest_core.notes import collected_warnings, listed
from forest_core.prediction.predictor import Predictor
from forest_core.screening.stream import Screened, ScreenOptions, open_predictor, screen_file

_RECORDS = ".records"


def job_of(predictor: Predictor, options: ScreenOptions) -> dict[str, Any]:
    """Everything that decides what a part holds, in the form that JSON gives back."""
    cut, recipe = predictor.threshold, predictor.model.recipe
    job = {
        "model": [predictor.model.id, recipe and asdict(recipe)],
        "threshold": cut and [cut.value, cut.positive],
        "options": asdict(replace(options, threshold=None)),
    }
    return json.loads(json.dumps(job))


@dataclass(frozen=True)
class Part:
    source: Path
    output: Path

    @property
    def record_path(self) -> Path:
        return self.output.parent / _RECORDS / f"{self.output.name}.json"

    @property
    def source_stamp(self) -> list[int]:
        status = self.source.stat()
        return [status.st_size, status.st_mtime_ns]

    def record(self) -> dict[str, Any]:
        return json.loads(self.record_path.read_bytes()) if self.record_path.exists() else {}

    def is_finished(self) -> bool:
        return self.output.exists() and self.record().get("source") == self.source_stamp


def names_many_files(data: Path) -> bool:
    return data.is_dir() or (not data.exists() and _has_wildcard(str(data)))


def _has_wildcard(text: str) -> bool:
    return any(mark in text for mark in "*?[")


def plan_parts(data: Path, folder: Path, ending: str, job: dict[str, Any]) -> list[Part]:
    """Make the output folder ready. Refuses one that holds the results of another job."""
    folder = folder.resolve()
    found = data.iterdir() if data.is_dir() else map(Path, glob.glob(str(data), recursive=True))
    sources = sorted(path.absolute() for path in found if _is_data(path))
    if any(source.parent.resolve() == folder for source in sources):
        raise ValueError("The output folder must not be among the input.")
    if not sources:
        raise ValueError(f"'{data}' holds no file that ends in {listed(DATA_ENDINGS)}.")
    root = (
        data
        if data.is_dir()
        else Path(*takewhile(lambda each: not _has_wildcard(each), data.parent.parts))
    ).absolute()
    parts = [
        Part(each, folder / f"{'__'.join(each.relative_to(root).parts)}.scored.{ending}")
        for each in sources
    ]
    if len({part.output for part in parts}) < len(parts):
        raise ValueError("Two input files would give parts of the same name. Rename one.")
    source_of = {part.output: str(part.source.resolve()) for part in parts}
    output_of = {source: output for output, source in source_of.items()}
    (folder / _RECORDS).mkdir(parents=True, exist_ok=True)
    for existing in filter(_is_data, sorted(folder.iterdir())):
        if cause := _conflict(existing, source_of, output_of, job):
            raise ValueError(
                f"'{existing}' {cause}. Choose another output folder, or empty this one."
            )
    return parts


def _conflict(
    existing: Path, source_of: dict[Path, str], output_of: dict[str, Path], job: dict[str, Any]
) -> str | None:
    record = Part(existing, existing).record()
    if other := [name for name in job if record.get("job", {}).get(name) != job[name]]:
        return "was made with " + (
            "other options" if other[0] == "options" else f"another {other[0]}"
        )
    if source_of.get(existing, record["input"]) != record["input"]:
        return f"was made from another file, '{record['input']}'"
    if output_of.get(record["input"], existing) != existing:
        return f"already holds the rows of '{record['input']}', which would be doubled"
    return None


def _is_data(path: Path) -> bool:
    return path.is_file() and path.name.lower().endswith(DATA_ENDINGS) and path.name[0] not in "._"


@lru_cache(maxsize=1)
def _worker_predictor(model_file: Path, options: ScreenOptions, job: str) -> Predictor:
    predictor = open_predictor(model_file, options, threads=1)
    if job_of(predictor, options) != json.loads(job):
        raise ValueError(
            f"A worker found another model at '{model_file}' than the job started with."
        )
    return predictor


def screen_part(part: Part, model_file: Path, options: ScreenOptions, job: dict[str, Any]) -> None:
    """Runs on a worker, perhaps more than once. Only the last record marks the part as finished."""
    stamp = part.source_stamp
    record: dict[str, Any] = {"job": job, "input": str(part.source.resolve())}
    write_whole(part.record_path, json.dumps(record).encode())
    predictor = _worker_predictor(model_file, options, json.dumps(job)).restarted()
    with collected_warnings() as messages:
        screened = screen_file(predictor, part.source, part.output, options)
    record |= {"source": stamp, "screened": asdict(screened), "warnings": messages}
    write_whole(part.record_path, json.dumps(record).encode())


def total(parts: list[Part]) -> tuple[Screened, list[str]]:
    """The counts and warnings of finished parts."""
    screened, messages = Screened(), []
    for part in parts:
        record = part.record()
        screened.rows += record["screened"]["rows"]
        screened.hits += record["screened"]["hits"]
        messages += [f"{part.source.name}: {message}" for message in record["warnings"]]
    return screened, messages
