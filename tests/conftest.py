from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("the benchmark data in ../shared is absent")
    return SHARED


@pytest.fixture(scope="session")
def sface_files(shared):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WDW_MODELS", str(shared / "models"))
        yield shared / "models"
