"""Lets a worker reuse the memory of one photo for the next.

Workers are set to hand large arrays straight back to the system, as shards would fragment their memory
otherwise. Getting fresh pages for each large photo then takes an eighth of its time.
"""

import ctypes
import os
import platform

from wdw_core.ingest.stages import Stage

# glibc's variables, each with its number for `mallopt` and its value in bytes for photos.
_FOR_PHOTOS = {"MALLOC_TRIM_THRESHOLD_": (-1, 64 << 20), "MALLOC_MMAP_THRESHOLD_": (-3, 32 << 20)}
_USUAL = 128 << 10


def run_reusing_memory(stage: Stage, batch: range) -> None:
    # With neither variable set, glibc adapts by itself.
    if platform.libc_ver()[0] != "glibc" or not os.environ.keys() & _FOR_PHOTOS:
        stage.run(batch)
        return
    libc = ctypes.CDLL(None)
    for number, size in _FOR_PHOTOS.values():
        libc.mallopt(number, size)
    try:
        stage.run(batch)
    finally:
        for name, (number, _) in _FOR_PHOTOS.items():
            before = os.environ.get(name, "")
            libc.mallopt(number, int(before) if before.isdecimal() else _USUAL)
        libc.malloc_trim(0)
