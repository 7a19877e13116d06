"""Check that the installed package, not the checkout, holds the whole extension."""

import sys
from importlib.util import find_spec
from pathlib import Path

import yaml

(entry,) = yaml.safe_load(Path(sys.argv[1]).read_text()).values()
installed, checkout = Path(entry["src"]), Path(__file__).parent.parent
assert installed.is_relative_to(Path(sys.prefix).resolve()), installed
assert find_spec("nodes") is None, "a top-level package `nodes` is installed"
for pattern in ("knime.yml", "extension.py", "nodes/**/*.py", "icons/*.png"):
    for path in checkout.glob(pattern):
        assert (installed / path.relative_to(checkout)).is_file(), path
