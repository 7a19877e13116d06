import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.hosts import knime_host, standin

ROOT = Path(__file__).parent.parent
REAL_BACKEND = bool(os.environ.get("KNIME_PYTHON_SRC"))

settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=40,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_terminal_summary(terminalreporter):
    host = "KNIME's Python backend, with Java simulated" if REAL_BACKEND else "the stand-in host"
    terminalreporter.write_line(f"Node tests ran on: {host}")


@pytest.fixture(scope="session")
def extension():
    """FOREST_EXTENSION names another copy of the extension, such as an installed one."""
    host = knime_host if REAL_BACKEND else standin
    loaded = host.Extension(os.environ.get("FOREST_EXTENSION", ROOT), fresh=False)
    yield loaded
    loaded.close()
