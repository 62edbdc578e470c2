import pytest

from support.commands import table
from support.workspaces import Shot, add, column, label, learned, portraits
from wdw_core.store.review.apply import correct
from wdw_core.store.review.forget import find_to_forget, publish_without
from wdw_core.store.review.requests import Request, changes_for, undoing

ADA, BEN = "Ada King", "Ben Stone"


def labels(workspace):
    return list(zip(column(workspace, "a.jpg"), column(workspace, "a.jpg", "labelled_by"), strict=True))


@pytest.mark.parametrize("mentions", [[], [ADA], ["King", BEN], [BEN, ADA]])
def test_a_region_names_its_face_whatever_the_caption_suggests(tmp_path, mentions):
    workspace = learned(
        tmp_path, [*portraits(1, ADA, 2), Shot("a.jpg", [3, 1], mentions, tags={ADA: 1, BEN: 0})]
    )
    assert labels(workspace) == [(BEN, "file"), (ADA, "file")]
    assert column(workspace, "a.jpg", "confidence") == pytest.approx([1, 1])
    assert sum(row["file_name"] == "a.jpg" for row in table(workspace.root, "pairs")) == 2


def test_a_region_makes_its_person_known(tmp_path):
    workspace = learned(tmp_path, [Shot("tagged.jpg", [1], [], tags={ADA: 0}), Shot("a.jpg", [1], [])])
    assert labels(workspace) == [(ADA, "recognition")]


def test_a_listed_person_is_a_candidate_beside_the_captions(tmp_path):
    workspace = learned(tmp_path, [*portraits(1, ADA, 2), Shot("a.jpg", [1, 2], [BEN], tags={ADA: None})])
    assert labels(workspace) == [(ADA, "model"), (BEN, "model")]


def test_the_name_of_a_region_without_a_face_goes_to_nobody(tmp_path):
    assert labels(learned(tmp_path, [Shot("a.jpg", [1], [ADA], tags={ADA: 3})])) == [(None, "model")]


@pytest.mark.parametrize(
    ("face", "said", "expected"),
    [
        (0, {"name": BEN}, [(BEN, "correction"), (None, "model")]),
        (0, {"nobody": True}, [(None, "correction"), (None, "model")]),
        (1, {"name": ADA}, [(None, "model"), (ADA, "correction")]),
    ],
)
def test_a_correction_wins_until_it_is_undone(tmp_path, face, said, expected):
    workspace = learned(tmp_path, [Shot("a.jpg", [1, 2], [], tags={ADA: 0})])
    correct(workspace, changes_for(workspace, [Request("a.jpg", face, **said)]), "editor")
    assert labels(workspace) == labels(label(workspace)) == expected
    correct(workspace, undoing(workspace, "last"), "editor")
    assert labels(workspace) == [(ADA, "file"), (None, "model")]


def test_a_region_does_not_bring_a_forgotten_person_back(tmp_path):
    workspace = learned(tmp_path, [*portraits(1, ADA, 3), Shot("a.jpg", [1], [], tags={ADA: 0})])
    publish_without(workspace, find_to_forget(workspace, ADA))
    label(add(workspace.root, [Shot("later.jpg", [1], [], tags={ADA: 0})]))
    assert not any(row["name"] for row in table(workspace.root))
    assert not any(face["face"] for row in workspace.photos.read().to_pylist() for face in row["persons"])


@pytest.mark.parametrize(
    ("mention", "tag", "expected"),
    [
        ("Chris Evans", "Christopher Evans", "Christopher Evans"),
        ("Joe Biden", "Joseph Biden", "Joseph Biden"),
        ("King", ADA, ADA),
        ("Ada", ADA, ADA),
        (ADA, "Ada", ADA),
        (ADA, "King, Ada", ADA),
    ],
)
def test_a_name_spelt_two_ways_goes_in_full_to_the_regions_face_alone(tmp_path, mention, tag, expected):
    workspace = learned(tmp_path, [Shot("a.jpg", [1, 7], [mention], ["wave"], tags={tag: 0})])
    assert labels(workspace) == [(expected, "file"), (None, "model")]
    assert column(workspace, "a.jpg", "verb") == ["wave", None]


@pytest.mark.parametrize("face", [0, None])
def test_a_tags_spelling_does_not_split_a_person(tmp_path, face):
    shots = [*portraits(1, "Chris Evans", 4), *portraits(1, "Christopher Evans", 3)]
    workspace = learned(
        tmp_path, [*shots, Shot("a.jpg", [1], ["Chris Evans"], tags={"Christopher Evans": face})]
    )
    assert len({row["name_id"] for row in table(workspace.root)}) == 1


@pytest.mark.parametrize(
    ("mention", "tags"), [("Jo Reed", {"Jim Reed": 0, "Jo Reed": None}), ("Jo Reed", {"Jo Reed Jr.": 0})]
)
def test_a_relatives_region_leaves_the_captions_name_alone(tmp_path, mention, tags):
    workspace = learned(tmp_path, [*portraits(2, mention, 3), Shot("a.jpg", [1, 2], [mention], tags=tags)])
    assert labels(workspace) == [(next(iter(tags)), "file"), (mention, "model")]
