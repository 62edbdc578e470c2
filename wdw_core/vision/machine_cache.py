"""Caches what suits only one kind of CPU: compiled networks, and the choice of precision."""

import os
import platform
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

from wdw_core.derived import derived
from wdw_core.keys import key_of, key_of_bytes
from wdw_core.vision.runtime import core, ov
from wdw_core.weights import PublishedFile


def cached(name: str, file: PublishedFile, make: Callable[[], bytes]) -> bytes:
    """Returns what `make` gives for this model file, from the cache if it is there."""
    origin = file.checksum(), _cpu_key(), _code_key(), ov.get_version()
    return derived(f"{name}-{_cpu_key()[:8]}", origin, make)


@cache
def _cpu_key() -> str:
    """Tells kinds of CPU apart, as several machines may share the cache. Virtual ones hide their model."""
    features = ""
    with suppress(OSError), Path("/proc/cpuinfo").open() as lines:
        features = next((line for line in lines if re.match("flags|Features", line)), "")
    limits = [os.environ.get(f"{library}_MAX_CPU_ISA") for library in ("ONEDNN", "DNNL")]
    return key_of(platform.machine(), core().get_property("CPU", "FULL_DEVICE_NAME"), features, limits)


@cache
def _code_key() -> str:
    """Of the modules that handle a model, as a change to any of them may change a network."""
    sources = (module.read_bytes() for module in sorted(Path(__file__).parent.glob("*.py")))
    return key_of_bytes(b"".join(source for source in sources if b"ov.Model" in source))
