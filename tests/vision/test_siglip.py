import json
import subprocess
import sys

import numpy as np
import pytest

from support.commands import environment
from wdw_core import weights
from wdw_core.errors import WdwError
from wdw_core.vision.precision import claimed_precisions
from wdw_core.vision.siglip.checkpoint import open_checkpoint
from wdw_core.vision.siglip.regions import GRID, patch_weights
from wdw_core.vision.siglip.texts import text_vectors

TEXTS = ["A man smiles in front of a flag.", "Ein Mann hält eine Rede", "a dog"]
# Cosines of three portraits with these texts, from benchmarks/siglip_reference.py.
BY_TRANSFORMERS = [[0.1245, 0.0362, 0.0153], [0.0811, 0.0469, 0.0111], [0.0915, 0.0391, 0.0001]]
SEE = """
import json, sys
from wdw_core.vision.siglip.images import ImageTower
from wdw_core.weights import DEMO_PHOTOS
tower, photos = ImageTower(*json.loads(sys.argv[1])), ("obama", "obama2", "biden")
print(json.dumps([tower.see(DEMO_PHOTOS[name].fetch().read_bytes(), [])[0].tolist() for name in photos]))
"""


@pytest.mark.parametrize(
    ("precision", "merges", "instructions", "tolerance"),
    [
        ("bf16" if "bf16" in claimed_precisions() else "f32", False, "ALL", 0.004),
        ("int8", False, "AVX2", 0.01),
        ("int8", True, "AVX2", 0.025),
    ],
)
def test_both_towers_agree_with_transformers(precision, merges, instructions, tolerance):
    command = [sys.executable, "-c", SEE, json.dumps([precision, merges])]
    printed = subprocess.check_output(command, env=environment(ONEDNN_MAX_CPU_ISA=instructions))
    cosines = np.array(json.loads(printed)) @ text_vectors(TEXTS).T
    assert cosines == pytest.approx(np.array(BY_TRANSFORMERS), abs=tolerance)


def test_any_text_gives_a_unit_vector():
    assert np.linalg.norm(text_vectors(["", "握手 " * 200, "\udcff"]), axis=1) == pytest.approx(1, abs=1e-5)
    assert text_vectors([]).shape == (0, 768)


def test_each_person_gets_their_own_side_of_the_photo():
    whole, left, right = patch_weights([(150, 100, 250, 200), (550, 100, 650, 200)], 800, 600)
    assert (whole == 1).all()
    assert left.reshape(GRID, GRID)[:, : GRID // 2].sum() > 0.95 * left.sum()
    assert right.reshape(GRID, GRID)[:, ::-1] == pytest.approx(left.reshape(GRID, GRID))
    assert patch_weights([(0, 0, 0, 0)], 9000, 9000).max(axis=1).tolist() == [1, 1]


@pytest.mark.parametrize("content", [b"", b"<html>Not found</html>", b"\2\0\0\0\0\0\0\0{}"])
def test_a_wrong_file_of_the_users_own_is_named(tmp_path, monkeypatch, content):
    (tmp_path / weights.SIGLIP.name).write_bytes(content)
    monkeypatch.setenv("WDW_MODELS", str(tmp_path))
    with pytest.raises(WdwError, match=weights.SIGLIP.name):
        open_checkpoint("text_model")
