"""Calls a function in a new Python process.

Prefect and Dask change the environment, logging, signals and the garbage collector, need the event loop, and
import the main script again in each worker. A process of their own keeps all that from the caller.
"""

import codecs
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe
from typing import ParamSpec, TextIO, TypeVar

from wdw_core.errors import WdwError

P = ParamSpec("P")
R = TypeVar("R")


def call_in_child(function: Callable[P, R], /, *arguments: P.args, **keywords: P.kwargs) -> R:
    """Returns or raises what the function does. If the caller is interrupted or killed, the child stops."""
    ours, theirs = Pipe()
    # A notebook's `sys.stderr` is no file that a child could write to.
    is_relayed = sys.stderr is not sys.__stderr__
    with ours, theirs:
        process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve({theirs.fileno()})"],
            pass_fds=[theirs.fileno()],
            stdin=subprocess.DEVNULL,
            stderr=subprocess.PIPE if is_relayed else None,
            start_new_session=True,  # Else Ctrl-C would interrupt it twice.
        )
        theirs.close()
        relay = threading.Thread(target=_relay, args=[process, sys.stderr], daemon=True)
        relay.start()
        try:
            ours.send((function, arguments, keywords))
            value, error = ours.recv()
        except (EOFError, ConnectionError):
            value, error = None, WdwError(f"The job's process ended with status {process.wait()}.")
        finally:
            ours.close()
            process.wait()
            relay.join(timeout=5)
    if error:
        raise error
    return value


def _relay(process: "subprocess.Popen[bytes]", target: TextIO) -> None:
    if process.stderr:
        with process.stderr as pipe:
            chunks = iter(lambda: os.read(pipe.fileno(), 1 << 16), b"")
            for text in codecs.iterdecode(chunks, "utf-8", "replace"):
                print(text, end="", file=target, flush=True)


def serve(descriptor: int) -> None:
    """The child's main function. An unexpected error ends it with a traceback."""
    caller = Connection(descriptor)
    function, arguments, keywords = caller.recv()

    def interrupt_when_caller_leaves() -> None:
        caller.poll(None)
        os.kill(os.getpid(), signal.SIGINT)

    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt_when_caller_leaves, daemon=True).start()
    outcome: tuple[object, Exception | None]
    with suppress(KeyboardInterrupt, ConnectionError):
        try:
            outcome = function(*arguments, **keywords), None
        except (WdwError, OSError) as error:
            outcome = None, error
        finally:
            signal.signal(signal.SIGINT, signal.SIG_IGN)
        caller.send(outcome)
