"""Finds the photo that crashes or hangs native code, which no `except` can catch."""

import faulthandler
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from wdw_core.errors import Reason, UnusableError, WdwError

_DEATHS_TO_BLAME = 2  # One may be the machine's doing.


@contextmanager
def watched(tally: Path) -> Iterator[None]:
    """Counts the attempt in a file that outlives the process, and ends the process if it takes too long."""
    seconds = float(os.environ.get("WDW_PHOTO_SECONDS", 120))
    with tally.open("ab", buffering=0) as marks:
        if marks.tell() >= _DEATHS_TO_BLAME:
            detail = f"twice it crashed a worker, or kept one for more than {seconds:g} seconds"
            raise UnusableError(Reason.CRASHED, detail)
        marks.write(b"|")
    # The alarm prints where the process hangs, and then kills it. A watching thread would cost 3% of a run.
    faulthandler.register(signal.SIGALRM, sys.__stderr__ or 2, chain=True)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    except (UnusableError, WdwError, OSError):
        raise
    except Exception as error:
        raise UnusableError(Reason.CRASHED, f"{type(error).__name__}: {error}") from error
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        tally.unlink(missing_ok=True)
