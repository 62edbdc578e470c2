from concurrent.futures import ThreadPoolExecutor

import pytest

from support.commands import table, wdw
from support.workspaces import Shot, add, column, draft, label, learned, portraits, prepared
from wdw_core.corrections.log import Action, Correction, history
from wdw_core.errors import WdwError
from wdw_core.learning.publishing import publish
from wdw_core.store.review.apply import correct
from wdw_core.store.review.requests import Request, changes_for, read_requests, undoing

OBAMA, BIDEN, MERKEL = "Barack Obama", "Joe Biden", "Angela Merkel"
# The two are only ever seen together, and the captions name them right to left.
COUPLE = [Shot(f"couple/{n}.jpg", [1, 2], [BIDEN, OBAMA], ["listen", "speak"]) for n in range(3)]
SHOTS = COUPLE + portraits(3, MERKEL, 3)
FIRST, LONE = "couple/0.jpg", SHOTS[-1].file_name


@pytest.fixture
def workspace(tmp_path):
    workspace = prepared(tmp_path / "workspace", SHOTS)
    assert column(workspace, FIRST) == [BIDEN, OBAMA]
    return workspace


def say(workspace, file_name, person, **said):
    return correct(workspace, changes_for(workspace, [Request(file_name, person, **said)]), "editor")


def test_a_name_shows_at_once_with_its_captions_verb_and_leaves_the_other_face(workspace):
    say(workspace, FIRST, 0, name=OBAMA)

    assert column(workspace, FIRST) == [OBAMA, None]
    assert column(workspace, FIRST, "verb") == ["speak", None]
    assert column(workspace, FIRST, "labelled_by") == ["correction", "model"]
    pairs = [row for row in table(workspace.root, "pairs") if row["file_name"] == FIRST]
    assert [row["person"] for row in pairs] == [None, 0]


def test_one_fix_mends_the_persons_other_photos(workspace):
    say(workspace, FIRST, 0, name=OBAMA)
    label(workspace)
    assert [column(workspace, shot.file_name) for shot in COUPLE] == [[OBAMA, BIDEN]] * 3


def test_a_refused_name_goes_to_another_face(workspace):
    say(workspace, FIRST, 0, not_this_person=True)
    assert column(workspace, FIRST) == [None, OBAMA]
    assert column(label(workspace), FIRST) == [OBAMA, BIDEN]


def test_a_name_that_the_caption_lacks_has_no_mention_and_no_pair(workspace):
    say(workspace, LONE, 0, name="Theresa May", verb="embrace")
    for _ in range(2):
        [row] = [row for row in table(workspace.root) if row["file_name"] == LONE]
        assert (row["mention"], row["name"], row["verb"]) == (None, "Theresa May", "embrace")
        assert "Theresa May" not in {pair["mention"] for pair in table(workspace.root, "pairs")}
        label(workspace)


@pytest.mark.parametrize(
    "said", [{"nobody": True}, {"name": "Theresa May"}, {"verb": "wave"}, {"not_this_person": True}]
)
@pytest.mark.parametrize("learns_between", [False, True])
def test_undo_brings_the_models_word_back(workspace, said, learns_between):
    def labels():
        return [column(workspace, LONE, name) for name in ("name", "verb", "labelled_by")]

    before = labels()
    say(workspace, LONE, 0, **said)
    if learns_between:
        label(workspace)
    assert labels() != before
    correct(workspace, undoing(workspace, "last"), "editor")
    assert labels() == before


def test_corrections_survive_new_crawls_no_learning_and_another_face_model(workspace):
    say(workspace, LONE, 0, nobody=True)
    assert column(label(add(workspace.root, portraits(4, "Tony Blair", 2)), options=None), LONE) == [None]
    assert column(label(add(workspace.root, SHOTS, faces="dlib", shift=15)), LONE, "labelled_by") == [
        "correction"
    ]


def test_a_merge_joins_two_names_and_a_respelling_keeps_its_id(workspace):
    [merkel] = column(workspace, LONE, "name_id")
    correct(workspace, [Correction(Action.MERGE, name="joe biden", into=OBAMA)], "editor")
    correct(workspace, [Correction(Action.MERGE, name=MERKEL, into="Angela Dorothea Merkel")], "editor")
    for _ in range(2):
        assert {row["name"] for row in table(workspace.root, "pairs")} == {OBAMA, "Angela Dorothea Merkel"}
        assert len({row["name_id"] for row in table(workspace.root, "pairs")}) == 2
        assert column(workspace, LONE, "name_id") == [merkel]
        label(workspace)


def test_no_correction_is_lost_to_another_or_to_a_run_in_progress(workspace):
    unpublished = draft(workspace)
    changes = changes_for(workspace, [Request(shot.file_name, 0, verb="wave") for shot in SHOTS])
    with ThreadPoolExecutor(len(changes)) as threads:
        list(threads.map(lambda change: correct(workspace, [change], "editor"), changes))
    publish(workspace, *unpublished)

    assert [row["verb"] for row in table(workspace.root) if row["person"] == 0] == ["wave"] * len(SHOTS)


def test_an_ambiguous_file_name_is_refused(workspace):
    learned(workspace.root, [Shot("other/0.jpg", [3], [MERKEL])])
    with pytest.raises(WdwError, match="ambiguous"):
        say(workspace, "0.jpg", 0, nobody=True)
    assert say(workspace, "1.jpg", 0, nobody=True)[0].photo_id == COUPLE[1].photo_id


def test_a_table_with_one_bad_row_changes_nothing(workspace, tmp_path):
    (path := tmp_path / "fixes.csv").write_text(
        f"File Name;Person;Name\n{FIRST};0;{OBAMA}\n{FIRST};7;{BIDEN}\n"
    )
    with pytest.raises(WdwError, match=r"fixes\.csv, line 3: .* no person 7"):
        correct(workspace, changes_for(workspace, read_requests(path)), "editor")
    assert history(workspace) == []


def test_the_commands_correct_in_bulk_and_keep_time_and_author(workspace, tmp_path):
    place = ("--workspace", workspace.root)
    (path := tmp_path / "fixes.csv").write_text(
        f"file_name,person,name,action\n{FIRST},0,{OBAMA},\n{LONE},0,,confirm\n"
    )
    wdw("correct", "--csv", path, "--author", "desk", *place)
    wdw("correct", FIRST, "--person", 1, "--name", BIDEN, "--verb", "smile", *place)
    wdw("merge", MERKEL, "Chancellor Merkel", *place)
    assert column(workspace, FIRST) + column(workspace, LONE) == [OBAMA, BIDEN, "Chancellor Merkel"]

    wdw("correct", "--undo", "last", *place)
    lines = wdw("correct", "--history", *place).stdout.splitlines()
    assert column(workspace, LONE) == [MERKEL]
    assert len(lines) == 6
    assert "UTC  desk" in lines[0]


def test_naming_a_relative_leaves_the_surname_where_it_was(tmp_path):
    shots = [*portraits(1, "George W. Bush", 3), Shot("two.jpg", [1, 2], ["Bush"], ["wave"])]
    say(workspace := learned(tmp_path, shots), "two.jpg", 1, name="Laura Bush")
    for _ in range(2):
        assert column(workspace, "two.jpg") == ["George W. Bush", "Laura Bush"]
        assert column(workspace, "two.jpg", "verb") == ["wave", None]
        label(workspace)


def test_a_merged_name_can_be_confirmed_refused_and_recognised_without_learning(workspace):
    correct(workspace, [Correction(Action.MERGE, name=MERKEL, into="Die Kanzlerin")], "editor")
    label(add(workspace.root, [Shot("new.jpg", [8, 3], [MERKEL])]), options=None)
    assert column(workspace, "new.jpg") == [None, "Die Kanzlerin"]

    say(workspace, LONE, 0, confirm=True)
    assert column(workspace, LONE, "mention") == column(label(workspace), LONE, "mention") == [MERKEL]
    say(workspace, LONE, 0, not_this_person=True)
    assert column(workspace, LONE) == column(label(workspace), LONE) == [None]


def test_a_name_given_again_leaves_the_first_face(workspace):
    for person in (0, 1):
        say(workspace, FIRST, person, name="安倍\u3000晋三")
    assert column(workspace, FIRST) == [BIDEN, "安倍\u3000晋三"]


def test_a_correction_follows_the_picture_into_other_bytes_and_no_further(workspace):
    say(workspace, LONE, 0, name="Theresa May")
    rated, other = Shot("rated.jpg", [3], [MERKEL], picture=LONE), Shot("other.jpg", [3], [MERKEL])
    label(add(workspace.root, [rated, other]), options=None)
    assert column(workspace, "rated.jpg") + column(workspace, "other.jpg") == ["Theresa May", MERKEL]
    say(workspace, "rated.jpg", 0, nobody=True)
    assert column(workspace, LONE) == column(label(workspace), LONE) == [None]


@pytest.mark.parametrize("comes_later", [False, True])
def test_confirming_under_one_caption_keeps_the_verb_under_the_other(workspace, comes_later):
    first = Shot("first.jpg", [3, 9], [MERKEL], ["speak"])
    second = Shot("second.jpg", [3, 9], ["Merkel"], ["wave"], photo="first.jpg")
    learned(workspace.root, [first] if comes_later else [first, second])
    say(workspace, "first.jpg", 0, confirm=True)
    if comes_later:
        learned(workspace.root, [second])
    for _ in range(2):
        verbs = column(workspace, "first.jpg", "verb") + column(workspace, "second.jpg", "verb")
        assert verbs == ["speak", None, "wave", None]
        label(workspace)


def test_refusing_an_earlier_name_keeps_the_one_that_was_typed(workspace):
    refusal = changes_for(workspace, [Request(LONE, 0, not_this_person=True)])
    say(workspace, LONE, 0, name="Theresa May")
    correct(workspace, refusal, "other")
    assert column(workspace, LONE) == ["Theresa May"]


@pytest.mark.parametrize(
    ("typed", "verb", "verb_class"),
    [
        ("waving", "wave", "wave"),
        (" Waves.", "wave", "wave"),
        ("is embracing", "embrace", "hug"),
        ("Shook hands", "shake hands", "shake hands"),
        ("Juggling!", "juggle", "juggle"),
        ("shakes hands with", "shake hands", "shake hands"),
        ("singing", "sing", "sing"),
        ("n/a", None, None),
    ],
)
def test_a_typed_verb_is_stored_as_a_captions_would_be(workspace, typed, verb, verb_class):
    say(workspace, LONE, 0, verb=typed)
    assert column(workspace, LONE, "verb") + column(workspace, LONE, "verb_class") == [verb, verb_class]


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        *((typed, OBAMA) for typed in ("barack obama", "OBAMA, Barack", " Barack  Obamá. ", "obama")),
        ("theresa may", "Theresa May"),
        ("Barack Obama Sr.", "Barack Obama Sr."),
        ("Nobody", None),
    ],
)
def test_a_typed_name_is_spelt_as_the_result_spells_it(workspace, typed, name):
    say(workspace, LONE, 0, name=typed)
    assert column(workspace, LONE) == [name]
    assert len({row["name_id"] for row in table(workspace.root) if row["name"] == OBAMA}) == 1


def test_a_word_that_fits_two_people_or_is_no_name_is_refused(workspace):
    learned(workspace.root, portraits(4, "Michelle Obama", 1))
    for typed, message in (("obama", "Barack Obama or Michelle Obama"), ("N/A", "not a name")):
        with pytest.raises(WdwError, match=message):
            say(workspace, LONE, 0, name=typed)
    say(workspace, FIRST, 0, name="obama")
    assert column(workspace, FIRST)[0] == OBAMA


def test_a_merge_keeps_the_spelling_of_the_name_that_it_joins(workspace):
    correct(workspace, [Correction(Action.MERGE, name="biden", into="barack obama")], "editor")
    correct(workspace, [Correction(Action.MERGE, name=MERKEL, into="Angéla Merkel")], "editor")
    assert {row["name"] for row in table(workspace.root)} == {OBAMA, "Angéla Merkel"}


def test_a_tables_empty_cells_say_nothing_however_they_are_written(workspace, tmp_path):
    (path := tmp_path / "fixes.csv").write_text(
        f"file_name,person,name,verb,action\n{FIRST},0,N/A,-,#N/A\n{FIRST},1,null,Waving,\n{LONE},0,nobody,,\n"
    )
    correct(workspace, changes_for(workspace, read_requests(path)), "editor")
    assert column(workspace, FIRST) + column(workspace, LONE) == [BIDEN, OBAMA, None]
    assert column(workspace, FIRST, "verb") == ["listen", "wave"]


def test_a_merge_reads_its_names_as_search_does_and_refuses_one_that_has_gone(workspace):
    def merge(name, into):
        return correct(workspace, [Correction(Action.MERGE, name=name, into=into)], "editor")[0].into

    assert merge(BIDEN, "obama") == OBAMA
    for name, into, message in ((BIDEN, "Jill Biden", "is now"), (MERKEL, "MERKEL, Angela", "into itself")):
        with pytest.raises(WdwError, match=message):
            merge(name, into)
    assert merge(MERKEL, "Merkel") == "Merkel"
