"""The queue shows every face, whatever is passed over, decided, undone or refused on the way."""

import re

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from support.browser import follow, press
from support.results import MERKEL, OBAMA, Face, Page, invoke, published
from support.workspaces import column
from wdw.web.rendering import address as with_query
from wdw_core.corrections.log import history, in_force
from wdw_core.store.review import apply

ANN, BEN, CY, DI = "Ann Ash", "Ben Birch", "Cy Cedar", "Di Dogwood"
PAGES = [
    Page("ann.jpg", [Face(ANN, confidence=0.55)]),
    Page("ann-again.jpg", [Face(ANN, confidence=0.56)], photo="ann.jpg"),
    Page("ben.jpg", [Face(BEN, confidence=0.6), Face(MERKEL, confidence=0.95)]),
    Page("cy.jpg", [Face(CY, confidence=0.7)]),
    Page("di.jpg", [Face(DI, confidence=0.8)]),
    Page("obama.jpg", [Face(OBAMA, confidence=0.9)]),
]


@pytest.fixture
def workspace(tmp_path):
    return published(tmp_path, PAGES)


def shows(tab, text):
    expect(tab.locator(".person")).to_contain_text(text)


def test_passing_over_and_deciding_skip_no_face(tab):
    tab.goto("/review")
    press(tab, "j")
    shows(tab, BEN)
    press(tab, "1")  # The face that loses this name now sorts before the one that was passed over.
    for expected, key in (("50%", "0"), (CY, "j"), (DI, "y"), (OBAMA, "y")):
        shows(tab, expected)
        press(tab, key)
    expect(tab.get_by_role("status")).to_contain_text(
        "2 faces unreviewed, the least certain first · 2 of them"
    )
    for expected in (CY, ANN):
        press(tab, "k")
        shows(tab, expected)


def test_undo_shows_the_face_whose_decision_it_takes_back(tab):
    tab.goto("/review")
    for key in "yjyju":
        press(tab, key)
    shows(tab, CY)
    press(tab, "u")
    shows(tab, ANN)
    press(tab, "y")
    shows(tab, CY)


def test_a_verb_alone_leaves_the_name_in_the_queue(client, workspace):
    invoke(workspace, "correct", "ann.jpg", "--person", 0, "--verb", "wave")
    invoke(workspace, "correct", "ben.jpg", "--person", 0, "--not-this-person")
    page = BeautifulSoup(client.get("/review").text, "lxml")
    assert re.search(f"{ANN}.*wave.*55%", page.select_one(".person").text, re.DOTALL)
    assert "5 faces unreviewed" in page.text
    assert ANN in invoke(workspace, "search", "--order", "review", "--limit", 1).stdout


def test_clearing_the_verb_of_an_unnamed_face_leaves_it_in_the_queue(client, workspace, tmp_path):
    published(tmp_path, [Page("nobody.jpg", [Face(confidence=0.6)])])
    invoke(workspace, "correct", "nobody.jpg", "--person", 0, "--verb", "")
    assert "1 face unreviewed" in client.get("/review").text


def test_a_merge_in_a_persons_review_goes_on_with_their_faces(tab, client):
    tab.goto(with_query("/person", name=CY))
    follow(tab, "Review their faces")
    press(tab, "m", BEN)
    shows(tab, "70%")
    for address in (tab.url, with_query("/review", exact_name=CY)):
        assert "2 faces unreviewed" in client.get("/review?" + address.partition("?")[2]).text
    press(tab, "u")
    shows(tab, CY)
    expect(tab.get_by_role("status")).to_contain_text("1 face unreviewed")


def test_a_name_that_is_refused_gets_its_message_and_the_form_stays(tab, workspace):
    tab.goto("/review")
    tab.keyboard.press("r")
    for typed, said in (("", "Type a name."), ("  ", "Type a name."), ("N/A", "'N/A' is not a name.")):
        tab.get_by_label("Another name").fill(typed)
        tab.keyboard.press("Enter")
        expect(tab.locator("form:has([aria-invalid]) [role=alert]")).to_have_text(said)
        expect(tab.get_by_label("Another name")).to_have_value(typed)
    tab.keyboard.press("Escape")
    press(tab, "y")
    assert [entry.name for entry in history(workspace)] == [ANN]


def test_ticks_outlast_a_blank_name(tab):
    tab.goto(with_query("/person", name=ANN))
    tab.locator(".tick").click()
    tab.evaluate("document.querySelector('.bar [name=name]').value = ' '")
    tab.keyboard.press("y")
    expect(tab.locator(".bar [role=alert]")).to_have_text("Type a name.")
    expect(tab.locator("[name=face]")).to_be_checked()


def test_the_keys_work_after_a_save_has_failed(tab, workspace, monkeypatch):
    def full_disk(*arguments):
        raise OSError("No space left on device")

    tab.goto("/review")
    with monkeypatch.context() as patch:
        patch.setattr(apply, "record", full_disk)
        tab.keyboard.press("r")
        tab.keyboard.type("Jane Roe\n")
        expect(tab.get_by_role("alert")).to_contain_text("No space left")
    press(tab, "y")
    tab.context.set_offline(True)
    tab.keyboard.press("u")
    expect(tab.get_by_role("alert")).to_contain_text("does not answer")
    tab.context.set_offline(False)
    assert column(workspace, "ann.jpg", "labelled_by") == ["correction"]
    press(tab, "u")
    assert not in_force(history(workspace))


def test_the_history_shows_what_an_undo_took_back(client, workspace):
    for command in (["correct", "cy.jpg", "--person", 0, "--name", "Jane Roe"], ["merge", DI, BEN]):
        invoke(workspace, *command)
        invoke(workspace, "correct", "--undo", "last")
    lines = BeautifulSoup(client.get("/history").text, "lxml").select(".log li:has(.figure) .said")
    assert [" ".join(line.text.split()) for line in lines] == [
        f"Undid: {DI} is {BEN}",
        f"{DI} is {BEN}",
        "Undid: Is Jane Roe",
        "Is Jane Roe",
    ]
