import json
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=40,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

SHARED_CASES = Path(__file__).parents[2] / "shared" / "cases"


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="also run the tests marked slow")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--slow"):
        for item in items:
            if item.get_closest_marker("slow"):
                item.add_marker(pytest.mark.skip(reason="slow: run with --slow"))


@pytest.fixture(scope="session")
def shared_cases():
    """Reads a file of reference cases that lies beside the checkout, or skips the test."""

    def read(name):
        path = SHARED_CASES / name
        if not path.exists():
            pytest.skip(f"the reference cases in {name} are not distributed with the project")
        return json.loads(path.read_text(encoding="utf-8"))

    return read
