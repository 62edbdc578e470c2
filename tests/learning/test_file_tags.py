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
