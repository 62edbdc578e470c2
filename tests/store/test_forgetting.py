import numpy as np
import pyarrow.parquet as pq
import pytest

from support.commands import table
from support.workspaces import Shot, add, column, label, learned, portraits, sight_of
from wdw_core.errors import WdwError
from wdw_core.store import forgetting
from wdw_core.store.correcting import correct
from wdw_core.store.corrections import history
from wdw_core.store.recognizer import Recognizer
from wdw_core.store.requests import Request, changes_for
from wdw_core.store.traces import find_traces

BLAIR, MERKEL = "Tony Blair", "Angela Merkel"
SHOTS = [
    *portraits(1, BLAIR, 5),
    *portraits(1, "Blair", 2),
    *portraits(2, MERKEL, 5),
    Shot("both.jpg", [1, 2], [MERKEL, BLAIR]),
    Shot("uncaptioned.jpg", [1], []),
    Shot("talked-about.jpg", [2, 3], [MERKEL, BLAIR]),
]


def likeness(root, person):
    """The best cosine with the person of any face, or centre of faces, in any file."""
    face = np.mean([sight_of(Shot(str(n), [person], [])).persons[0].face for n in range(30)], axis=0)
    found = []
    for path in root.rglob("*.parquet"):
        for row in pq.read_table(path).to_pylist() if path.is_file() else ():
            found += [row.get("mean"), *(seen["face"] for seen in row.get("persons", ()))]
    for path in root.rglob("*.npz"):
        with np.load(path) as arrays:
            found += arrays["known.means"].tolist()
    found = np.array([vector for vector in found if vector])
    return (found @ face / np.linalg.norm(found, axis=1)).max() / np.linalg.norm(face)


def forget(workspace, name):
    forgetting.bury(workspace, find_traces(workspace, name))
    return label(workspace)


@pytest.fixture
def workspace(tmp_path):
    add(tmp_path, SHOTS, faces="dlib", shift=10)
    workspace = learned(tmp_path, SHOTS)
    correct(workspace, changes_for(workspace, [Request("both.jpg", 0, confirm=True)]), "editor")
    assert likeness(tmp_path, 1) > 0.9
    return forget(workspace, "tony blair")


def test_no_file_keeps_their_face_and_no_row_their_name(workspace):
    assert likeness(workspace.root, 1) < 0.4 < 0.9 < likeness(workspace.root, 2)
    assert {row["name"] for row in table(workspace.root) + table(workspace.root, "pairs")} == {None, MERKEL}
    assert column(workspace, "both.jpg") == [None, MERKEL]
    assert history(workspace) == []


def test_a_bystander_does_not_inherit_the_name_and_get_erased(workspace):
    assert likeness(label(workspace).root, 3) > 0.6


@pytest.mark.parametrize("learns", [True, False])
def test_later_crawls_neither_store_nor_name_them(workspace, learns):
    later = add(workspace.root, [Shot("later.jpg", [2, 1], ["Blair", MERKEL])])
    label(later) if learns else label(later, options=None)

    assert column(later, "later.jpg") == [MERKEL, None]
    assert likeness(later.root, 1) < 0.4


def test_they_cannot_be_recognised_or_named_again(workspace):
    rows = Recognizer(workspace).label("new", sight_of(Shot("new.jpg", [1, 2], [])))
    assert [row["name"] for row in rows] == [None, MERKEL]
    with pytest.raises(WdwError, match="forgotten"):
        correct(workspace, changes_for(workspace, [Request("both.jpg", 1, name=BLAIR)]), "editor")


def test_an_unknown_name_is_refused(workspace):
    with pytest.raises(WdwError, match="Nobody is named"):
        find_traces(workspace, "Theresa May")


def test_a_run_without_learning_finishes_an_interrupted_forgetting(tmp_path):
    workspace = learned(tmp_path, SHOTS)
    forgetting.bury(workspace, find_traces(workspace, BLAIR))
    assert likeness(label(workspace, options=None).root, 1) < 0.4


def test_a_shared_surname_is_not_buried(tmp_path):
    shots = [*SHOTS, *portraits(4, "Cherie Blair", 2), *portraits(5, "Blair", 2)]
    forget(learned(tmp_path, shots), BLAIR)
    assert likeness(tmp_path, 1) < 0.4 < 0.7 < min(likeness(tmp_path, 4), likeness(tmp_path, 5))
