"""A Dask preload script: makes workers fail as the FAULT variables say."""

import ctypes
import os
import pkgutil
import time
from contextlib import suppress
from pathlib import Path


def dask_setup(worker):
    if stall := os.environ.get("FAULT_STALL_IN"):
        _before(stall, _stall)
    if "FAULT_FILL" in os.environ:
        _before("wdw_core.vision.look:Vision.look", _fill_disk)
    if "FAULT_METADATA" in os.environ:
        _before("wdw_core.sources.embedded:read_embedded", _hang_if_the_file_says)
    if "FAULT_PHOTOS" in os.environ:
        _before("wdw_core.vision.look:Vision.look", _fail_as_the_photo_says)
        _before("wdw_core.model.global_model:GlobalModel.scores", lambda *arguments: _die_once("in EM"))


def _before(target, fault):
    module, _, path = target.partition(":")
    owner_path, _, name = path.rpartition(".")
    owner = pkgutil.resolve_name(f"{module}:{owner_path}")
    original = getattr(owner, name)

    def faulty(*arguments):
        fault(*arguments)
        return original(*arguments)

    faulty.__name__ = name
    setattr(owner, name, faulty)


def _stall(*arguments):
    Path(os.environ["FAULT_MARKS"], "stalled").touch()
    time.sleep(300)


def _fill_disk(*arguments):
    with suppress(OSError), Path(os.environ["FAULT_FILL"]).open("ab", buffering=0) as filler:
        while True:
            filler.write(bytes(4096))


def _fail_as_the_photo_says(vision, photo):
    data = photo.data
    if data.endswith(b"crash"):
        ctypes.string_at(0)
    if data.endswith(b"hang"):
        ctypes.PyDLL(None).sleep(300)  # Holds the GIL, as stuck native code may.
    if data.endswith(b"once"):
        _die_once("in vision")


def _hang_if_the_file_says(data, *arguments):
    if data.endswith(b"hang"):
        time.sleep(3000)


def _die_once(where):
    mark = Path(os.environ["FAULT_MARKS"], where)
    if not mark.exists():
        mark.touch()
        os._exit(1)
