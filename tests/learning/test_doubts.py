import pytest

import wdw
from support.results import invoke
from support.workspaces import Shot, add, label, portraits
from wdw_core.model.options import LearningOptions

MERKEL, PUTIN = "Angela Merkel", "Vladimir Putin"
KNOWN = portraits(1, MERKEL, 8) + portraits(2, PUTIN, 8) + [Shot("unsure.jpg", [5, 6], ["Ann Lee", "Bo Wu"])]


@pytest.mark.parametrize("recognition", [True, False])
@pytest.mark.parametrize("captioned", [PUTIN, "Nina Novak"])
def test_a_face_that_is_plainly_another_comes_first_in_review(tmp_path, captioned, recognition):
    workspace = add(tmp_path, [*KNOWN, Shot("wrong.jpg", [1], [captioned])])
    opened = wdw.open(label(workspace, LearningOptions(recognition=recognition)).root)

    first, *rest = opened.search(order="review").to_pylist()
    assert (first["file_name"], first["doubt"]) == (
        "wrong.jpg",
        f"Captioned as {captioned}, but looks like {MERKEL}.",
    )
    assert first["confidence"] <= 0.5
    assert not any(row["doubt"] for row in rest)
    assert first["doubt"] in invoke(workspace, "search", "--order", "review").stdout

    opened.correct("wrong.jpg", 0, name=MERKEL)
    assert opened.summary().doubted == 0


def test_a_known_bystander_beside_the_captions_subject_is_no_doubt(tmp_path):
    opened = wdw.open(label(add(tmp_path, [*KNOWN, Shot("two.jpg", [1, 2], [PUTIN])])).root)
    assert opened.summary().doubted == 0
    assert opened.search(labelled_by="recognition")["name"].to_pylist() == [MERKEL]
