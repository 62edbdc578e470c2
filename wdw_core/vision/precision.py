"""Chooses the arithmetic for a new workspace by trying each: some CPUs claim bf16 and only emulate it."""

import math
import platform
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, partial

import cv2
import numpy as np

from wdw_core import weights
from wdw_core.vision.blazepose import SIZE, BlazePose
from wdw_core.vision.crops import FloatArray
from wdw_core.vision.machine_cache import cached
from wdw_core.vision.runtime import core

Trial = Callable[[], Sequence[FloatArray]]
"""Runs a network in one precision, always on the same input."""
Clock = Callable[[], float]

# As a share of an output's length. Rounding gives up to 0.3 on this input, and an unrelated output over 1.
_LARGEST_ERROR = 0.5
# Only a clear gain displaces a precision, so that noise in the timing decides nothing between equals.
_CLEAR_GAIN = 1.25
_ROUNDS = 5


@cache
def best_precision() -> str:
    """Returns "mixed", "bf16", "int8" or "f32". The trials are made once on each machine."""

    def choose() -> bytes:
        return chosen_precision(claimed_precisions(), cache(pose_trial)).encode()

    return cached("precision", weights.BLAZEPOSE, choose).decode()


def chosen_precision(
    claimed: Sequence[str], trial_of: Callable[[str], Trial], clock: Clock = time.thread_time
) -> str:
    """The best of the trials. "mixed" is bf16 with SFace in int8, so both must have passed."""
    best = fastest_that_agrees(claimed, trial_of, clock)
    if best == "bf16" and "int8" in claimed and fastest_that_agrees(["int8"], trial_of, clock) == "int8":
        return "mixed"
    return best


def pose_trial(precision: str) -> Trial:
    """BlazePose stands for all the networks: it is the deepest, and every face option uses it."""
    # Soft patches of colour. Sharp noise would drive the network outside the ranges of real photos.
    patches = np.random.default_rng(0).integers(40, 216, (6, 6, 3), np.uint8)
    picture = np.asarray(cv2.resize(patches, (SIZE, SIZE), interpolation=cv2.INTER_CUBIC), np.uint8)
    return partial(BlazePose(precision), picture)


def claimed_precisions() -> list[str]:
    """Those that this CPU should run faster than f32, the likeliest first."""
    has_bf16 = "BF16" in core().get_property("CPU", "OPTIMIZATION_CAPABILITIES")
    return ["bf16"] * has_bf16 + ["int8"] * (platform.machine().lower() in ("x86_64", "amd64"))


def fastest_that_agrees(precisions: Sequence[str], trial_of: Callable[[str], Trial], clock: Clock) -> str:
    """Of `precisions` and then f32, returns the first that agrees with f32 and is not clearly outrun."""
    exact = trial_of("f32")
    expected, trials = exact(), {}
    for precision in precisions:
        with suppress(RuntimeError):  # OpenVINO cannot run it here after all.
            if _agree((trial := trial_of(precision))(), expected):
                trials[precision] = trial
    trials["f32"] = exact
    seconds = dict.fromkeys(trials, math.inf)
    for _ in range(_ROUNDS):  # They take turns, so that a busy moment slows all alike.
        for precision, trial in trials.items():
            began = clock()
            trial()
            seconds[precision] = min(seconds[precision], clock() - began)
    return next(name for name in trials if seconds[name] <= _CLEAR_GAIN * min(seconds.values()))


def _agree(outputs: Sequence[FloatArray], expected: Sequence[FloatArray]) -> bool:
    return all(
        np.linalg.norm(ours - exact) <= _LARGEST_ERROR * np.linalg.norm(exact)
        for ours, exact in zip(outputs, expected, strict=True)
    )
