import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.described import BUSH, described
from support.results import Face, Page, invoke, published
from wdw_core.errors import WdwError
from wdw_core.store.queries import Catalog, Filter, count, search, select


@pytest.fixture(scope="module")
def catalog(tmp_path_factory):
    return Catalog(described(tmp_path_factory.mktemp("described")))


def files(catalog, text=None, **filters):
    return [name.removesuffix(".jpg") for name in search(catalog, text, **filters)["file_name"].to_pylist()]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("President Bush waving", ["plane", "crowd"]),
        ("show me photos of former US President George W. Bush waving", ["plane", "crowd"]),
        ("british prime minister blair", ["handshake"]),
        ("bush and blair shaking hands", ["handshake"]),
        ("Prime Minister Blair shakes hands with President Bush", ["handshake"]),
        ("blair's handshake with bush", ["handshake"]),
        ("putin and xi together", ["pair", "summit"]),
        ("putin, xi and modi", ["summit"]),
        ("blair or schroeder", ["handshake", "treaty"]),
        ("anyone with blair", ["handshake"]),
        ("bush waves to the crowd", ["crowd"]),
        ("bush waves to his supporters", ["plane", "crowd"]),
        ("blair waves to the crowd", []),
        ("holding hands", ["pair", "pair"]),
        ("federer holding his head", []),
        ("Modi with folded hands", ["greeting"]),
        ("anyone signing a document", ["treaty"]),
        ("federer trophy", ["trophy"]),
        ("Federer's trophy", ["trophy"]),
        ("federer at wimbledon", ["trophy"]),
        ("federer giving a speech", ["serve"]),
        ("federer zuerich", ["serve"]),
        ("putin at the White House", ["summit"]),
        ("white", ["goal"]),
        ("mandela", ["plane"]),
        ("umbrellas", []),
        ("bush without blair", []),
        ("bush -blair", []),
        ("of the", []),
    ],
)
def test_a_request_is_understood(catalog, text, found):
    assert sorted(files(catalog, text)) == sorted(found)


@pytest.mark.parametrize(
    ("typed", "found"),
    [*((name, "treaty") for name in ("Schröder", "gerhard schro\u0308der", "schroeder"))]
    + [(name, "goal") for name in ("Mueller", "thomas mueller", "muller", "MÜLLER")],
)
def test_umlauts_match_either_way_round(catalog, typed, found):
    assert files(catalog, typed) == files(catalog, name=typed) == [found]


def test_a_title_is_no_name_though_a_garbled_name_holds_it(tmp_path):
    pages = [Page("junk.jpg", [Face("Prime Minister Theres May")]), Page("modi.jpg", [Face("Narendra Modi")])]
    catalog = Catalog(published(tmp_path, pages))
    assert files(catalog, "Indian Prime Minister Modi") == ["modi"]
    assert files(catalog, "Prime Minister May") == ["junk"]


def test_a_participle_is_no_misspelt_name(tmp_path):
    catalog = Catalog(published(tmp_path, [Page("serena.jpg", [Face("Serena Williams")])]))
    assert [term.role for term in select(catalog, Filter("serena serving")).meaning.terms] == [
        "name",
        "description",
    ]


def test_an_action_word_finds_verbs_and_then_what_is_seen(catalog):
    assert files(catalog, "waving") == ["plane", "crowd", "summit"]
    assert files(catalog, "modi saluted") == files(catalog, action="wave") == ["summit"]
    assert files(catalog, verb="waving") == ["plane", "crowd"]


def test_a_word_of_the_caption_comes_after_the_actions_seen(tmp_path):
    pages = [
        Page("word.jpg", [Face(BUSH, confidence=1.0)], details={"caption": "Bush at West Point."}),
        Page("seen.jpg", [Face(BUSH, confidence=0.6, action="point")]),
    ]
    workspace = published(tmp_path, pages)
    assert files(Catalog(workspace), "bush pointing") == ["seen", "word"]
    done = invoke(workspace, "search", "bush pointing")
    assert "or in the caption: pointing" in done.stderr
    assert "point (0." in done.stdout


def test_the_command_says_how_it_read_the_words(catalog):
    notes = invoke(catalog.workspace, "search", "President Bush waves to his supporters").stderr
    for line in (
        f"Name: {BUSH}",
        "Verb or action: wave",
        "title, and not searched for: President",
        "has it: supporters",
    ):
        assert line in notes
    done = invoke(catalog.workspace, "search", "federer trophy")
    assert "In the caption: trophy" in done.stderr
    assert "Federer holds his trophies" in done.stdout
    assert "--actions" not in done.stderr


@pytest.mark.parametrize("arguments", [["juggling torches"], ["blair waving", "--json"]])
def test_an_empty_search_says_what_vectors_would_add_and_cost(catalog, arguments):
    assert "1.5 GB" in invoke(catalog.workspace, "search", *arguments).stderr
    with pytest.raises(WdwError, match=r"--actions.*1\.5 GB"):
        search(catalog, looks="juggling")


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("TROPHY federer", {"trophy"}),
        ('"white house" waving', {"crowd", "plane"}),
        ('"house white"', set()),
        ("zurich", {"serve"}),
        ("schröder", {"treaty"}),
        ("row", set()),
        ("umbrella", {"rain"}),
        ("%", {"rain"}),
        ("東京", {"rain"}),
        (".*x", set()),
        (["treaty", "umbrella"], {"treaty", "rain"}),
    ],
)
def test_caption_finds_whole_words(catalog, text, found):
    assert set(files(catalog, caption=text)) == found


@pytest.mark.parametrize(
    ("filters", "found"),
    [
        ({"credit": "jorg"}, {"crowd"}),
        ({"credit": "reuters", "caption": "rain"}, {"rain"}),
        ({"rights": "cc by"}, {"plane"}),
        ({"source": "CRAWL", "name": "blair"}, {"handshake"}),
        ({"source": "elsewhere"}, set()),
        ({"where": "desk name=politics"}, {"crowd"}),
        ({"where": ["deskName=politics", "manifest.desk_name=travel"]}, {"crowd", "plane"}),
        ({"where": ["desk_name=travel", "a/b'=7"]}, {"plane"}),
        ({"where": "tags=usa"}, {"crowd"}),
        ({"where": "tags=", "name": "bush"}, {"plane", "handshake"}),
    ],
)
def test_filters_of_a_documents_details(catalog, filters, found):
    assert set(files(catalog, **filters)) == found


def test_an_unknown_column_is_refused_with_the_known_ones(catalog):
    with pytest.raises(WdwError, match=r"no column 'dsk'.*Desk Name"):
        count(catalog, ["name"], where="dsk=1")


WORDS = [
    "with",
    "and",
    "or",
    "president",
    "of",
    "bush",
    "white",
    "waving",
    "the",
    "hands",
    "qq",
    '"',
    "\\",
    "'s",
]


@given(st.text(max_size=30) | st.lists(st.sampled_from(WORDS), max_size=6).map(" ".join))
def test_any_words_can_be_read(catalog, text):
    for field in ("text", "caption"):
        assert select(catalog, Filter(**{field: text})).size() >= 0
