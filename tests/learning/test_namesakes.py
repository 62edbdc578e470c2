"""People, not spellings: namesakes are told apart, and everything goes by their ids."""

from dataclasses import replace

import pytest

import wdw
from support.commands import table
from support.results import invoke
from support.workspaces import DEFAULT, Shot, add, column, label, learned, portraits, prepared, seen_in
from wdw_core.errors import WdwError
from wdw_core.store.review.forget import find_to_forget, publish_without

SMITH, MERKEL = "Michael Smith", "Angela Merkel"
RUNNER, SINGER = portraits(1, SMITH, 6), portraits(2, SMITH, 4)
OTHERS = portraits(3, MERKEL, 4)


def ids(workspace, shots):
    return {name_id for shot in shots for name_id in column(workspace, shot.file_name, "name_id")}


def tagged(workspace, shots):
    [name_id] = ids(workspace, shots)
    return f"{SMITH} #{name_id[:8]}"


@pytest.fixture
def workspace(tmp_path):
    return prepared(tmp_path, RUNNER + SINGER + OTHERS)


def test_two_faces_with_support_are_two_people_of_one_name(workspace):
    assert len(ids(workspace, RUNNER)) == len(ids(workspace, SINGER)) == 1
    assert ids(workspace, RUNNER) != ids(workspace, SINGER)
    assert {row["name"] for row in table(workspace.root)} == {SMITH, MERKEL}


def test_two_stray_faces_or_somebody_elses_make_no_namesake(tmp_path):
    shots = (
        portraits(1, SMITH, 12) + portraits(2, SMITH, 2) + portraits(3, SMITH, 3) + portraits(3, MERKEL, 9)
    )
    rows = table(learned(tmp_path, shots).root)
    assert len({row["name_id"] for row in rows if row["name"] == SMITH}) == 1


def test_an_id_stays_with_its_face_when_a_namesake_comes_and_overtakes(tmp_path):
    workspace = learned(tmp_path, SINGER)
    singer = ids(workspace, SINGER)
    label(add(tmp_path, RUNNER))
    runner = ids(workspace, RUNNER)
    assert ids(workspace, SINGER) == singer != runner
    label(add(tmp_path, portraits(2, SMITH, 12)))
    assert (ids(workspace, SINGER), ids(workspace, RUNNER)) == (singer, runner)


def test_ids_stay_with_their_photos_through_a_change_of_face_model(workspace):
    before = ids(workspace, RUNNER), ids(workspace, SINGER)
    shots = RUNNER + portraits(2, SMITH, 12) + OTHERS
    label(add(workspace.root, [replace(shot, faces=[shot.faces[0] + 10]) for shot in shots], faces="dlib"))
    assert (ids(workspace, RUNNER), ids(workspace, SINGER)) == before


def test_the_papers_method_recognises_the_right_namesake(tmp_path):
    runner, singer = portraits(1, SMITH, 14), portraits(2, SMITH, 12)
    workspace = label(add(tmp_path, runner + singer + OTHERS), replace(DEFAULT, method="paper"))
    rows = wdw.open(tmp_path).recognizer.label("0" * 32, seen_in(Shot("new.jpg", [1, 2], [])))
    assert [{row["name_id"]} for row in rows] == [ids(workspace, runner), ids(workspace, singer)]


@pytest.mark.parametrize("options", [{}, {"options": None}], ids=["learning", "no-learn"])
def test_new_photos_go_to_the_right_namesake_with_or_without_a_caption(workspace, options):
    new = [Shot("captioned.jpg", [2], [SMITH]), Shot("bare.jpg", [2], [])]
    label(add(workspace.root, new), **options)
    assert ids(workspace, new) == ids(workspace, SINGER)


def test_counts_and_searches_tell_them_apart(workspace):
    opened, runner, singer = wdw.open(workspace.root), tagged(workspace, RUNNER), tagged(workspace, SINGER)
    assert opened.count("name").select([0, 1]).to_pydict() == {
        "name": [runner, MERKEL, singer],
        "publications": [6, 4, 4],
    }
    assert len(opened.search("smith")) == 10
    [name_id] = ids(workspace, SINGER)
    for found in (opened.search(singer), opened.search(name=name_id), opened.search(name_id=name_id)):
        assert set(found["file_name"].to_pylist()) == {shot.file_name for shot in SINGER}
    assert f"Name: {runner}, {singer}" in invoke(workspace, "search", "michael smith").stderr


def test_a_shared_name_is_asked_about_and_its_id_is_obeyed(workspace):
    opened, singer, photo = wdw.open(workspace.root), tagged(workspace, SINGER), OTHERS[0]
    for change in (
        lambda: opened.correct(photo.file_name, 0, name=SMITH),
        lambda: opened.merge(SMITH, MERKEL),
        lambda: opened.merge(MERKEL, "smith"),
        lambda: opened.forget(SMITH, dry_run=True),
    ):
        with pytest.raises(WdwError, match=rf"may be .* or {singer} \(faces: 4, as in {SMITH}-2-"):
            change()
    with pytest.raises(WdwError, match="Nobody here is"):
        opened.correct(photo.file_name, 0, name=f"{SMITH} #0123abcd")
    assert not opened.history()

    opened.correct(RUNNER[0].file_name, 0, name=singer)
    opened.correct(SINGER[0].file_name, 0, confirm=True)
    for _ in range(2):
        assert ids(workspace, RUNNER[:1]) == ids(workspace, SINGER) != ids(workspace, RUNNER[1:2])
        label(workspace)


def test_a_name_that_was_confirmed_before_the_split_follows_its_face(tmp_path):
    workspace = learned(tmp_path, RUNNER + SINGER[:1])
    wdw.open(tmp_path).correct(SINGER[0].file_name, 0, name=SMITH)
    assert len(ids(label(workspace), RUNNER + SINGER[:1])) == 1
    label(add(tmp_path, SINGER))
    assert len(ids(workspace, SINGER)) == 1
    assert ids(workspace, SINGER) != ids(workspace, RUNNER)


def test_a_merge_or_a_new_spelling_reaches_one_namesake_only(workspace):
    opened, before = wdw.open(workspace.root), ids(workspace, SINGER)
    opened.merge(tagged(workspace, SINGER), "Mick Smith")
    for _ in range(2):
        assert column(workspace, SINGER[0].file_name) == ["Mick Smith"]
        assert (column(workspace, RUNNER[0].file_name), ids(workspace, SINGER)) == ([SMITH], before)
        label(workspace)
    opened.undo()
    opened.merge(tagged(workspace, SINGER), SMITH)
    assert len(ids(label(workspace), RUNNER + SINGER)) == 1


def test_forgetting_one_namesake_spares_the_other_now_and_later(workspace):
    runner, singer = tagged(workspace, RUNNER), ids(workspace, SINGER)
    publish_without(workspace, find_to_forget(workspace, runner))
    assert find_to_forget(workspace, runner) is None
    later = [Shot("runner.jpg", [1], [SMITH]), Shot("singer.jpg", [2], [SMITH])]
    label(add(workspace.root, later))

    assert ids(workspace, [*RUNNER, later[0]]) == {None}
    assert ids(workspace, [*SINGER, later[1]]) == singer
    described = {row["photo_id"] for row in workspace.photos.read().to_pylist() if row["persons"][0]["face"]}
    assert described == {shot.photo_id for shot in (*SINGER, *OTHERS, later[1])}
    wdw.open(workspace.root).correct(SINGER[0].file_name, 0, confirm=True)

    publish_without(workspace, find_to_forget(workspace, SMITH))
    label(add(workspace.root, [Shot("again.jpg", [2], [SMITH])]))
    assert {row["name"] for row in table(workspace.root)} == {None, MERKEL}


@pytest.mark.parametrize("typed", [["Joseph Biden"], ["Joe Biden"], ["Joseph Biden", "Joe Biden"]])
def test_a_split_parts_two_spellings_at_once_and_for_good(tmp_path, typed):
    joe, joseph = portraits(1, "Joe Biden", 4), portraits(1, "Joseph Biden", 2)
    workspace = learned(tmp_path, joe + joseph)
    assert len(before := ids(workspace, joe + joseph)) == 1
    assert "Joseph Biden is not Joe Biden" in invoke(workspace, "split", *typed).stdout
    parted = ids(workspace, joseph)
    assert column(workspace, joseph[0].file_name) == ["Joseph Biden"]
    wdw.open(tmp_path).undo()
    assert ids(workspace, joseph) == before

    wdw.open(tmp_path).split(*typed)
    label(add(tmp_path, portraits(1, "Joseph Biden", 7)))
    assert (ids(workspace, joe), ids(workspace, joseph)) == (before, parted)
    wdw.open(tmp_path).merge("Joseph Biden", "Joe Biden")
    assert ids(workspace, joseph) == before


def test_a_split_takes_a_merge_back(workspace):
    opened = wdw.open(label(add(workspace.root, portraits(4, "Olaf Scholz", 2))).root)
    opened.merge("Olaf Scholz", MERKEL)
    opened.split("Olaf Scholz")
    assert len(opened.search("scholz")) == 2
    with pytest.raises(WdwError, match="has one spelling"):
        opened.split(MERKEL)


def test_a_split_by_one_photo_takes_the_like_faces_along(tmp_path):
    workspace = learned(tmp_path, RUNNER + SINGER[:2])
    assert len(before := ids(workspace, RUNNER + SINGER[:2])) == 1
    invoke(workspace, "split", SMITH, "--photo", SINGER[0].file_name)
    assert (new := ids(workspace, SINGER[:1])) != before
    for _ in range(2):
        assert (ids(label(workspace), SINGER[:2]), ids(workspace, RUNNER)) == (new, before)
