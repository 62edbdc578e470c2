"""Every figure says its unit, and equals both `wdw count` and the page that it opens."""

import csv
import re
from datetime import date
from functools import cache
from urllib.parse import parse_qsl, urlsplit

import pytest
from bs4 import BeautifulSoup

from support.results import MERKEL, OBAMA, PUTIN, Face, Page, invoke, photo_id_of, published, write_topics
from wdw.web.rendering import address as with_query

SHAKE, MARCH = "shake hands", {"published": date(2015, 3, 31)}
SUMMIT = [Face(OBAMA, SHAKE, action="wave"), Face(PUTIN, SHAKE, action="wave"), Face(verb=SHAKE)]
PAGES = [
    Page("summit.jpg", SUMMIT, [MERKEL], MARCH),
    Page("summit-again.jpg", SUMMIT, details={"published": date(2015, 5, 1)}, photo="summit.jpg"),
    Page("twice.jpg", [Face(OBAMA, "wave"), Face("Barry Obama", "wave")], details=MARCH),
    Page("nathalie.jpg", [Face(OBAMA), Face("Nathalie")]),
    Page("baye.jpg", [Face(OBAMA), Face("Nathalie Baye")]),
    Page("stranger.jpg", [Face()], details={"face_group": "ab", "copy_group": "stranger"}),
    Page("stranger-cropped.jpg", [Face()], details={"face_group": "ab", "copy_group": "stranger"}),
    Page("landscape.jpg", []),
]
OPTIONS = {"id": "name-id", "pictured_with": "with"}


@pytest.fixture
def workspace(tmp_path):
    workspace = published(tmp_path, PAGES)
    write_topics(workspace, [PAGES[:3], PAGES[3:]])
    invoke(workspace, "merge", "Barry Obama", OBAMA)
    return workspace


def soup(client, address):
    response = client.get(address)
    assert response.status_code == 200, address
    return BeautifulSoup(response.text, "lxml").main


def figures_in(element):
    """Maps each unit to its number. A bar of the timeline has its unit in its label and its heading."""
    labelled = re.findall(r": (.*)", element.get("aria-label", ""))
    texts = labelled or [count.text for count in element.select(".count")]
    found = (re.fullmatch(r"(\d+) (publication|photo|picture)s?", text) for text in texts)
    return {f"{match[2]}s": int(match[1]) for match in found}


def test_every_figure_equals_the_count_and_the_page_that_it_opens(client, workspace):
    @cache
    def counted(query, unit):
        options = [f"--{OPTIONS.get(key, key).replace('_', '-')}={value}" for key, value in parse_qsl(query)]
        table = invoke(workspace, "count", "--by=outlet", "--csv", f"--unit={unit}", *options).stdout
        return sum(int(row[unit]) for row in csv.DictReader(table.splitlines()))

    waiting, stated, promised = ["/", "/people", "/verbs", "/topics", "/groups"], {}, []
    while waiting:
        if (address := waiting.pop()) in stated:
            continue
        page = soup(client, address)
        stated[address] = figures_in(page.select_one(".heading, [role=status]"))
        for unit, number in stated[address].items():
            if unit == "photos":
                assert number == len(page.select(".tiles li")), address
            else:
                assert number == counted(urlsplit(address).query, unit), address
        for link in page.select("a:has(.count)"):
            promised.append((link["href"], figures_in(link)))
            waiting.append(link["href"])
        for number in page.select("a :not(.count, time, kbd, .sure):not(:has(*))"):
            assert not number.text.strip().isdecimal(), f"{address} has a number with no unit"
    for address, figures in promised:
        assert figures.items() <= stated[address].items(), address
    linked = {key for address, _ in promised for key, _ in parse_qsl(urlsplit(address).query)}
    assert linked >= {
        "id",
        "verb",
        "action",
        "pictured_with",
        "captioned_with",
        "since",
        "topic",
        "face_group",
    }
    assert stated["/"] == {"publications": 7, "photos": 6, "pictures": 5}


def test_somebody_who_is_twice_in_a_photo_after_a_merge_is_not_their_own_companion(client):
    page = soup(client, with_query("/person", name=OBAMA))
    assert figures_in(page.select_one(".heading")) == {"publications": 5}
    assert OBAMA not in page.select_one("#lists").text
    assert f"with {OBAMA}" not in page.text


def test_a_timeline_shows_each_month_and_its_number(client):
    bars = soup(client, with_query("/person", name=OBAMA)).select(".timeline li")
    assert [bar.text.split() for bar in bars] == [["2", "2015-03"], ["2015-04"], ["1", "2015-05"]]


@pytest.mark.parametrize("address", [with_query("/person", name=OBAMA), "/verb?verb=wave", "/topics"])
def test_a_list_that_is_cut_says_so_and_leads_to_the_rest(client, tmp_path, address):
    pages = [Page(f"{n}.jpg", [Face(OBAMA, "wave"), Face(f"Guest {n}", "wave")]) for n in range(11)]
    write_topics(published(tmp_path, pages), [pages])
    cut = soup(client, address).select_one(".cut")
    assert "the first 8" in cut.text
    assert len(cut.find_previous("ol").select("li")) == 8
    whole = soup(client, cut.a["href"])
    assert not whole.select(".cut")
    assert len({name.text for name in whole.select(".bars .who") if "Guest" in name.text}) == 11


def test_named_people_come_first_on_a_photos_page(client, tmp_path):
    published(tmp_path, [page := Page("crowd.jpg", [Face(), Face(PUTIN), Face(), Face(MERKEL)])])
    cards = soup(client, f"/photo/{photo_id_of(page)}").select(".person p > :first-child")
    assert [card.text for card in cards] == [PUTIN, MERKEL, "Unnamed", "Unnamed"]


def test_skipped_says_which_rows_were_used_all_the_same(client, tmp_path):
    outcomes = {
        ("summit.jpg", "unread_value"): "Used all the same",
        ("baye.jpg", "caption_too_long"): "Used all the same",
        ("shards", "shrunk_photos"): "Used all the same",
        ("huge.jpg", "caption_too_long"): "Left out",
        ("gone.jpg", "unread_value"): "Left out",
        ("gone.jpg", "missing_photo"): "Left out",
        ("landscape.jpg", "no_face"): "Only its caption is used",
    }
    published(
        tmp_path, PAGES, [{"file_name": name, "reason": why, "source": "crawl"} for name, why in outcomes]
    )
    page = soup(client, "/skipped")
    rows = ([next(cell.stripped_strings) for cell in row.select("td")] for row in page.select("tr:has(td)"))
    assert {(name, reason): outcome for name, reason, outcome in rows} == outcomes
    assert "Of 7 entries, 3 were used" in page.text
