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


@pytest.fixture(scope="session")
def shared_cases():
    """Reads a file of reference cases that lies beside the checkout, or skips the test."""

    def read(name):
        path = SHARED_CASES / name
        if not path.exists():
            pytest.skip(f"the reference cases in {name} are not distributed with the project")
        return json.loads(path.read_text(encoding="utf-8"))

    return read
