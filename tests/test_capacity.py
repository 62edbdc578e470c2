import pytest
from hypothesis import given
from hypothesis import strategies as st

from wdw_core import capacity
from wdw_core.errors import WdwError


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        ("0::/", {"memory.max": "7000"}),
        ("0::/slice/unit", {"slice/unit/memory.max": "max", "slice/memory.max": "7000"}),
        ("0::/unit", {"unit/memory.max": "9000", "unit/memory.high": "7000", "other/memory.max": "5"}),
        ("3:cpu:/\n2:memory:/docker/1", {"memory/memory.limit_in_bytes": "7000"}),
    ],
    ids=["container", "parent group", "systemd unit", "version 1"],
)
def test_the_tightest_cgroup_limit_counts(tmp_path, membership, files):
    texts = {"proc/self/cgroup": membership} | {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in texts.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert capacity.memory_limit(tmp_path) == 7000


@given(st.integers(1_250_000_000, 10**13))
def test_each_worker_gets_more_memory_than_its_networks_take(memory):
    assert memory / capacity.most_workers(memory) > 850e6


def test_recognition_takes_one_thread_where_memory_is_short(monkeypatch):
    monkeypatch.setattr(capacity, "memory_limit", lambda: 400_000_000)
    assert capacity.default_threads() == 1


def test_actions_leave_room_for_fewer_workers():
    assert 1 < capacity.most_workers(8 * 10**9, actions=True) < capacity.most_workers(8 * 10**9)
    with pytest.raises(WdwError, match="with --actions needs"):
        capacity.most_workers(1_500_000_000, actions=True)
