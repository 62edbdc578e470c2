import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.shards import spread, steps
from wdw_core.pool import ThisProcess
from wdw_core.pool.map_reduce import MapReduce, Report, derived, numbered
from wdw_core.pool.records import RecordFile
from wdw_core.pool.shuffle import Deal


@settings(max_examples=20)
@given(
    st.lists(st.lists(st.integers(0, 999), max_size=9), min_size=1, max_size=20),
    st.sampled_from([1, 2, 7, 300]),
)
def test_a_receiver_gets_its_rows_in_the_order_of_the_senders(parts, count):
    def deal(part):
        return Deal(rows := np.array(part, int), rows % count, count), Report(len(part))

    received, sizes = steps().map(deal, spread(parts))
    assert sizes == [len(part) for part in parts]
    assert [rows.tolist() for rows in received] == [
        [row for part in parts for row in part if row % count == receiver] for receiver in range(count)
    ]


def test_values_pass_through_maps_and_reduces():
    work = steps()
    squares = work.map(lambda number, size: np.full(size, number**2), numbered(4), work.share(500_000))
    total = work.reduce(lambda parts: sum(part[-1] for part in parts), derived(np.negative, squares))
    assert work.map(lambda part, total: Report(part[0] + total), squares, total) == [-14, -13, -10, -5]


def test_files_go_when_nothing_refers_to_them(tmp_path):
    doubled = derived(lambda number: 2 * number, MapReduce(ThisProcess(), tmp_path).map(abs, numbered(3)))
    assert list(doubled) == [0, 2, 4]
    del doubled
    assert not list(tmp_path.iterdir())


def test_a_file_that_somebody_else_wrote_is_not_unpickled(tmp_path):
    RecordFile(tmp_path / "file", b"theirs").write([1])
    with pytest.raises(OSError, match="changed during the run"):
        RecordFile(tmp_path / "file", b"ours").mapped()
