import numpy as np
import pytest

from wdw_core import weights
from wdw_core.vision import blazepose, precision
from wdw_core.vision.precision import best_precision, chosen_precision, fastest_that_agrees, pose_trial

EXACT = np.arange(1.0, 9.0)


def chosen(seconds, outputs=None, pauses=()):
    """The choice on a made-up CPU, on which the first trials are also held up by `pauses`."""
    spent, pauses = [], iter(pauses)

    def trial_of(name):
        def trial():
            spent.append(seconds[name] + next(pauses, 0))
            return [(outputs or {}).get(name, EXACT)]

        return trial

    return chosen_precision(["bf16", "int8"], trial_of, lambda: sum(spent))


@pytest.mark.parametrize(
    ("bf16", "int8", "f32", "best"),
    [
        (7, 10, 15, "mixed"),
        (11, 10, 15, "mixed"),
        (7, 20, 15, "bf16"),
        (20, 10, 15, "int8"),
        (40, 30, 15, "f32"),
    ],
)
def test_a_clearly_slower_precision_is_passed_over(bf16, int8, f32, best):
    assert chosen({"bf16": bf16, "int8": int8, "f32": f32}) == best


def test_a_busy_moment_does_not_change_the_choice():
    assert chosen({"bf16": 10, "int8": 10, "f32": 15}, pauses=[0, 0, 0] + [90, 0, 0] * 4) == "mixed"


@pytest.mark.parametrize("wrong", [EXACT[::-1], EXACT * 0, EXACT * np.nan])
def test_a_wrong_precision_is_passed_over_however_fast(wrong):
    seconds = {"bf16": 1, "int8": 10, "f32": 15}
    assert chosen(seconds, {"bf16": wrong, "int8": EXACT * 1.01}) == "int8"
    assert chosen(seconds, {"int8": wrong}) == "bf16"
    assert chosen(seconds, {"bf16": wrong, "int8": wrong}) == "f32"


def test_a_real_network_passes_unless_it_is_broken_or_cannot_run(monkeypatch, tmp_path):
    def trial_of(name):
        with monkeypatch.context() as patch:
            if name == "clipped":
                patch.setenv("WDW_MODELS", str(weights.BLAZEPOSE.fetch().parent))
                patch.setenv("WDW_CACHE", str(tmp_path))
                patch.setattr(blazepose, "_REACH", [1] * 10)
            return pose_trial("int8" if name == "clipped" else name)

    assert fastest_that_agrees(["unknown", "clipped", "int8"], trial_of, lambda: 0) == "int8"


def test_the_choice_is_made_once_on_a_machine(monkeypatch):
    first = best_precision()
    monkeypatch.delattr(precision, "fastest_that_agrees")
    assert best_precision.__wrapped__() == first
