import shutil
import signal

import pytest
from hypothesis import settings

from support.commands import SHARED, wdw

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")
# A shell's background jobs ignore Ctrl-C, and so would every command that the tests start.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_modifyitems(items):
    """The flows go first. They are the longest, and the other tests can run while they wait for servers."""
    items.sort(key=lambda item: item.path.parent.name != "flows")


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


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The folder of a real `wdw demo`, and what it printed. Tests copy the workspace before changing it."""
    folder = tmp_path_factory.mktemp("demo")
    return folder, wdw("demo", "--output", folder)


@pytest.fixture
def demo_workspace(demo, tmp_path):
    return shutil.copytree(demo[0] / "workspace", tmp_path / "workspace", symlinks=True)
