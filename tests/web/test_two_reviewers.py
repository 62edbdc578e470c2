"""Two tabs of one browser, which share their cookies and their author, and the command line beside them."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from support.browser import press
from support.results import HOSTILE, MERKEL, NEWS, OBAMA, STRANGE, Face, invoke, photo_id_of, published
from support.workspaces import column
from wdw.web.rendering import address as with_query
from wdw_core.corrections.log import history, in_force

SPEECH = f"/photo/{photo_id_of(NEWS[3])}"


def standing(workspace):
    return [entry.name for entry in in_force(history(workspace))]


def press_in_vain(tab, key):
    """Presses a key that must submit nothing."""
    tab.keyboard.press(key)
    assert not tab.locator("body.busy").count()


@pytest.fixture
def other_tab(tab):
    other = tab.context.new_page()
    other.goto("/review")
    tab.goto("/review")
    return other


@pytest.mark.parametrize("key", ["n", "y", "0"])
def test_a_decision_on_a_changed_face_is_put_to_the_reviewer_again(tab, other_tab, workspace, key):
    press(tab, "r", "Jane Roe")
    press(other_tab, key)
    assert (standing(workspace), column(workspace, "speech.jpg")[0]) == (["Jane Roe"], "Jane Roe")
    for said in ("not saved", MERKEL, "Jane Roe", "Tester"):
        expect(other_tab.get_by_role("alert")).to_contain_text(said)
    expect(other_tab.locator(".person")).to_contain_text("Jane Roe")
    press(other_tab, "0")
    assert column(workspace, "speech.jpg")[0] is None
    expect(other_tab.locator(".person")).to_contain_text("40%")
    expect(other_tab.get_by_role("alert")).to_have_count(0)


def test_a_photos_page_asks_again_too(tab, workspace):
    tab.goto(SPEECH)
    invoke(workspace, "correct", "speech.jpg", "--person", 1, "--name", OBAMA, "--author", "Night desk")
    card = tab.locator(".card").last
    card.get_by_text("Correct", exact=True).click()
    card.get_by_role("button", name="Nobody").click()
    expect(card.get_by_role("alert")).to_contain_text("Night desk")
    assert column(workspace, "speech.jpg") == [MERKEL, OBAMA]
    card.get_by_role("button", name="Nobody").click()
    expect(tab.get_by_role("status")).to_contain_text("Saved")
    expect(tab.get_by_role("alert")).to_have_count(0)
    assert column(workspace, "speech.jpg") == [MERKEL, None]


def test_u_undoes_only_the_decisions_of_its_own_tab(tab, other_tab, workspace):
    press(tab, "r", "First Own")
    press(tab, "r", "Second Own")
    other_tab.reload()
    press_in_vain(other_tab, "u")
    others = [f"Other {word}" for word in ("One", "Two", "Three")]
    for name in others:
        press(other_tab, "r", name)
    tab.reload()
    press(tab, "u")
    assert standing(workspace) == ["First Own", *others]
    press(tab, "u")
    press_in_vain(tab, "u")
    press(other_tab, "u")
    assert standing(workspace) == others[:2]


def test_a_copy_of_a_tab_does_not_own_its_decisions(tab, workspace):
    tab.goto(SPEECH)
    tab.get_by_text("Correct", exact=True).first.click()
    tab.get_by_role("button", name="Confirm").focus()
    press(tab, "Enter")
    with tab.expect_popup() as opened:  # Like "Duplicate tab", this copies the session storage.
        tab.evaluate("void window.open(location.href)")
    opened.value.wait_for_load_state()
    press_in_vain(opened.value, "u")
    assert standing(workspace) == [MERKEL]
    press(tab, "u")
    assert not standing(workspace)


def test_u_does_not_reach_past_a_decision_that_someone_else_undid(tab, workspace):
    tab.goto("/review")
    press(tab, "y")
    press(tab, "y")
    invoke(workspace, "correct", "--undo", "last", "--author", "Night desk")
    tab.keyboard.press("u")
    expect(tab.get_by_role("alert")).to_contain_text("Night desk has already undone")
    assert standing(workspace) == [MERKEL]


def form_on(client, path, action="nobody"):
    """The fields of the page's first form for the action."""
    page = BeautifulSoup(client.get(path).text, "lxml")
    form = page.select_one(f"form:has([name=action][value={action}])")
    return {field["name"]: field.get("value", "") for field in form.select("[name]")}


def notice_in(response):
    assert response.status_code == 200
    notice = BeautifulSoup(response.text, "lxml").select_one("[role=alert]")
    return notice and " ".join(notice.text.split())


@pytest.mark.parametrize("path", [SPEECH, with_query("/review", photo=photo_id_of(NEWS[3]))])
@pytest.mark.parametrize(
    ("command", "said"),
    [
        (["correct", "speech.jpg", "--person", 0, "--confirm"], f"Is {MERKEL}"),
        (["correct", "speech.jpg", "--person", 0, "--verb", "point"], "Does: point"),
        (["correct", "speech.jpg", "--person", 1, "--name", MERKEL], "Another face"),
        (["correct", "--undo", "last"], "Undid"),
        (["merge", MERKEL, "Angela Dorothea Merkel"], f"{MERKEL} is Angela Dorothea Merkel"),
    ],
)
def test_every_kind_of_correction_is_noticed_and_told(client, workspace, path, command, said):
    invoke(workspace, "correct", "speech.jpg", "--person", 0, "--verb", "smile", "--author", "Day desk")
    form = form_on(client, path)
    invoke(workspace, *command, "--author", "Night desk")
    notice = notice_in(client.post("/corrections", data=form))
    assert (said in notice, "Night desk" in notice, "Day desk" in notice) == (True, True, False)
    assert len(history(workspace)) == 2


def test_a_run_that_renames_the_face_is_noticed(client, workspace, tmp_path):
    form = form_on(client, "/review")
    published(tmp_path, [replace(NEWS[3], faces=[Face(), Face(MERKEL)])])
    assert "A run" in notice_in(client.post("/corrections", data=form))
    assert not history(workspace)


def test_changes_that_leave_the_face_alone_do_not_hold_a_decision_up(client, workspace, tmp_path):
    form = form_on(client, "/review")
    published(tmp_path, [*NEWS[:3], replace(NEWS[3], faces=[Face(MERKEL, "address", 0.8), Face()])])
    invoke(workspace, "correct", "speech.jpg", "--person", 1, "--nobody")
    invoke(workspace, "correct", "wave.jpg", "--person", 0, "--confirm")
    invoke(workspace, "merge", OBAMA, "Barack H. Obama")
    assert not notice_in(client.post("/corrections", data=form))
    assert len(history(workspace)) == 4


def test_a_stale_page_does_not_take_a_name_that_another_face_was_just_given(client, workspace):
    form = form_on(client, with_query("/review", photo=photo_id_of(NEWS[3]), person=1), "name")
    invoke(workspace, "correct", "speech.jpg", "--person", 0, "--name", "Jane Roe", "--author", "Night desk")
    assert "Night desk" in notice_in(client.post("/corrections", data=form | {"name": "Jane Roe"}))
    assert column(workspace, "speech.jpg") == ["Jane Roe", None]
    assert not notice_in(client.post("/corrections", data=form | {"name": OBAMA}))


def test_a_merge_from_a_face_that_has_changed_is_not_stored(client, workspace):
    form = form_on(client, "/review", "merge") | {"into": OBAMA}
    invoke(workspace, "correct", "speech.jpg", "--person", 0, "--confirm")
    assert "not saved" in notice_in(client.post("/corrections", data=form))
    assert len(history(workspace)) == 1


def test_a_face_is_compared_under_the_caption_that_was_shown(client, workspace, tmp_path):
    published(tmp_path, [NEWS[0], replace(NEWS[1], faces=[Face(MERKEL, "sit"), Face()])])
    for name in (OBAMA, MERKEL):
        form = form_on(client, with_query("/review", exact_name=name))
        assert not notice_in(client.post("/corrections", data=form))
        invoke(workspace, "correct", "--undo", "last")


def test_a_strange_name_is_neither_taken_for_a_change_nor_run(client, workspace):
    form = form_on(client, f"/photo/{photo_id_of(STRANGE[0])}")
    assert not notice_in(client.post("/corrections", data=form))
    assert HOSTILE[:30] in notice_in(client.post("/corrections", data=form))


def test_of_many_decisions_at_the_same_moment_one_is_stored(client, workspace):
    form = form_on(client, "/review")
    with ThreadPoolExecutor(6) as pool:
        responses = list(pool.map(lambda _: client.post("/corrections", data=form), range(6)))
    assert [bool(notice_in(response)) for response in responses].count(False) == 1
    assert len(history(workspace)) == 1
