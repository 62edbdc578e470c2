import shutil

import pytest
from playwright.sync_api import expect

from support.browser import press
from support.results import (
    HOSTILE,
    MERKEL,
    NEWS,
    OBAMA,
    STRANGE,
    photo_id_of,
    write_topics,
)
from support.workspaces import column
from wdw.web.rendering import address as with_query


def test_a_search_by_keyboard_leads_to_the_marked_photo(tab):
    tab.goto("/")
    press(tab, "/", "barak waving")
    tab.locator(".suggestions a").first.click()
    expect(tab.get_by_role("status")).to_have_text("3 publications of 2 photos")
    tab.locator(".tiles a").first.focus()
    press(tab, "Enter")
    expect(tab.locator(".caption")).to_have_text("He waves.")
    expect(tab.locator(".stage text")).to_have_text([f"{OBAMA}: wave"])
    expect(tab.locator(".card").first).to_contain_text("99%")
    photo, box = (
        tab.locator(f".stage {part}").first.evaluate("e => e.getBoundingClientRect().toJSON()")
        for part in ("image", ".box")
    )
    assert (box["x"] - photo["x"]) / photo["width"] == pytest.approx(40 / 400, abs=0.01)
    assert box["height"] / photo["height"] == pytest.approx(60 / 300, abs=0.01)
    expect(tab.locator(".bones").last).to_be_visible()
    tab.keyboard.press("s")
    expect(tab.locator(".bones").last).to_be_hidden()


def test_every_page_keeps_strange_text_as_text_and_fits_a_phone(tab, workspace):
    write_topics(workspace, [STRANGE, NEWS])
    tab.set_viewport_size({"width": 360, "height": 700})
    for path in (
        *("/", "/people", "/verbs", "/topics", "/skipped", f"/photo/{photo_id_of(STRANGE[0])}"),
        with_query("/", text=HOSTILE, outlet=HOSTILE),
        with_query("/person", name=HOSTILE),
        with_query("/person", name=OBAMA),
        with_query("/verb", verb=HOSTILE),
        with_query("/review", exact_name=HOSTILE),
    ):
        assert tab.goto(path).ok, path
        assert "<img src=x onerror=alert(1)>" in tab.inner_text("main"), path
        assert not tab.locator("[onerror], [href^=javascript], .gone").count(), path
        assert tab.evaluate("document.documentElement.scrollWidth") <= 360, path


def test_review_by_keyboard_takes_the_least_certain_first(tab, workspace):
    def speech(key="name"):
        return column(workspace, "speech.jpg", key)

    tab.goto("/review")
    expect(tab.locator(".person")).to_contain_text(MERKEL)
    press(tab, "v", "point")
    press(tab, "y")
    assert (speech("verb"), speech("confidence")[0]) == (["point", None], 1)
    expect(tab.locator(".person")).to_contain_text("40%")
    press(tab, "y")
    assert speech("labelled_by") == ["correction"] * 2
    press(tab, "u")
    press(tab, "2")
    assert speech() == [MERKEL, OBAMA]
    press(tab, "u")
    press(tab, "r", "Person 12")
    assert speech() == [MERKEL, "Person 12"]

    press(tab, "j")
    press(tab, "n")
    assert column(workspace, "handshake.jpg") == [None, "Vladimir Putin"]
    press(tab, "k")
    press(tab, "0")
    assert column(workspace, "handshake.jpg") == [None, None]
    tab.get_by_role("link", name="History").click()
    expect(tab.locator(".log li small", has_text="Tester · 20")).to_have_count(9)
    expect(tab.locator(".undone").first).to_contain_text(OBAMA)


def test_a_merge_shows_at_once_and_can_be_undone(tab, workspace):
    tab.goto(with_query("/person", name="George H. W. Bush"))
    tab.get_by_label("In every photo").fill("George W. Bush")
    press(tab, "Enter")
    expect(tab.locator(".heading")).to_contain_text("George W. Bush1 publication")
    press(tab, "u")
    assert column(workspace, "bushes.jpg") == ["George W. Bush", "George H. W. Bush"]


def test_a_photo_that_has_gone_is_said_to_have(tab, tmp_path):
    shutil.rmtree(tmp_path / "crawl")
    tab.goto("/?text=merkel")
    expect(tab.locator(".tiles .gone")).to_have_count(1)
    tab.locator(".tiles a").click()
    expect(tab.get_by_role("alert")).to_contain_text("This photo has gone")


def test_without_topics_the_page_says_how_to_get_them(tab):
    tab.goto("/topics")
    expect(tab.locator("code")).to_contain_text("wdw topics")


def test_the_colours_follow_the_system(tab):
    def brightness(scheme):
        tab.emulate_media(color_scheme=scheme)
        return int(tab.evaluate(r"getComputedStyle(document.body).backgroundColor.match(/\d+/)[0]"))

    tab.goto("/recognize")
    assert brightness("dark") < 50 < 200 < brightness("light")
