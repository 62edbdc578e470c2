import os
import subprocess
import sys

import pytest

from wdw_core.errors import WdwError
from wdw_core.ingest.watchdog import Watchdog

# The watchdog ends its process, so it gets one of its own.
LONG_BATCH = """
import pathlib, time
from wdw_core.ingest.watchdog import Watchdog

watchdog = Watchdog()
for _ in range(30):
    with watchdog.watching(pathlib.Path("tally")):
        time.sleep(0.1)
watchdog.close()
time.sleep(2.5)
"""


def test_neither_a_long_batch_of_quick_photos_nor_a_rest_after_it_counts_as_a_hang(tmp_path):
    environment = os.environ | {"WDW_PHOTO_SECONDS": "1"}
    ended = subprocess.run([sys.executable, "-c", LONG_BATCH], cwd=tmp_path, env=environment, check=False)
    assert ended.returncode == 0


@pytest.mark.parametrize("seconds", ["0", "-1", "inf", "nan", "2m"])
def test_a_limit_that_is_no_time_is_refused(seconds, monkeypatch):
    monkeypatch.setenv("WDW_PHOTO_SECONDS", seconds)
    with pytest.raises(WdwError, match=f"WDW_PHOTO_SECONDS .* not '{seconds}'"):
        Watchdog()
