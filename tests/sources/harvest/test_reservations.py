import json

import pytest

from wdw_core.errors import UnusableError
from wdw_core.sources.harvest.permissions import Reservations, Robots

ALL, US = "User-agent: *\n", "User-agent: Whos-Doing-What\n"


def refuses(rules, path):
    try:
        rules.check(f"https://news.example{path}")
    except UnusableError as error:
        return error.reason == "mining_forbidden"
    return False


@pytest.mark.parametrize(
    ("robots", "refused"),
    [
        (ALL + "Content-Signal: search=yes,ai-train=no\nAllow: /", True),
        (ALL + "content-signal : ai-input=no # no models", True),
        (ALL + "Content-Signal: search=no, ai-train=yes", False),
        (ALL + "# Content-Signal: ai-train=no", False),
        ("Content-Signal: ai-train=no\n" + ALL + "Allow: /", True),
        (ALL + "Content-Usage: train-ai=n;note=1", True),
        (ALL + "Content-Usage: bots=n", True),
        (ALL + "Content-Usage: train-genai=n, search=n", False),
        (ALL + "Content-Usage: train-ai=n, train-ai=y", False),
        (ALL + "Content-Usage: train-ai=n\nContent-Usage: train-ai=y", True),
        (ALL + "Content-Usage: /news/ train-ai=y\nContent-Usage: train-ai=n", False),
        (ALL + "Content-Usage: /news/ search=y\nContent-Usage: train-ai=n", True),
        (ALL + "Content-Usage: /sport/ train-ai=n", False),
        (ALL + "Content-Signal: /%6Eews/*.jpg$\tai-train=no", True),
        ("User-agent: other\nContent-Signal: ai-train=no\n" + ALL + "Allow: /", False),
        (ALL + "User-agent: other\nContent-Signal: ai-train=no", True),
        (ALL + "Allow: /\n\n" + ALL + "Content-Signal: ai-train=no", True),
        (ALL + "Content-Signal: ai-train=no\n" + US + "Allow: /", False),
        (US + "Content-Usage: train-ai=n\n" + ALL + "Content-Usage: train-ai=y", True),
    ],
)
def test_preferences_in_robots_txt_bind_by_group_and_longest_path(robots, refused):
    assert refuses(Robots(robots.encode()), "/news/a.jpg") == refused


@pytest.mark.parametrize(
    ("location", "path", "refused"),
    [
        ("/café/", "/caf%c3%a9/a.jpg", True),
        ("/caf%C3%A9/", "/café/a.jpg", True),
        ("/~ann/", "/%7Eann/a.jpg", True),
        ("/%7eann/", "/~ann/a.jpg", True),
        ("/my photos/", "/my%20photos/a.jpg", True),
        ("/foo-%24", "/foo-$", True),
        ("*.jpg$", "/x/a.jpg", True),
        ("*.jpg$", "/x/a.jpg.png", False),
        ("/a/b", "/a%2Fb", False),
        ("/x\nDisallow: /", "/a.jpg", False),
    ],
)
def test_tdmrep_paths_match_in_any_percent_encoding(location, path, refused):
    rules = Reservations(json.dumps([{"location": location, "tdm-reservation": 1}]).encode())
    assert refuses(rules, path) == refused


@pytest.mark.parametrize("failure", ["hangs up", "fails", "redirects to nonsense"])
def test_a_tdmrep_json_that_cannot_be_had_reserves_nothing(site, crawl, failure):
    answers = {
        "hangs up": None,
        "fails": (500, {}, b""),
        "redirects to nonsense": (302, {"Location": "x:"}, b""),
    }
    site.routes["/.well-known/tdmrep.json"] = lambda handler: answers[failure]
    assert crawl.harvest(site.page("/a", "/p.jpg")).photos == 1


def test_a_refused_page_is_not_fetched_and_a_refused_photo_not_kept(site, crawl):
    site.serve("/robots.txt", ALL + "Content-Signal: /kept/ ai-train=no")
    marked = site.photo("/q.jpg", {"Content-Usage": "search=y, train-ai=n"})
    kept = site.page("/kept/a", "/r.jpg")
    assert crawl.harvest(site.page("/a", "/p.jpg", "/q.jpg"), kept).photos == 1
    assert crawl.skipped == dict.fromkeys([kept, marked], "mining_forbidden")
    assert "/kept/a" not in site.requests
