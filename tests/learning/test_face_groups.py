import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.commands import table
from support.shards import FACE_SIZE, face_of, spread, steps
from support.workspaces import Shot, add, column, label, learned, portraits
from wdw_core.model import neighbours
from wdw_core.model.arrays import unit
from wdw_core.model.face_groups import NO_GROUP, UnnamedFaces, group_faces
from wdw_core.store.review.apply import correct
from wdw_core.store.review.forget import find_to_forget, publish_without
from wdw_core.store.review.requests import Request, changes_for, undoing
from wdw_core.workspace.tables import is_among

SHOTS = [Shot(f"{number}.jpg", [5, 6 if number < 2 else 100 + number], []) for number in range(4)]


def groups_of(people, order=None, parts=1):
    """Each face's group, when the faces come in this order, cut into so many shards."""
    rows = np.arange(len(people))
    vectors = np.array([face_of(person, shot) for shot, person in enumerate(people)]).reshape(-1, FACE_SIZE)
    faces = UnnamedFaces(rows, vectors, rows)
    pieces = np.array_split(rows if order is None else np.array(order, int), parts)
    _, groups = group_faces(steps(), spread([faces.take(piece) for piece in pieces]), FACE_SIZE**-0.5)
    return np.concatenate(list(groups))[np.argsort(np.concatenate(pieces))].tolist()


def expected(people):
    return [people.index(person) if people.count(person) > 1 else NO_GROUP for person in people]


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(st.integers(0, 12), max_size=40), st.integers(1, 4), st.data())
def test_groups_are_the_recurring_people_in_any_order(people, parts, data):
    order = data.draw(st.permutations(range(len(people))))
    assert groups_of(people, order, parts) == expected(people)


def test_the_approximate_index_finds_them_too(monkeypatch):
    monkeypatch.setattr(neighbours, "_MOST_EXACT", 1000)
    people = [*range(1000, 8000), *[*range(50)] * 10]
    assert np.mean(np.equal(groups_of(people), expected(people))[7000:]) > 0.97


def test_people_of_one_look_are_seldom_grouped():
    """100 people share a look, some more and some less. Person 500 has five photos."""
    chance = np.random.default_rng(0)
    people = unit(chance.normal(size=(1000, FACE_SIZE)))
    people[:100] = unit(people[:100] + np.linspace(0.5, 1.1, 100)[:, None] * people[-1])
    who = np.r_[:999, [500] * 4]
    vectors, rows = (
        unit(people[who] + 0.55 * unit(chance.normal(size=(len(who), FACE_SIZE)))),
        np.arange(len(who)),
    )
    groups = group_faces(steps(), spread([UnnamedFaces(rows, vectors, rows)]), FACE_SIZE**-0.5)[0].load()
    assert groups.size[groups.key == 500] == [5]
    assert groups.size[groups.key != 500].sum() < 20


@pytest.fixture
def workspace(tmp_path):
    return learned(tmp_path, [*SHOTS, *portraits(1, "Ada King", 3)])


def groups(workspace, *file_names):
    return [group for name in file_names for group in column(workspace, name, "face_group")]


def test_only_unnamed_faces_that_recur_have_a_group(workspace):
    a, b = groups(workspace, "0.jpg")
    assert None not in (a, b) and a != b
    assert groups(workspace, "1.jpg", "2.jpg") == [a, b, a, None]
    assert not any(row["name"] and row["face_group"] for row in table(workspace.root))
    assert workspace.result.summary.face_groups == 2
    assert groups(label(workspace), "0.jpg") == [a, b]


def test_copies_of_one_picture_are_no_recurrence(tmp_path):
    workspace = learned(tmp_path, [Shot("a.jpg", [5], []), Shot("b.jpg", [5], [], picture="a.jpg")])
    assert groups(workspace, "a.jpg", "b.jpg") == [None, None]


@pytest.mark.parametrize("poor", [{"sharpness": -2.5}, {"score": 0.6}])
def test_poor_faces_form_no_group(workspace, poor):
    def changed(photo):
        return photo | {"persons": [face | poor for face in photo["persons"]]}

    workspace.photos.rewrite(is_among("photo_id", [shot.photo_id for shot in SHOTS[1:]]), changed)
    assert label(workspace).result.summary.face_groups == 0


def test_a_new_face_joins_its_group_without_learning(workspace):
    label(add(workspace.root, [Shot("later.jpg", [5, 200], [])]), None)
    assert groups(workspace, "later.jpg") == [groups(workspace, "0.jpg")[0], None]


def test_a_named_face_leaves_its_group_until_the_name_is_undone(workspace):
    before = groups(workspace, "0.jpg")
    correct(workspace, changes_for(workspace, [Request("0.jpg", 0, "Ben Stone")]), "editor")
    assert groups(workspace, "0.jpg") == [None, before[1]]
    correct(workspace, undoing(workspace, "last"), "editor")
    assert groups(workspace, "0.jpg") == before


def test_a_forgotten_persons_group_goes(workspace):
    correct(workspace, changes_for(workspace, [Request("0.jpg", 0, "Ben Stone")]), "editor")
    publish_without(workspace, find_to_forget(workspace, "Ben Stone"))
    for _ in range(2):
        assert [groups(workspace, shot.file_name)[0] for shot in SHOTS] == [None] * 4
        label(workspace)
    with np.load(workspace.result.model_folder / "face-groups.npz") as stored:
        assert len(stored["means"]) == 1
