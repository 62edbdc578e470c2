"""The search form: its chips, and its mistakes."""

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from support.browser import follow, press
from support.results import MERKEL, OBAMA, Face, Page, published
from wdw.web.rendering import address as with_query

PHONE = {"width": 360, "height": 700}


def test_the_filter_that_see_all_leaves_is_a_chip_that_can_be_dismissed(tab):
    tab.goto(with_query("/person", name=OBAMA))
    follow(tab, "See all")
    press(tab, "/", "merkel")
    expect(tab.get_by_role("link", name="without the filters")).to_be_visible()
    tab.get_by_role("link", name=f"Dismiss Person: {OBAMA}").click()
    expect(tab.locator(".tiles")).to_contain_text(MERKEL)
    expect(tab.locator(".in-force")).to_have_count(0)


@pytest.mark.parametrize("path", ["/", "/review", "/people"])
def test_a_chip_dismisses_only_its_own_value(client, path):
    page = BeautifulSoup(client.get(f"{path}?name=merkel&name=putin&min_confidence=0.2&page=2").text, "lxml")
    assert {chip["aria-label"]: chip["href"] for chip in page.select(".dismiss")} == {
        f"Dismiss Name: {MERKEL}": f"{path}?name=putin&min_confidence=0.2",
        "Dismiss Name: Vladimir Putin": f"{path}?name=merkel&min_confidence=0.2",
        "Dismiss Least confidence: 0.2": f"{path}?name=merkel&name=putin",
    }


@pytest.mark.parametrize(
    "wanted",
    [
        {"text": "bush waving"},
        {"name": "bush", "verb": "wave"},
        {"text": "merkel with bush", "outlet": "daily"},
        {"captioned_with": "bush", "name": "merkel", "outlet": "daily"},
        {"text": "merkel with bush", "pictured_with": "obama", "outlet": "daily"},
    ],
)
def test_a_names_chip_narrows_the_search_and_keeps_the_rest(client, tmp_path, wanted):
    pages = [
        Page(f"{name} {verb}.jpg", [Face(name, verb), Face(MERKEL), Face(OBAMA)], details={"outlet": outlet})
        for name in ("Laura Bush", "Jeb Bush")
        for verb, outlet in (("wave", "Daily"), ("sit", "Weekly"))
    ]
    published(tmp_path, pages)
    both = BeautifulSoup(client.get("/", params=wanted).text, "lxml")
    one = BeautifulSoup(client.get(both.find("a", string="Laura Bush")["href"]).text, "lxml")
    assert len(both.select(".tiles li")) == 2
    [tile] = one.select(".tiles li")
    assert "Laura Bush" in tile.text


def test_on_a_phone_the_filters_stay_folded(tab):
    tab.goto("/?outlet=daily")
    expect(tab.get_by_label("Outlet", exact=True)).to_be_visible()
    tab.set_viewport_size(PHONE)
    tab.reload()
    expect(tab.get_by_label("Outlet", exact=True)).to_be_hidden()
    expect(tab.locator(".in-force")).to_contain_text("daily")
    expect(tab.locator(".tiles li")).to_be_in_viewport()


def test_each_mistake_is_told_beside_its_field_and_the_form_stays(tab):
    mistakes = {"Since": "17/04/2015", "Least confidence": "80%", "Your own column": "party=Green"}
    tab.set_viewport_size(PHONE)
    tab.goto("/?text=obama")
    tab.get_by_text("Filters and order").click()
    for label, typed in mistakes.items():
        tab.get_by_label(label).fill(typed)
    press(tab, "Enter")
    for (label, typed), said in zip(mistakes.items(), ("a date", "from 0 to 1", "no column"), strict=True):
        expect(tab.get_by_label(label)).to_have_value(typed)
        expect(tab.locator(f"label:has-text('{label}') + [role=alert]")).to_contain_text(said)
    expect(tab.get_by_label("Since")).to_be_focused()
    for label, typed in zip(mistakes, ("2016", "0.6", ""), strict=True):
        tab.get_by_label(label).fill(typed)
    press(tab, "Enter")
    expect(tab.get_by_role("status")).to_have_text("2 publications of 2 photos")
