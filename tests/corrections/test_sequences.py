"""Merges, splits, the roster and forgetting, one after another. Each outcome must outlast later runs."""

import pytest

import wdw
from support.commands import table
from support.workspaces import Shot, add, column, label, learned, portraits
from wdw_core.corrections.forgetting.found import Finding
from wdw_core.errors import WdwError
from wdw_core.learning.stored_model import StoredModel
from wdw_core.store.review.forget import find_to_forget, publish_without
from wdw_core.workspace.tables import is_among

SMITH, MERKEL, JONES = "Michael Smith", "Angela Merkel", "Bob Jones"
RUNNER, SINGER, ANGELA = portraits(1, SMITH, 6), portraits(2, SMITH, 4), portraits(3, MERKEL, 8)


def who(workspace, shots, columns=("name", "name_id")):
    """The one label that all these shots have."""
    files = {shot.file_name for shot in shots}
    [found] = {tuple(map(row.get, columns)) for row in table(workspace.root) if row["file_name"] in files}
    return found


def id_of(workspace, shots):
    return who(workspace, shots)[1]


def now_and_later(workspace):
    """Yields at once, after a run that does not learn, and after a learning."""
    yield
    yield label(workspace, None)
    yield label(workspace)


def forget(workspace, typed):
    publish_without(workspace, found := find_to_forget(workspace, typed))
    return found


def remove(workspace, shots):
    workspace.documents.delete(is_among("file_name", [shot.file_name for shot in shots]))
    label(workspace)


def give_roster(workspace, text):
    (path := workspace.root.parent / "roster.csv").write_text(text)
    return wdw.roster(path, workspace.root)


@pytest.fixture
def smiths(tmp_path):
    return learned(tmp_path / "workspace", RUNNER + SINGER + ANGELA)


@pytest.fixture
def one_smith(tmp_path):
    return learned(tmp_path / "workspace", RUNNER + ANGELA)


def test_forgetting_spares_a_namesake_who_was_given_another_name(smiths):
    wdw.open(smiths.root).merge(singer := id_of(smiths, SINGER), JONES)
    forget(smiths, SMITH)
    add(smiths.root, later := [Shot("later.jpg", [2], [SMITH])])
    assert who(smiths, SINGER) == (JONES, singer)
    assert (who(label(smiths), SINGER + later), who(smiths, RUNNER)) == ((JONES, singer), (None, None))


def test_forgetting_leaves_the_spellings_that_were_merged_into_a_namesake(smiths):
    label(add(smiths.root, crooner := portraits(2, "The Crooner", 2)))
    wdw.open(smiths.root).merge("The Crooner", singer := id_of(smiths, SINGER))
    assert forget(smiths, id_of(smiths, RUNNER)).spellings == [SMITH]
    for _ in now_and_later(smiths):
        assert who(smiths, SINGER + crooner) == (SMITH, singer)


@pytest.mark.parametrize("parted_by", ["split", "roster"])
def test_forgetting_asks_about_a_double_who_is_said_to_be_somebody_else(tmp_path, parted_by):
    joe, joseph = portraits(1, "Joe Reed", 4), portraits(1, "Joseph Reed", 3)
    workspace = learned(tmp_path / "workspace", joe + joseph)
    if parted_by == "split":
        wdw.open(workspace.root).split("Joseph Reed")
    else:
        give_roster(workspace, "name\nJoe Reed\nJoseph Reed\n")
        label(workspace)
    found = forget(workspace, "Joe Reed")
    assert {face.photo_id: finding for face, finding in found.faces.items()} == {
        **{shot.photo_id: Finding.THEIRS for shot in joe},
        **{shot.photo_id: Finding.PERHAPS for shot in joseph},
    }
    for _ in now_and_later(workspace):
        assert (who(workspace, joe)[0], who(workspace, joseph)[0]) == (None, "Joseph Reed")


@pytest.mark.parametrize("into", [JONES, MERKEL])
def test_a_namesakes_merge_does_not_pass_to_the_other_when_his_photos_are_removed(smiths, into):
    runner = who(smiths, RUNNER)
    wdw.open(smiths.root).merge(id_of(smiths, SINGER), into)
    remove(smiths, SINGER)
    assert who(smiths, RUNNER) == runner


@pytest.mark.parametrize("take_out", [remove, lambda smiths, shots: forget(smiths, id_of(smiths, shots))])
def test_a_namesakes_row_of_the_roster_does_not_pass_to_the_other(smiths, take_out):
    runner = id_of(smiths, RUNNER)
    give_roster(smiths, f"name,id,name_id\n{SMITH},Q1,{id_of(smiths, SINGER)}\n")
    take_out(smiths, SINGER)
    assert who(label(smiths), RUNNER, ["name_id", "outside_id"]) == (runner, None)
    assert wdw.open(smiths.root).roster().unsure == [SMITH]


@pytest.mark.parametrize("respelt_by", ["merge", "roster"])
def test_an_id_outlasts_a_confirmation_and_a_caption_in_the_new_spelling(one_smith, respelt_by):
    opened, runner = wdw.open(one_smith.root), id_of(one_smith, RUNNER)
    if respelt_by == "merge":
        opened.merge(SMITH, JONES)
    else:
        give_roster(one_smith, f"name,aliases\n{JONES},{SMITH}\n")
    opened.correct(RUNNER[0].file_name, 0, confirm=True)
    assert who(one_smith, RUNNER) == (JONES, runner)
    add(one_smith.root, later := portraits(1, JONES, 1))
    for options in ({"options": None}, {}):
        assert who(label(one_smith, **options), RUNNER + later, ["name", "name_id", "doubt"]) == (
            JONES,
            runner,
            None,
        )


def test_a_spelling_that_one_namesake_has_given_up_does_not_join_him_to_the_other(smiths):
    opened, runner, singer = wdw.open(smiths.root), id_of(smiths, RUNNER), id_of(smiths, SINGER)
    opened.merge(singer, JONES)
    opened.merge(singer, "Mick Smith")
    opened.merge(runner, JONES)
    assert (who(smiths, RUNNER), who(smiths, SINGER)) == ((JONES, runner), ("Mick Smith", singer))


def test_a_split_parts_a_respelt_person_from_a_newcomer_who_is_really_called_so(one_smith):
    opened = wdw.open(one_smith.root)
    opened.merge(SMITH, JONES)
    label(add(one_smith.root, newcomer := portraits(4, JONES, 3)))
    opened.split(JONES)
    assert id_of(one_smith, RUNNER) != id_of(one_smith, newcomer)


@pytest.mark.parametrize("typed", [SMITH, JONES])
def test_a_split_takes_back_a_merge_that_came_after_a_respelling(one_smith, typed):
    opened, runner = wdw.open(one_smith.root), id_of(one_smith, RUNNER)
    opened.merge(SMITH, JONES)
    opened.merge(JONES, MERKEL)
    opened.split(MERKEL, typed)
    for _ in now_and_later(one_smith):
        assert who(one_smith, RUNNER) == (JONES, runner)


def test_a_split_parts_somebody_whom_only_a_correction_has_named(one_smith):
    label(add(one_smith.root, stranger := [Shot("stranger.jpg", [9], [])]))
    opened = wdw.open(one_smith.root)
    opened.correct("stranger.jpg", 0, name=JONES)
    before = who(one_smith, stranger)
    opened.merge(JONES, MERKEL)
    opened.split(MERKEL, JONES)
    for _ in now_and_later(one_smith):
        assert who(one_smith, stranger) == before


def test_a_split_of_one_namesake_leaves_the_others_name_and_id(smiths):
    opened, runner, singer = wdw.open(smiths.root), id_of(smiths, RUNNER), id_of(smiths, SINGER)
    opened.merge(singer, MERKEL)
    opened.merge(runner, JONES)
    opened.split(MERKEL, SMITH)
    add(smiths.root, portraits(2, SMITH, 12)[4:])
    for _ in now_and_later(smiths):
        assert (who(smiths, RUNNER), who(smiths, SINGER)) == ((JONES, runner), (SMITH, singer))


def test_the_roster_does_not_join_again_whom_a_split_by_photos_has_parted(one_smith):
    label(add(one_smith.root, SINGER[:1]))
    runner = id_of(one_smith, RUNNER + SINGER[:1])
    give_roster(one_smith, f"name,aliases,id\n{JONES},{SMITH},Q1\n")
    wdw.open(one_smith.root).split(JONES, photos=SINGER[0].file_name)
    for _ in now_and_later(one_smith):
        assert who(one_smith, RUNNER, ["name_id", "outside_id"]) == (runner, "Q1")
        assert id_of(one_smith, SINGER[:1]) != runner


def test_the_model_keeps_no_text_of_the_roster(one_smith):
    give_roster(one_smith, f"name,aliases,id,party\n{JONES},{SMITH},Q1,Green\n")
    kept = StoredModel(label(one_smith).result.model_folder).roster.read().to_pylist()
    assert kept
    assert not any(text in str(kept) for text in (JONES, SMITH, "Q1", "Green"))


def test_a_doubt_follows_merges_and_names_no_forgotten_person(smiths):
    opened = wdw.open(smiths.root)
    label(add(smiths.root, [Shot("nina.jpg", [3], ["Nina Novak"]), Shot("ann.jpg", [1], ["Ann Lee"])]))
    runner = id_of(smiths, RUNNER)
    assert column(smiths, "ann.jpg", "doubt") == [
        f"Captioned as Ann Lee, but looks like {SMITH} #{runner[:8]}."
    ]
    opened.merge(runner, JONES)
    opened.merge("Nina Novak", MERKEL)
    for _ in now_and_later(smiths):
        assert column(smiths, "ann.jpg", "doubt") == [f"Captioned as Ann Lee, but looks like {JONES}."]
        assert column(smiths, "nina.jpg", "doubt") == [None]
    forget(smiths, "Ann Lee")
    add(smiths.root, [Shot("later.jpg", [1], ["Ann Lee"])])
    for _ in now_and_later(smiths):
        assert opened.summary().doubted == 0


def test_a_new_name_may_end_in_a_number_but_a_cut_id_is_refused(smiths):
    opened = wdw.open(smiths.root)
    for number, shot in enumerate(ANGELA[:2], 1):
        opened.correct(shot.file_name, 0, name=f"Unknown #{number}")
        assert column(smiths, shot.file_name) == [f"Unknown #{number}"]
    with pytest.raises(WdwError, match="Nobody here is"):
        opened.correct(ANGELA[2].file_name, 0, name=f"{SMITH} #{id_of(smiths, SINGER)[:4]}")
