"""Face groups, "more like this", and one decision on many ticked faces."""

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from support.browser import press
from support.commands import table
from support.results import invoke
from support.workspaces import Shot, add, column, learned, portraits, prepared
from wdw.web import faces
from wdw.web.rendering import address as with_query
from wdw.web.ticking import Tick
from wdw_core.corrections.log import Action, Correction, batches_in_force, history, in_force, record
from wdw_core.corrections.tombstones import Tombstone, add_tombstones
from wdw_core.store.review.forget import find_to_forget, publish_without
from wdw_core.workspace.rows import box_of

ADA, BEN, MARKUP = "Ada King", "Ben Stone", "Cy <img src=x onerror=alert(1)>"
STREET = [Shot(f"{number}.jpg", [5, 6 if number < 2 else 100 + number], []) for number in range(4)]
CANDID = Shot("candid.jpg", [1], [])
SHOTS = [
    *STREET,
    Shot("again.jpg", [5, 6], [], photo="0.jpg"),
    CANDID,
    *portraits(1, ADA, 8),
    *portraits(2, "Dora Lane", 8),
]


@pytest.fixture
def workspace(tmp_path):
    return prepared(tmp_path, SHOTS)


def soup(response):
    return BeautifulSoup(response.text, "lxml")


def ticks_in(response, which=""):
    return [box["value"] for box in soup(response).select(f"[name=face]{which}")]


def places(ticks):
    """Each face's file name and whether it is the photo's first."""
    names = {shot.photo_id: shot.file_name for shot in reversed(SHOTS)}
    return [(names[tick.photo_id], tick.box[0] < 500) for tick in map(Tick.parse, ticks)]


def group_address(workspace, person=0):
    return with_query("/group", face_group=column(workspace, "0.jpg", "face_group")[person])


def post(client, ticks, name=BEN, action="name", back="/groups"):
    form = {"face": ticks, "name": name, "action": action, "back": back}
    return client.post("/corrections/batch", data=form)


def first_names(workspace):
    return [column(workspace, shot.file_name)[0] for shot in STREET]


def test_groups_are_listed_by_distinct_pictures_and_paged(client, monkeypatch):
    assert [size.text for size in soup(client.get("/groups")).select(".groups strong")] == [
        "4 pictures",
        "2 pictures",
    ]
    monkeypatch.setattr(faces, "_GROUPS", 1)
    second = soup(client.get(soup(client.get("/groups")).find("a", rel="next")["href"]))
    assert len(second.select(".groups .figure")) == 2


def test_a_group_is_named_and_undone_by_keyboard_on_a_phone(tab, workspace):
    tab.set_viewport_size({"width": 360, "height": 700})
    tab.get_by_role("link", name="Unnamed").click()
    tab.locator(".groups a").first.click()
    expect(tab.locator("output")).to_have_text("4 of 4 ticked")
    tab.locator(".tick").last.click()
    press(tab, "r", MARKUP)
    assert sorted(first_names(workspace), key=bool) == [None, MARKUP, MARKUP, MARKUP]
    press(tab, "u")
    assert first_names(workspace) == [None] * 4


def test_the_new_pages_keep_markup_as_text_and_fit_a_phone(tab, workspace):
    tab.set_viewport_size({"width": 360, "height": 700})
    tab.goto(group_address(workspace))
    invoke(workspace, "correct", "1.jpg", "--person", 0, "--name", MARKUP)

    def check():
        assert MARKUP in tab.inner_text("main") and not tab.locator("[onerror]").count()
        assert tab.evaluate("document.documentElement.scrollWidth") <= 360

    press(tab, "r", MARKUP)
    check()
    for path in (f"/similar/{STREET[0].photo_id}", with_query("/person", name=MARKUP)):
        tab.goto(path)
        check()


def test_a_persons_faces_are_confirmed_and_rejected_at_once(tab, workspace):
    tab.goto(with_query("/person", name=ADA))
    expect(tab.get_by_role("button", name="Confirm")).to_be_disabled()
    for tick in tab.locator(".tick").all()[:2]:
        tick.click()
    press(tab, "n")
    tab.keyboard.press("a")
    press(tab, "y")
    assert [entry.action for entry in in_force(history(workspace))] == ["not_name"] * 2 + ["name"] * 7
    press(tab, "u")
    assert len(in_force(history(workspace))) == 2
    expect(tab.locator("h1")).to_have_text(ADA)


def test_a_persons_least_sure_faces_come_first_and_the_corrected_last(client, workspace):
    theirs = sorted(
        (row["confidence"], row["photo_id"]) for row in table(workspace.root) if row["name"] == ADA
    )
    photos, page = [photo_id for _, photo_id in theirs], with_query("/person", name=ADA)
    ticks = ticks_in(client.get(page))
    assert [Tick.parse(tick).photo_id for tick in ticks] == photos
    after = ticks_in(post(client, ticks[:1], ADA, back=page))
    assert [Tick.parse(tick).photo_id for tick in after] == photos[1:] + photos[:1]
    assert post(client, after, ADA, "not_name", page).url.path == "/history"


def test_five_hundred_faces_are_named_in_one_action(client, workspace, tmp_path):
    learned(tmp_path, [Shot(f"crowd-{number}.jpg", [5], []) for number in range(496)])
    ticks = ticks_in(client.get(group_address(workspace)), "[checked]")
    done = post(client, ticks).url.params["done"]
    assert len({row["photo_id"] for row in table(workspace.root) if row["name"] == BEN}) == len(ticks) == 500
    assert len(workspace.corrections.files()) == 1
    client.post("/corrections", data={"action": "undo", "undoes": done, "whole_batch": "yes"})
    assert not in_force(history(workspace))


def test_one_face_of_a_batch_can_be_undone_and_then_the_rest(client, workspace):
    done = post(client, ticks_in(client.get(group_address(workspace)))).url.params["done"]
    client.post("/corrections", data={"action": "undo", "undoes": done})
    assert first_names(workspace).count(BEN) == 3
    assert "Undo all 3" in client.get("/history").text
    client.post("/corrections", data={"action": "undo", "undoes": done, "whole_batch": "yes"})
    assert first_names(workspace) == [None] * 4


def test_batches_stay_apart_when_the_clock_was_set_back(workspace):
    ahead = Correction(Action.MERGE, name="A", into="B")
    workspace.corrections.append([vars(ahead) | {"time": ahead.time.replace(year=ahead.time.year + 4)}])
    later = record(workspace, [Correction(Action.MERGE, name=name, into="B") for name in "CD"], "editor")
    assert batches_in_force(history(workspace))[later[0].correction_id] == later


def test_a_face_that_was_decided_on_meanwhile_is_not_overwritten(client, workspace):
    ticks = ticks_in(client.get(group_address(workspace)))
    invoke(workspace, "correct", "2.jpg", "--person", 0, "--name", "Jane Roe", "--author", "Night desk")
    again = post(client, ticks)
    assert (again.status_code, len(history(workspace))) == (409, 1)
    assert "Night desk" in soup(again).select_one(".held").text
    post(client, ticks_in(again, "[checked]"))
    assert first_names(workspace) == [BEN, BEN, "Jane Roe", BEN]


def test_two_faces_of_one_photo_do_not_both_take_the_name(client, workspace):
    first, second = (ticks_in(client.get(group_address(workspace, person))) for person in (0, 1))
    again = post(client, first + second)
    assert "only one can be" in again.text and not history(workspace)
    assert sorted(places(ticks_in(again, "[checked]"))) == [("2.jpg", True), ("3.jpg", True)]
    post(client, first)
    second = ticks_in(client.get(group_address(workspace, 1)))
    assert "To move the name" in post(client, second).text
    assert column(workspace, "1.jpg") == [BEN, None]


def test_nobody_clears_a_group_away(client, workspace):
    page = group_address(workspace)
    post(client, ticks_in(client.get(page)), "", "nobody")
    assert client.get(page).status_code == 404


def test_bad_forms_store_nothing(client, workspace):
    ticks = ticks_in(client.get(group_address(workspace)))
    for arguments in (([],), (["[1,2,3]"],), (ticks, " "), (ticks, "x" * 201), (ticks, BEN, "merge")):
        assert post(client, *arguments).status_code == 400
    gone = ticks[0].replace(Tick.parse(ticks[0]).photo_id, "0")
    assert "no longer in the result" in post(client, [gone, *ticks]).text
    form = {"face": ticks, "name": BEN, "action": "name"}
    assert client.post("/corrections/batch", data=form, headers={"Origin": "null"}).status_code == 403
    assert not history(workspace)


def test_similar_faces_come_first_and_can_be_named(client, workspace):
    add(workspace.root, [Shot("not in the result.jpg", [5], [])])
    link = soup(client.get(f"/photo/{STREET[0].photo_id}")).find("a", string="More like this")
    ticks = ticks_in(client.get(link["href"]))
    assert sorted(places(ticks[:4])) == [(shot.file_name, True) for shot in STREET]
    assert len(set(places(ticks))) == len(ticks) == 25
    assert post(client, ticks[:4], back=link["href"]).url.path.startswith("/similar")
    assert first_names(workspace) == [BEN] * 4


def test_forgotten_faces_are_never_compared(client, workspace):
    publish_without(workspace, find_to_forget(workspace, "Dora Lane"))
    # This face has its tombstone but still its descriptor, as after an interrupted `wdw forget`.
    row = next(row for row in table(workspace.root) if row["file_name"] == "1.jpg")
    add_tombstones(workspace, [Tombstone(BEN, row["photo_id"], box_of(row))])
    found = places(ticks_in(client.get(f"/similar/{STREET[0].photo_id}")))
    assert len(found) == 25 - 8 - 1 and ("1.jpg", True) not in found
    for shot in (STREET[1], SHOTS[-1]):
        assert client.get(f"/similar/{shot.photo_id}").status_code == 404


def test_a_recognised_name_shows_as_such_and_can_be_filtered(client):
    for path in (
        f"/photo/{CANDID.photo_id}",
        "/review?labelled_by=recognition",
        "/?labelled_by=recognition",
        with_query("/person", name=ADA),
    ):
        assert soup(client.get(path)).select_one(".sure.recognized").text.startswith("recognised"), path
    form = soup(client.get("/?labelled_by=model&labelled_by=correction&face_group=ab")).select_one(".search")
    assert [option["value"] for option in form.select("[name=labelled_by] [selected]")] == [
        "model",
        "correction",
    ]
    assert form.select_one("details [name=face_group]")["value"] == "ab"
