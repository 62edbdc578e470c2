"""A merge that the model has learned from is undone with no further run."""

import pytest
from bs4 import BeautifulSoup

from support.commands import table
from support.workspaces import Shot, add, column, label, learned, portraits

ANN, BEN = "Ann Ash", "Ben Birch"
# The captions name them right to left, so only their faces tell who is who.
TOGETHER = [Shot("both.jpg", [1, 2], [BEN, ANN]), Shot("beside.jpg", [2, 1], [ANN])]


@pytest.fixture
def workspace(tmp_path):
    return learned(tmp_path, [*portraits(1, ANN, 6), *portraits(2, BEN, 6), Shot("candid.jpg", [1], [])])


def labels(workspace):
    return {(row["file_name"], row["person"]): (row["name"], row["name_id"]) for row in table(workspace.root)}


@pytest.mark.parametrize("more", [[], TOGETHER])
def test_each_face_has_its_own_name_again(client, workspace, more):
    before = labels(label(add(workspace.root, more)) if more else workspace)
    client.post("/corrections", data={"action": "merge", "name": ANN, "into": BEN})
    assert {name for name, _ in labels(label(workspace)).values()} == {BEN}
    undo = BeautifulSoup(client.get("/history").text, "lxml").select_one("[name=undoes]")
    client.post("/corrections", data={"action": "undo", "undoes": undo["value"]})
    assert labels(workspace) == before


def test_a_merge_of_two_who_are_never_together_still_teaches_the_model(client, workspace):
    label(add(workspace.root, [Shot("nickname.jpg", [9, 1], ["The Boss"])]))
    assert column(workspace, "nickname.jpg", "mention") != [None, "The Boss"]
    client.post("/corrections", data={"action": "merge", "name": "The Boss", "into": ANN})
    assert column(label(workspace), "nickname.jpg", "mention") == [None, "The Boss"]
