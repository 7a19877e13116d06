"""Write the .knwf files: python -m tools.workflows"""

import argparse
from pathlib import Path

from tools.workflows import actives, batch, gaps, other_model, sources
from tools.workflows.archive import to_knwf


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.workflows", description=__doc__)
    parser.add_argument("--output", type=Path, default=sources.FOLDER.parent, metavar="FOLDER")
    parser.add_argument(
        "--refresh-data",
        action="store_true",
        help="first remake the molecules and the example model in workflows/data",
    )
    options = parser.parse_args()
    if options.refresh_data:
        sources.refresh()
    options.output.mkdir(parents=True, exist_ok=True)
    for module in (actives, gaps, other_model, batch):
        workflow = module.build()
        path = options.output / f"{workflow.name}.knwf"
        path.write_bytes(to_knwf(workflow))
        print(path)


if __name__ == "__main__":
    main()
