"""Finds the photo that crashes or hangs native code, which no `except` can catch."""

import faulthandler
import math
import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from wdw_core.errors import Reason, UnusableError, WdwError

_DEATHS_TO_BLAME = 2  # One may be the machine's doing.
# The timer is a thread, and starting one for every photo would cost 3% of a run.
_SECONDS_BETWEEN_STARTS = 1


def _seconds_for_a_photo() -> float:
    given = os.environ.get("WDW_PHOTO_SECONDS", "120")
    with suppress(ValueError):
        if 0 < float(given) < threading.TIMEOUT_MAX:
            return float(given)
    raise WdwError(f"WDW_PHOTO_SECONDS must be a number of seconds above 0, not {given!r}.")


class Watchdog:
    """Watches one batch. A process has only one such timer, so workers need a single thread."""

    def __init__(self) -> None:
        self._seconds = _seconds_for_a_photo()
        self._started = -math.inf

    @contextmanager
    def watching(self, tally: Path) -> Iterator[None]:
        """Counts the attempt in a file that outlives the process, and ends a process that takes too long."""
        with tally.open("ab", buffering=0) as marks:
            if marks.tell() >= _DEATHS_TO_BLAME:
                detail = f"twice it crashed a worker, or kept one for more than {self._seconds:g} seconds"
                raise UnusableError(Reason.CRASHED, detail)
            marks.write(b"|")
        if time.monotonic() - self._started > _SECONDS_BETWEEN_STARTS:
            self._started, seconds = time.monotonic(), self._seconds + _SECONDS_BETWEEN_STARTS
            faulthandler.dump_traceback_later(seconds, exit=True, file=sys.__stderr__ or 2)
        try:
            yield
        except (UnusableError, WdwError, OSError):
            raise
        except Exception as error:
            raise UnusableError(Reason.CRASHED, f"{type(error).__name__}: {error}") from error
        finally:
            tally.unlink(missing_ok=True)

    def close(self) -> None:
        faulthandler.cancel_dump_traceback_later()
