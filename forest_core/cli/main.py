"""The commands, and how they end. They import the methods when run, so that help is quick."""

import sys

import typer

from forest_core.cli.demo import demo
from forest_core.cli.impute import impute
from forest_core.cli.map import map_samples
from forest_core.cli.predict import predict
from forest_core.cli.register import register
from forest_core.cli.score import score
from forest_core.cli.terminal import tell
from forest_core.cli.threshold import threshold
from forest_core.cli.train import train
from forest_core.notes import collected_warnings

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
app.info.help = "Random forests for data with a rare class and missing cells."
for command in (demo, train, predict, score, threshold, impute):
    app.command()(command)
app.command("map")(map_samples)
app.command()(register)


def run(arguments: list[str]) -> int:
    """The exit status: 0, 1 for bad input, 2 for bad usage, 130 if interrupted."""
    try:
        with collected_warnings() as messages:
            status = app(arguments or ["--help"], prog_name="forest", standalone_mode=False)
    except (ValueError, OSError, MemoryError) as error:
        tell(f"Error: {str(error) or 'There is not enough memory.'}")
        return 1
    except typer.Abort:
        return 130
    except Exception as error:
        # Typer does not export the base class of its usage errors.
        if not hasattr(error, "format_message"):
            raise
        tell(f"Error: {error.format_message()}")
        return 2
    for message in messages:
        tell(f"Warning: {message}")
    return status or 0


def main() -> None:
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    sys.exit(run(sys.argv[1:]))
