"""forest register"""

from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Annotated

from typer import Option, get_app_dir

from forest_core.cli.terminal import say
from forest_core.notes import warn


def register(
    knime: Annotated[
        Path | None,
        Option(metavar="FOLDER", help="KNIME's folder. Its knime.ini is edited, after a backup."),
    ] = None,
    config: Annotated[
        Path | None, Option(metavar="FILE", help="Where to write config.yml.")
    ] = None,
) -> None:
    """Make the nodes appear in KNIME, running on this Python."""
    from forest_core import registration

    config = (config or Path(get_app_dir("imbalanced-forest")) / "config.yml").resolve()
    if not _fits_knime():
        warn(
            'This Python lacks what KNIME needs. In the project folder, run: pip install ".[knime]"'
        )
    if knime:
        ini, config, backup = registration.register_in(knime, config)
        say(f"Wrote {config}")
        say(f"{ini} has this line" + (f", and {backup} is its backup:" if backup else ":"))
    else:
        registration.write_config(config)
        say(f"Wrote {config}")
        say("Add this line to the end of knime.ini, or run again with --knime FOLDER:")
    say(registration.ini_line(config))
    say(
        "KNIME also needs its extension 'KNIME Python Extension Development (Labs)'. "
        "Then restart it."
    )


def _fits_knime() -> bool:
    try:
        pandas, markdown, *_ = (
            version(name).split(".") for name in ("pandas", "markdown", "py4j", "pytz")
        )
    except PackageNotFoundError:
        return False
    return int(pandas[0]) < 3 and (int(markdown[0]), int(markdown[1])) < (3, 10)
