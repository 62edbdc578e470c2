from dataclasses import replace

import pyarrow.compute as pc
import pytest
from hypothesis import given
from hypothesis import strategies as st
from starlette.testclient import TestClient

import wdw
from support.workspaces import Shot, add, add_vectors, column, label, made_up_vector, portraits
from wdw.web.app import gallery
from wdw_core.errors import WdwError
from wdw_core.ingest.texts import Describe, actions_of, stored_vectors
from wdw_core.keys import key_of
from wdw_core.store.review.forget import find_to_forget, publish_without
from wdw_core.text.actions import BUILT_IN, described_actions, text_of_phrase
from wdw_core.text.verb_classes import class_of, list_entries, verb_classes

BLAIR, MERKEL = "Tony Blair", "Angela Merkel"
SHOTS = [
    *portraits(1, BLAIR, 4),
    *portraits(2, MERKEL, 4),
    Shot("both.jpg", [1, 2], [BLAIR, MERKEL], ["speak", None], looks=["waving", "applauding"]),
    Shot("uncaptioned.jpg", [3, 4], [], looks=["standing still", "waving"]),
]


def learned(root, shots):
    return label(add_vectors(add(root, shots), shots))


@pytest.fixture
def workspace(tmp_path):
    return learned(tmp_path / "workspace", SHOTS)


def test_described_actions_need_no_caption_and_leave_the_verb_alone(workspace):
    assert column(workspace, "both.jpg", "action") == ["wave", "clap"]
    assert column(workspace, "both.jpg", "verb") == ["speak", None]
    assert column(workspace, "uncaptioned.jpg", "action") == [None, "wave"]
    assert column(workspace, "uncaptioned.jpg", "action_confidence") == [None, pytest.approx(0.95)]

    without = label(workspace.save(replace(workspace.settings, actions=False)))
    assert column(without, "both.jpg", "action") == [None, None]


def test_the_crawls_verbs_add_actions_but_not_occasions(tmp_path):
    shots = [
        Shot(f"{verb}-{number}.jpg", [number], [f"Ann Lee{'e' * number}"], [verb], looks=[verb])
        for verb in ("juggle", "attend", "knit")
        for number in range(15)
    ]
    workspace = learned(tmp_path, [*shots, Shot("new.jpg", [90, 91], [], looks=["attend", "juggle"])])
    assert column(workspace, "new.jpg", "action")[1] == "juggle"
    assert column(workspace, "new.jpg", "action")[0] != "attend"


def test_speaking_gives_way_although_the_captions_say_nothing_else(tmp_path):
    scenes = [("speak", "pointing at something"), ("speak", "at a desk"), ("attend", "sitting")]
    shots = [
        Shot(f"{looks}-{number}.jpg", [number], [f"Ann Lee{'e' * number}"], [verb], looks=[looks])
        for verb, looks in [*scenes, ("arrive", "in a car"), ("visit", "in a hall")]
        for number in range(10)
    ]
    new = Shot("new.jpg", [90, 91], [], looks=["pointing at something", "at a desk"])
    assert column(learned(tmp_path, [*shots, new]), "new.jpg", "action") == ["point", "speak"]


def test_a_blurred_face_in_a_crowd_does_not_get_the_action_of_the_scene(tmp_path):
    crowd = Shot("crowd.jpg", list(range(5)), [], looks=["waving"] * 5)
    workspace = add_vectors(add(tmp_path, [crowd]), [crowd])

    def blurred(row):
        return row | {"persons": [row["persons"][0] | {"sharpness": -3}, *row["persons"][1:]]}

    workspace.photos.rewrite(pc.scalar(True), blurred)
    assert column(label(workspace), "crowd.jpg", "action") == [None, *["wave"] * 4]


def test_new_photos_get_actions_without_learning(workspace):
    new = [Shot("new.jpg", [1], [], looks=["sipping water"])]
    workspace = label(add_vectors(add(workspace.root, new), new), None)
    assert column(workspace, "new.jpg", "action") == ["drink"]
    assert column(workspace, "both.jpg", "action") == ["wave", "clap"]
    with pytest.raises(WdwError, match="learned with --actions"):
        label(workspace.save(replace(workspace.settings, actions=False)), None)


def test_vectors_follow_boxes_and_a_photo_without_any_has_no_actions(workspace):
    other = add(workspace.root, [*SHOTS, Shot("unread.jpg", [5], [])], faces="dlib", shift=10)
    other = label(other.save(replace(other.settings, actions=True)))
    assert column(other, "both.jpg", "action") == ["wave", "clap"]
    assert column(other, "unread.jpg", "action") == [None]


@pytest.mark.parametrize("holder", [0, 1])
def test_a_phrase_decides_between_strangers(tmp_path, holder):
    looks = ["who lifts the cup" if rank == holder else "sitting" for rank in range(2)]
    shot = Shot("final.jpg", [1, 2], ["Ann Lee"], ["lifts the Davis cup"], looks=looks)
    assert column(learned(tmp_path, [shot]), "final.jpg").index("Ann Lee") == holder


def test_no_name_reaches_the_text_network(tmp_path):
    verbs = ["greets angela merkel warmly", "hands Gordon Brown's aide a pen"]
    workspace = add(tmp_path, [Shot("both.jpg", [1, 2], [BLAIR, MERKEL], verbs)])
    texts = set(Describe(workspace)._inputs()["texts"]["text"].to_pylist())
    assert texts - {text for texts in actions_of(workspace).values() for text in texts} == {
        "a photo of a person.",
        "a photo of a person who greets warmly.",
        "a photo of a person who hands aide a pen.",
    }
    assert text_of_phrase("hugs blair", ["angela merkel"]) is None


@given(st.from_regex(r"(al-|d'|mc)?[A-ZÖ]yz[a-z]{1,5}", fullmatch=True), st.sampled_from(["", "'s", ","]))
def test_a_name_that_the_parser_missed_is_left_out_too(name, ending):
    for phrase in (f"hugs {name}{ending}", f"{name}{ending} umarmt", f"hugs {name}".upper()):
        assert "yz" not in (text_of_phrase(phrase, [BLAIR]) or "").lower()


def test_every_listed_action_is_a_verb_class():
    names = [entry.partition(":")[0] for _, entry in list_entries(BUILT_IN)]
    assert names == [class_of(name, verb_classes()) for name in names]


def test_a_workspace_adds_replaces_and_removes_actions(workspace):
    (workspace.root / "actions.txt").write_text("Applaud:\njuggle: juggling; applauding  # mine\n")
    text = "a photo of a person juggling."
    workspace.texts.append([{"text_id": key_of(text), "vector": made_up_vector(text).astype("f2")}])
    assert stored_vectors(workspace, [text, "another"]).keys() == {text}
    assert column(label(workspace), "both.jpg", "action") == ["wave", "juggle"]


@pytest.mark.parametrize(("text", "message"), [("\njuggling", "line 2"), ("none:", "needs a description")])
def test_a_mistake_in_the_list_is_named(tmp_path, text, message):
    (path := tmp_path / "actions.txt").write_text(text)
    with pytest.raises(WdwError, match=f"actions.txt.*{message}"):
        described_actions({}, path)


def test_actions_are_searched_counted_corrected_and_exported(workspace, tmp_path):
    opened = wdw.open(workspace.root)
    assert opened.search(action="applauded", name="merkel")["file_name"].to_pylist() == ["both.jpg"]
    assert opened.count("action", action="waving").select([0, 1]).to_pylist() == [
        {"action": "wave", "publications": 2}
    ]

    opened.correct("both.jpg", 0, action="Embracing")
    (table := tmp_path / "seen.csv").write_text("file_name,person,seen\nboth.jpg,1,nothing\n")
    opened.correct(csv=table)
    for _ in range(2):
        assert column(workspace, "both.jpg", "action") == ["hug", None]
        assert column(workspace, "both.jpg", "action_confidence") == [1, None]
        assert column(workspace, "both.jpg", "labelled_by") == ["model", "model"]
        label(workspace)
    assert '"action": "hug"' in opened.export(tmp_path / "out.json", "coco").path.read_text()
    opened.undo()
    assert column(workspace, "both.jpg", "action") == ["hug", "clap"]


def test_the_gallery_shows_and_corrects_actions(workspace):
    client, photo = TestClient(gallery(workspace, "editor"), "http://127.0.0.1"), SHOTS[-1].photo_id
    assert "/verb?action=wave" in client.get("/verbs").text
    assert "/?action=wave" in client.get("/verb?action=wave").text
    assert "/verb?action=wave" in client.get(f"/photo/{photo}").text
    form = {"action": "action", "verb": "sings", "photo_id": photo, "box": "200.0,100.0,300.0,200.0"}
    assert (
        "Is seen to do" in client.post("/corrections", data=form, headers={"Origin": "http://127.0.0.1"}).text
    )
    assert column(workspace, "uncaptioned.jpg", "action") == ["sing", "wave"]


def test_a_forgotten_face_has_no_action_at_once_or_after_learning(workspace):
    publish_without(workspace, find_to_forget(workspace, BLAIR))
    assert column(workspace, "both.jpg", "action") == [None, "clap"]
    assert column(label(workspace), "both.jpg", "action") == [None, "clap"]
    rows = workspace.result.uncorrected.annotations.rows("file_name", ["both.jpg"])
    assert [row["action"] for row in rows] == [None, "clap"]
