"""Tell a KNIME installation where the extension and its Python are."""

import os
import sys
from itertools import count
from pathlib import Path
from typing import Any

import yaml

from forest_core.atomic import write_whole

EXTENSION_ID = "org.imbalancedforest.forest_nodes"
_PROPERTY = "-Dknime.python.extension.config="
_INI_PLACES = ("knime.ini", "Contents/Eclipse/knime.ini")  # the second is inside a macOS app


def extension_folder() -> Path:
    """The folder of knime.yml: inside the installed package, or the root of a checkout."""
    package = Path(__file__).resolve().parent
    return package / "knime_extension" if (package / "knime_extension").is_dir() else package.parent


def ini_line(config: Path) -> str:
    return _PROPERTY + config.as_posix()


def write_config(config: Path) -> None:
    """Add or update our entry, and keep the file's other extensions."""
    # Not resolved: following a virtual environment's link would lead out of the environment.
    python = Path(sys.executable).absolute().as_posix()
    ours = {"src": extension_folder().as_posix(), "python_executable": python, "debug_mode": False}
    before = _read_config(config) if config.exists() else {}
    entries = before | {EXTENSION_ID: ours}
    if entries != before:
        config.parent.mkdir(parents=True, exist_ok=True)
        if before:
            _back_up(config)
        write_whole(config, yaml.safe_dump(entries, allow_unicode=True, sort_keys=False).encode())


def register_in(knime: Path, config: Path) -> tuple[Path, Path, Path | None]:
    """Returns knime.ini, the config file that it now names, and its backup if it was changed."""
    places = [knime] if knime.is_file() else [knime / place for place in _INI_PLACES]
    ini = next((place for place in places if place.is_file() and place.suffix == ".ini"), None)
    if ini is None:
        raise ValueError(
            f"There is no knime.ini in '{knime}'. Give the folder that KNIME is installed in."
        )
    # Bytes, so that lines in any encoding come through unchanged.
    content, prefix = ini.read_bytes(), _PROPERTY.encode()
    lines = content.splitlines()
    named = [line.strip().removeprefix(prefix) for line in lines if line.strip().startswith(prefix)]
    # KNIME reads one config file, so ours goes into the one that is already registered.
    if named and (current := ini.parent / os.fsdecode(named[-1])).is_file():
        write_config(current)
        return ini, current, None
    write_config(config)
    lines = [line for line in lines if not line.strip().startswith(prefix)]
    if b"-vmargs" not in map(bytes.strip, lines):
        lines.append(b"-vmargs")
    backup, ending = _back_up(ini), b"\r\n" if b"\r\n" in content else b"\n"
    write_whole(ini, ending.join([*lines, os.fsencode(ini_line(config)), b""]))
    return ini, config, backup


def _read_config(config: Path) -> dict[str, Any]:
    try:
        entries = yaml.safe_load(config.read_bytes()) or {}
    except yaml.YAMLError as error:
        raise ValueError(f"'{config}' is not valid YAML, and was left as it is: {error}") from None
    if not isinstance(entries, dict):
        raise ValueError(f"'{config}' is not a KNIME extension config, and was left as it is.")
    return entries


def _back_up(path: Path) -> Path:
    names = (path.with_name(f"{path.name}.bak{number or ''}") for number in count())
    backup = next(name for name in names if not name.exists())
    write_whole(backup, path.read_bytes())
    return backup
