from bs4 import BeautifulSoup
from playwright.sync_api import expect

import wdw
from support.results import HOSTILE, OBAMA


def page_of(client, address):
    return BeautifulSoup(client.get(address).raise_for_status().text, "html.parser")


def test_the_changes_page_has_the_figures_of_wdw_diff_and_its_links_open(client, workspace):
    page, counts = page_of(client, "/changes"), workspace.result.summary.changes
    titles = [title.text for title in page.select(".changes h2")]
    assert titles == [f"{counts['new_photo']} new photos", f"{counts['new_person']} new people"]
    assert not page.select("main img")
    everybody = page_of(client, page.find("a", string=f"See all {counts['new_person']}")["href"])
    assert len(everybody.select(".people li")) == counts["new_person"]
    for link in (page.select_one(".tiles a"), everybody.select_one(".people a")):
        assert client.get(link["href"]).status_code == 200


def test_the_changes_page_compares_with_a_snapshot(client, workspace):
    (opened := wdw.open(workspace.root)).snapshot("monday")
    opened.correct("speech.jpg", 0, name=OBAMA)
    page = page_of(client, page_of(client, "/changes").find("a", string="since monday")["href"])
    assert " ".join(page.select(".changes li")[-1].text.split()) == f"{OBAMA} was Angela Merkel"
    assert client.get("/changes", params={"from": HOSTILE}).status_code == 400


def test_an_audit_is_drawn_and_answered_by_keyboard(tab, workspace):
    tab.goto("/audit")
    tab.get_by_text("Draw 100 faces").click()
    for item, key in ((1, "y"), (2, "y"), (3, "k"), (2, "n"), (3, "0")):
        expect(tab.locator(".card")).to_contain_text(f"Face {item}:")
        tab.keyboard.press(key)
    expect(tab.locator("aside")).to_contain_text("1 wrong of 2 checked; 1 unsure")
    opened = wdw.open(workspace.root)
    [audit] = opened.audits().values()
    assert audit.faces()["answer"].to_pylist()[:4] == ["right", "wrong", "unsure", None]
    assert not len(opened.history())
