import shutil
import string
from unittest.mock import Mock

import numpy as np
import pyarrow.parquet as pq
import pytest

from support.commands import table, wdw
from support.workspaces import Shot, add, column, label, learned, portraits, seen_in
from wdw_core.corrections.decisions import Decisions
from wdw_core.corrections.forgetting.found import Finding
from wdw_core.corrections.log import history
from wdw_core.errors import WdwError
from wdw_core.ingest.removal import plan_removal, remove
from wdw_core.learning import loop
from wdw_core.store.recognizer import Recognizer
from wdw_core.store.review.apply import correct
from wdw_core.store.review.forget import find_to_forget, publish_without
from wdw_core.store.review.requests import Request, changes_for
from wdw_core.workspace.opening import open_workspace
from wdw_core.workspace.rows import photo_row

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
    face = np.mean([seen_in(Shot(str(n), [person], [])).persons[0].face for n in range(30)], axis=0)
    found = []
    for path in root.rglob("*.parquet"):
        for row in pq.read_table(path).to_pylist() if path.is_file() else ():
            found.append(np.frombuffer(row.get("mean", b""), np.float16).tolist())
            found += [seen["face"] for seen in row.get("persons", ())]
    for path in root.rglob("*.npz"):
        with np.load(path) as arrays:
            found += [mean for name in arrays if name.endswith("means") for mean in arrays[name].tolist()]
    found = np.array([vector for vector in found if vector])
    return (found @ face / np.linalg.norm(found, axis=1)).max() / np.linalg.norm(face)


def forget(workspace, name):
    publish_without(workspace, find_to_forget(workspace, name))
    return label(workspace)


@pytest.fixture(scope="module")
def after_forgetting(tmp_path_factory):
    tmp_path = tmp_path_factory.mktemp("forgotten")
    add(tmp_path, SHOTS, faces="dlib", shift=10)
    workspace = learned(tmp_path, SHOTS)
    correct(workspace, changes_for(workspace, [Request("both.jpg", 0, confirm=True)]), "editor")
    assert likeness(tmp_path, 1) > 0.9
    return forget(workspace, "tony blair")


@pytest.fixture
def workspace(after_forgetting, tmp_path):
    return open_workspace(shutil.copytree(after_forgetting.root, tmp_path, symlinks=True, dirs_exist_ok=True))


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
    rows = Recognizer(workspace).label("new", seen_in(Shot("new.jpg", [1, 2], [])))
    assert [row["name"] for row in rows] == [None, MERKEL]
    with pytest.raises(WdwError, match="forgotten"):
        correct(workspace, changes_for(workspace, [Request("both.jpg", 1, name=BLAIR)]), "editor")


def test_an_unknown_name_is_refused(workspace):
    with pytest.raises(WdwError, match="Nobody is named"):
        find_to_forget(workspace, "Theresa May")


def test_a_run_without_learning_finishes_an_interrupted_forgetting(tmp_path):
    workspace = learned(tmp_path, SHOTS)
    publish_without(workspace, find_to_forget(workspace, BLAIR))
    assert likeness(label(workspace, options=None).root, 1) < 0.4


def test_a_shared_surname_is_not_forgotten(tmp_path):
    shots = [*SHOTS, *portraits(4, "Cherie Blair", 2), *portraits(5, "Blair", 2)]
    forget(learned(tmp_path, shots), BLAIR)
    assert likeness(tmp_path, 1) < 0.4 < 0.7 < min(likeness(tmp_path, 4), likeness(tmp_path, 5))


def say(workspace, file_name, person, **said):
    correct(workspace, changes_for(workspace, [Request(file_name, person, **said)]), "editor")


def test_a_second_person_can_be_forgotten(workspace):
    assert likeness(forget(workspace, MERKEL).root, 2) < 0.4


def test_the_name_goes_at_once_and_the_command_can_be_run_again(tmp_path):
    workspace = learned(tmp_path, SHOTS)
    publish_without(workspace, find_to_forget(workspace, BLAIR))
    assert BLAIR not in {row["name"] for row in table(tmp_path) + table(tmp_path, "pairs")}
    assert Recognizer(workspace).label("new", seen_in(Shot("new.jpg", [1], [])))[0]["name"] is None

    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(loop, "drop_earlier_results", Mock(side_effect=KeyboardInterrupt))
        label(workspace)
    assert likeness(tmp_path, 1) > 0.9
    wdw("forget", BLAIR, "--yes", "--workspace", tmp_path, "--workers", 1)
    assert likeness(tmp_path, 1) < 0.4


@pytest.mark.parametrize("learns", [True, False])
def test_a_relative_who_comes_later_keeps_her_faces_under_the_surname(workspace, learns):
    later = [
        *portraits(4, "Cherie Blair", 3),
        Shot("her.jpg", [4], ["Blair"]),
        Shot("him.jpg", [1], ["Blair"]),
    ]
    add(workspace.root, later)
    label(workspace) if learns else label(workspace, options=None)
    assert column(workspace, "her.jpg") != column(workspace, "him.jpg") == [None]
    assert likeness(workspace.root, 1) < 0.4
    assert not Decisions.read(workspace).tombstones.faces.keys() & {shot.photo_id for shot in later[:-1]}


@pytest.mark.parametrize("said", [{"name": "Gordon Brown"}, {"nobody": True}, {"not_this_person": True}])
def test_a_strangers_corrected_face_stays_under_a_caption_that_names_them(tmp_path, said):
    workspace = learned(tmp_path, [*SHOTS, Shot("stranger.jpg", [7], [BLAIR])])
    say(workspace, "stranger.jpg", 0, name=BLAIR)
    say(workspace, "stranger.jpg", 0, **said)
    forget(workspace, BLAIR)
    assert likeness(tmp_path, 7) > 0.6
    assert column(workspace, "stranger.jpg") == [said.get("name")]
    assert len(history(workspace)) == 1


def test_a_corrected_face_stays_when_a_later_caption_names_them(workspace):
    learned(workspace.root, [Shot("stranger.jpg", [7], [])])
    say(workspace, "stranger.jpg", 0, name="Gordon Brown")
    learned(workspace.root, [Shot("again.jpg", [7], [BLAIR], photo="stranger.jpg")])
    assert column(workspace, "again.jpg") == ["Gordon Brown"]
    assert likeness(workspace.root, 7) > 0.6


def test_a_name_that_was_corrected_to_theirs_does_not_save_the_face(tmp_path):
    workspace = learned(tmp_path, SHOTS)
    say(workspace, "uncaptioned.jpg", 0, name="Gordon Brown")
    say(workspace, "uncaptioned.jpg", 0, name=BLAIR)
    assert likeness(forget(workspace, BLAIR).root, 1) < 0.4


def test_their_face_goes_under_a_garbled_or_a_wrong_name(tmp_path):
    shots = [*portraits(1, "Donald Rumsfeld", 6), *portraits(1, "Donald H.", 3), *portraits(1, "Pentagon", 1)]
    workspace = forget(learned(tmp_path, [*shots, *portraits(2, "Donald Trump", 3)]), "Donald Rumsfeld")
    learned(tmp_path, [Shot("later.jpg", [1], ["Donald H."])])
    assert likeness(tmp_path, 1) < 0.4 < 0.9 < likeness(tmp_path, 2)
    assert Recognizer(workspace).label("new", seen_in(Shot("new.jpg", [1], [])))[0]["name"] is None


def test_later_initials_do_not_store_them_again_but_a_son_or_a_known_namesake_stays(tmp_path):
    workspace = forget(learned(tmp_path, [*SHOTS, *portraits(8, "Tony M. Blair", 2)]), BLAIR)
    later = {1: "Tony C. Blair", 8: "Tony M. Blair", 9: "Tony Blair Jr.", 10: "Toni Blair"}
    learned(tmp_path, [Shot(f"{face}.jpg", [face], [mention]) for face, mention in later.items()])
    assert [column(workspace, f"{face}.jpg")[0] for face in later] == [None, *list(later.values())[1:]]
    assert likeness(tmp_path, 1) < 0.4


def test_one_wrongly_named_photo_does_not_take_a_well_known_person_along(tmp_path):
    workspace = learned(tmp_path, [*portraits(2, MERKEL, 8), Shot("wrong.jpg", [2], [])])
    say(workspace, "wrong.jpg", 0, name="Theresa May")
    forget(workspace, "Theresa May")
    assert sum(row["name"] == MERKEL for row in table(tmp_path)) == 8


def test_one_stock_photo_under_many_names_takes_nobody_else_along(tmp_path):
    names = [
        f"{first} {last}" for first in string.ascii_uppercase[:10] for last in string.ascii_uppercase[:10]
    ]
    stock = [Shot(f"stock-{name}.jpg", [7], [f"Reader{name}son"], picture="stock") for name in names]
    workspace = learned(tmp_path, SHOTS + stock)
    found = find_to_forget(workspace, BLAIR).faces
    assert sum(finding >= Finding.PROBABLY for finding in found.values()) == 9


def test_descriptors_of_another_face_model_and_of_photos_that_have_gone_are_erased(tmp_path):
    gone = [Shot("gone.jpg", [1], []), Shot("gone-captioned.jpg", [2, 1], [MERKEL, BLAIR])]
    unused = Shot("unused.jpg", [1], [])
    add(tmp_path, SHOTS + gone, faces="dlib", shift=10)
    workspace = add(tmp_path, SHOTS)
    workspace.photos.append([photo_row(seen_in(unused)) | {"photo_id": unused.photo_id}])
    assert likeness(forget(label(workspace), BLAIR).root, 1) < 0.4


def test_a_face_that_is_only_said_to_be_theirs_is_asked_about(tmp_path):
    workspace = learned(tmp_path, [*SHOTS, Shot("doubtful.jpg", [7], [BLAIR], ["wave"])])
    person = find_to_forget(workspace, BLAIR)
    assert [face.photo_id for face in person.unsure] == [Shot("doubtful.jpg", [], []).photo_id]

    asked = wdw("forget", BLAIR, "--workspace", tmp_path, "--workers", 1, input="7\nnone\ny\n")
    assert "doubtful.jpg" in asked.stdout
    assert likeness(tmp_path, 1) < 0.4 < 0.6 < likeness(tmp_path, 7)
    assert column(workspace, "doubtful.jpg") == [None]


def test_a_forgotten_face_is_not_stored_again_when_its_file_changes(workspace):
    rated = Shot("rated.jpg", [1], [], picture="uncaptioned.jpg")
    seen = photo_row(seen_in(rated)) | {"photo_id": rated.photo_id}
    assert Decisions.read(workspace).tombstones.without_forgotten(seen)["persons"][0]["face"] is None
    talked_about = Shot("rated-too.jpg", [2, 3], [MERKEL, BLAIR], picture="talked-about.jpg")
    assert likeness(learned(workspace.root, [rated, talked_about]).root, 1) < 0.4
    assert talked_about.photo_id not in Decisions.read(workspace).tombstones.faces


@pytest.mark.parametrize("learns", [True, False])
def test_removed_photos_leave_no_descriptor_or_centre(tmp_path, learns):
    workspace = learned(tmp_path, [*portraits(1, BLAIR, 1), *portraits(2, MERKEL, 3)])
    remove(workspace, plan_removal(workspace, [f"{BLAIR}-1-0.jpg"]))
    label(workspace) if learns else label(workspace, options=None)
    assert likeness(tmp_path, 1) < 0.4 < 0.8 < likeness(tmp_path, 2)


def test_the_last_source_can_be_removed(tmp_path):
    learned(tmp_path, SHOTS)
    assert "15 documents" in wdw("remove", "made up", "--workspace", tmp_path, "--workers", 1).stdout
    assert table(tmp_path) == []


def test_a_couple_who_are_never_apart_are_both_asked_about(tmp_path):
    workspace = learned(tmp_path, [Shot(f"{n}.jpg", [1, 2], [BLAIR, "Cherie Booth"]) for n in range(3)])
    assert len(find_to_forget(workspace, BLAIR).unsure) == 6
    say(workspace, "0.jpg", 0, name=BLAIR)
    assert find_to_forget(label(workspace), BLAIR).unsure == []


@pytest.mark.parametrize(
    ("name", "other"), [("George W. Bush", "President Bush"), ("Luiz Inacio Lula da Silva", "Lula")]
)
@pytest.mark.parametrize("is_other_forgotten", [False, True])
def test_another_name_on_their_face_goes_too_and_to_no_bystander(tmp_path, name, other, is_other_forgotten):
    shots = [*portraits(1, name, 3), *portraits(1, other, 7), Shot("beside.jpg", [1, 7], [other])]
    workspace = forget(learned(tmp_path, shots), other if is_other_forgotten else name)
    assert likeness(tmp_path, 1) < 0.4 < 0.6 < likeness(tmp_path, 7)
    assert column(workspace, "beside.jpg") == [None, None]


def test_forgetting_again_finds_a_garbled_name_that_was_left(workspace):
    assert find_to_forget(workspace, BLAIR) is None
    learned(workspace.root, portraits(1, "Tony B.", 3))
    assert likeness(forget(workspace, BLAIR).root, 1) < 0.4
