import json
from dataclasses import replace

import pytest

from support.commands import table
from support.workspaces import DEFAULT, Shot, add, column, label, learned, portraits, seen_in
from wdw_core.corrections.log import Action, Correction
from wdw_core.learning.loop import options_without_learning
from wdw_core.learning.stored_model import StoredModel
from wdw_core.store.evaluation import evaluate
from wdw_core.store.queries import Catalog, Filter, select
from wdw_core.store.recognizer import Recognizer
from wdw_core.store.review.apply import correct
from wdw_core.store.review.forget import find_to_forget, publish_without
from wdw_core.store.review.requests import Request, changes_for, undoing

ADA, BEN = "Ada King", "Ben Stone"
CAPTIONED = [*portraits(1, ADA, 5), *portraits(2, BEN, 5)]
OTHERS = [Shot("alone.jpg", [1, 30], []), Shot("beside.jpg", [2, 1], [BEN])]


def labels(workspace, file_name):
    return list(zip(column(workspace, file_name), column(workspace, file_name, "labelled_by"), strict=True))


def tell(workspace, *request, **what):
    return correct(workspace, changes_for(workspace, [Request(*request, **what)]), "editor")


@pytest.fixture
def workspace(tmp_path):
    return learned(tmp_path, CAPTIONED + OTHERS)


def test_a_known_face_is_named_with_or_without_a_caption(workspace):
    assert labels(workspace, "alone.jpg") == [(ADA, "recognition"), (None, "model")]
    assert labels(workspace, "beside.jpg") == [(BEN, "model"), (ADA, "recognition")]
    rows = select(Catalog(workspace), Filter.parse({"labelled_by": "Recognition"})).rows("FROM hits")
    assert len(rows) == workspace.result.summary.recognized == 2
    assert all(row["mention"] is None and row["confidence"] >= 0.9 for row in rows)
    assert {row["name_id"] for row in rows} == set(column(workspace, CAPTIONED[0].file_name, "name_id"))


def test_one_photo_is_not_enough_to_be_known(tmp_path):
    workspace = learned(tmp_path, [*portraits(1, ADA, 1), *OTHERS[:1]])
    assert column(workspace, "alone.jpg") == [None, None]


def test_nobody_is_in_a_photo_twice(tmp_path):
    workspace = learned(tmp_path, [*CAPTIONED, Shot("a.jpg", [1, 1], []), Shot("b.jpg", [1, 1], [ADA])])
    assert column(workspace, "a.jpg").count(ADA) == column(workspace, "b.jpg").count(ADA) == 1


def test_recognised_faces_teach_nothing(tmp_path):
    many = [Shot(f"{number}.jpg", [1], []) for number in range(20)]
    models = (
        StoredModel(learned(tmp_path / str(len(shots)), shots).result.model_folder)
        for shots in (CAPTIONED, CAPTIONED + many)
    )
    without, with_them = (model.names().centres for model in models)
    assert with_them.weight == pytest.approx(without.weight)
    assert (with_them.means == without.means).all()


def test_it_can_be_turned_off_even_without_learning(workspace):
    assert options_without_learning(workspace, recognition=True) is None
    label(workspace, options_without_learning(workspace, recognition=False))
    label(add(workspace.root, [Shot("later.jpg", [1], [])]), options_without_learning(workspace, False))
    assert workspace.result.summary.learning["applied"]
    assert {row["labelled_by"] for row in table(workspace.root)} == {"model"}
    assert column(workspace, "alone.jpg") + column(workspace, "later.jpg") == [None] * 3


def test_the_last_model_recognises_in_new_photos(workspace):
    label(add(workspace.root, [Shot("later.jpg", [2], [])]), None)
    assert labels(workspace, "later.jpg") == [(BEN, "recognition")]


def test_the_papers_method_recognises_nobody(workspace):
    assert label(workspace, replace(DEFAULT, method="paper")).result.summary.recognized == 0


@pytest.mark.parametrize("relearn", [False, True])
@pytest.mark.parametrize(
    ("face", "said", "expected"),
    [
        (0, {"not_this_person": True}, [(None, "correction"), (None, "model")]),
        (0, {"nobody": True}, [(None, "correction"), (None, "model")]),
        (0, {"confirm": True}, [(ADA, "correction"), (None, "model")]),
        (1, {"name": ADA}, [(None, "model"), (ADA, "correction")]),
    ],
)
def test_a_correction_wins(workspace, face, said, expected, relearn):
    tell(workspace, "alone.jpg", face, **said)
    assert labels(label(workspace) if relearn else workspace, "alone.jpg") == expected


def test_one_correction_makes_a_person_known(tmp_path):
    workspace = learned(tmp_path, [Shot(f"{number}.jpg", [1], []) for number in range(3)])
    tell(workspace, "0.jpg", 0, name=ADA)
    assert labels(label(workspace), "2.jpg") == [(ADA, "recognition")]


def test_merged_names_are_one_person_until_the_merge_is_undone(tmp_path):
    workspace = learned(tmp_path, [*portraits(1, ADA, 5), *portraits(1, "Lady Lovelace", 4), *OTHERS[:1]])
    correct(workspace, [Correction(Action.MERGE, name=ADA, into="Lady Lovelace")], "editor")
    assert column(label(workspace), "alone.jpg") == ["Lady Lovelace", None]
    correct(workspace, undoing(workspace, "last"), "editor")
    assert column(workspace, "alone.jpg") == [ADA, None]


def test_a_forgotten_name_leaves_even_the_faces_that_are_kept(workspace):
    found = find_to_forget(workspace, ADA)
    assert len([face for face, finding in found.faces.items() if finding]) == 7
    publish_without(workspace, replace(found, faces={}))
    assert labels(workspace, "alone.jpg") == [(None, "model")] * 2


class TestCouples:
    TOGETHER = tuple(Shot(f"both-{n}.jpg", [1, 2] if n % 2 else [2, 1], [ADA, BEN]) for n in range(8))
    NEW = Shot("new.jpg", [1], [])

    def confidences(self, workspace):
        return [row["confidence"] for row in table(workspace.root) if row["file_name"].startswith("both")]

    def test_nothing_tells_them_apart(self, tmp_path):
        workspace = learned(tmp_path, [*self.TOGETHER, self.NEW])
        assert max(self.confidences(workspace)) < 0.75
        assert column(workspace, "new.jpg") == [None]
        [row] = Recognizer(workspace).label("new", seen_in(self.NEW))
        assert row["name"] is None or row["confidence"] < 0.75

    def test_nor_do_their_guests(self, tmp_path):
        guests = [
            replace(shot, faces=[*shot.faces, 50 + n], mentions=[f"Guest {'abcdefgh'[n]}ton", ADA, BEN])
            for n, shot in enumerate(self.TOGETHER)
        ]
        workspace = learned(tmp_path, [*guests, self.NEW])
        assert max(row["confidence"] for row in table(workspace.root) if row["name"] in (ADA, BEN)) < 0.75
        assert column(workspace, "new.jpg") == [None]

    def test_nor_does_a_later_photo(self, tmp_path):
        learned(tmp_path, self.TOGETHER)
        workspace = label(add(tmp_path, [Shot("both-later.jpg", [1, 2], [ADA, BEN])]), None)
        assert len(self.confidences(workspace)) == 18
        assert max(self.confidences(workspace)) < 0.75

    def test_photos_of_one_tell_both_apart(self, tmp_path):
        workspace = learned(tmp_path, [*self.TOGETHER, *portraits(2, BEN, 3), self.NEW])
        assert min(self.confidences(workspace)) > 0.85
        assert column(workspace, "new.jpg") == [ADA]

    def test_a_correction_tells_them_apart(self, tmp_path):
        workspace = learned(tmp_path, [*self.TOGETHER, self.NEW])
        tell(workspace, "both-1.jpg", 0, name=ADA)
        assert min(self.confidences(label(workspace))) > 0.9
        assert column(workspace, "new.jpg") == [ADA]


def test_recognised_faces_do_not_raise_the_precision_of_captions(workspace, tmp_path):
    truth = tmp_path / "truth.jsonl"
    people = [{"box": person.box, "mention": None} for person in seen_in(OTHERS[1]).persons]
    truth.write_text(json.dumps({"file_name": "beside.jpg", "people": people}))
    figures = evaluate(truth, workspace.result.annotations.read(), workspace.result.pairs.read()).figures
    assert figures["name_precision"].value == 0
