from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from wdw_core import weights
from wdw_core.vision import machine_cache
from wdw_core.vision.machine_cache import cached
from wdw_core.vision.networks import Network, for_images
from wdw_core.vision.runtime import ops, ov

FILE = replace(weights.YUNET, name="weights.bin")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / FILE.name).write_bytes(b"weights")
    monkeypatch.setenv("WDW_MODELS", str(tmp_path))
    monkeypatch.setenv("WDW_CACHE", str(tmp_path / "cache"))
    return tmp_path


def fetched(made):
    return cached("thing", FILE, lambda: made)


@pytest.mark.parametrize("damage", [lambda _: b"", lambda data: data[:-1], lambda data: data[:-1] + b"?"])
def test_a_damaged_file_is_made_again(folder, damage):
    assert (fetched(b"first"), fetched(b"second")) == (b"first", b"first")
    [stored] = (folder / "cache" / "derived").iterdir()
    stored.write_bytes(damage(stored.read_bytes()))
    assert (fetched(b"third"), fetched(b"fourth")) == (b"third", b"third")


def test_other_weights_code_or_openvino_replace_the_file(folder, monkeypatch):
    fetched(b"first")
    (folder / FILE.name).write_bytes(b"trained")
    assert fetched(b"for other weights") == b"for other weights"
    monkeypatch.setattr(machine_cache, "_code_key", lambda: "edited")
    assert fetched(b"by other code") == b"by other code"
    monkeypatch.setattr(ov, "get_version", lambda: "newer")
    assert fetched(b"by a newer one") == b"by a newer one"
    assert len([*folder.glob("cache/derived/*")]) == 1


def test_two_kinds_of_cpu_share_a_cache(monkeypatch):
    monkeypatch.setattr(machine_cache, "_cpu_key", machine_cache._cpu_key.__wrapped__)
    for again in (b"", b" again"):
        for limit in ("AVX2", "SSE41"):
            monkeypatch.setenv("ONEDNN_MAX_CPU_ISA", limit)
            assert fetched(limit.encode() + again) == limit.encode()


def test_a_cache_that_cannot_be_written_is_done_without(folder):
    (folder / "cache").touch()  # Permissions would not stop root.
    assert (fetched(b"first"), fetched(b"second")) == (b"first", b"second")


def test_writers_at_once_leave_one_whole_file(folder):
    made = [bytes([number]) * 100_000 for number in range(8)]
    with ThreadPoolExecutor(len(made)) as pool:
        assert set(pool.map(fetched, made)) <= set(made)
    assert fetched(b"later") in made
    assert len([*folder.glob("cache/derived/*")]) == 1


def test_a_network_answers_the_same_from_the_cache_and_after_any_other_inputs():
    random = np.random.default_rng(0)

    def build():
        image = ops.parameter([1, 3, -1, -1], np.float32)
        filters = random.normal(size=(16, 3, 3, 3)).astype(np.float32)
        flow = ops.convolution(image, filters, [1, 1], [1, 1], [1, 1], [1, 1])
        return for_images(ov.Model([flow], [image]), "NCHW")

    images = [random.integers(0, 256, (side, 32, 3), np.uint8) for side in (32, 64)]
    first, second = (Network("layer", FILE, "f32", build) for _ in range(2))
    expected = [first(image)[0] for image in images]
    for _ in range(20):
        assert all(map(np.array_equal, [second(image)[0] for image in images], expected))
    assert len(second._copies) == 2
