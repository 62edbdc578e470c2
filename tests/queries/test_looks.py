import csv
import json
from dataclasses import replace

import pytest
from bs4 import BeautifulSoup
from PIL import Image
from starlette.testclient import TestClient

import wdw
from support.described import FEDERER, PAGES, XI, described, made_up_vectors
from support.results import Face, Page, box_of_person, invoke, photo_id_of, published
from wdw.web.app import gallery
from wdw_core.store.queries import looks
from wdw_core.vision.siglip import texts
from wdw_core.workspace import schemas
from wdw_core.workspace.vectors import vectors_row


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    return described(tmp_path_factory.mktemp("looks"), with_vectors=True)


@pytest.fixture
def sent(monkeypatch):
    """The texts that go to the network, which is made up."""
    sent = []
    monkeypatch.setattr(texts, "text_vectors", lambda given: sent.extend(given) or made_up_vectors(given))
    looks._vector.cache_clear()
    yield sent
    looks._vector.cache_clear()


def rows(workspace, text=None, **filters):
    table = wdw.open(workspace.root).search(text, **filters)
    assert table.schema.equals(schemas.ANNOTATIONS)
    return [(row["file_name"], row["person"]) for row in table.to_pylist()]


def test_looks_ranks_everybody_and_photos_with_no_face(workspace, sent):
    found = rows(workspace, looks="an umbrella")
    assert found[:2] == [("rain.jpg", None), ("summit.jpg", 1)]
    assert len(found) == len(set(found)) == sum(len(page.faces) or 1 for page in PAGES)
    assert rows(workspace, looks="an umbrella", name="xi") == [("summit.jpg", 1), ("pair.jpg", 1)]


def test_counts_and_other_orders_take_only_what_plainly_looks_so(workspace, sent):
    [counted] = wdw.open(workspace.root).count(looks="an umbrella").to_pylist()
    assert (counted["name"], counted["publications"]) == (XI, 1)
    either = rows(workspace, looks=["an umbrella", "a trophy"], order="newest")
    assert {name for name, _ in either} == {"rain.jpg", "summit.jpg", "trophy.jpg", "winner.jpg"}


def test_other_words_put_captions_first_and_then_rank_by_looks(workspace, sent):
    assert [name for name, _ in rows(workspace, "federer trophy")] == [
        "trophy.jpg",
        "winner.jpg",
        "serve.jpg",
    ]
    assert [name for name, _ in rows(workspace, "federer holding a trophy")] == ["trophy.jpg", "winner.jpg"]
    assert [name for name, _ in rows(workspace, "bush waves to the crowd")] == ["crowd.jpg", "plane.jpg"]
    assert "a photo of a person waving to the crowd." in sent


def test_words_that_nobody_plainly_fits_only_rank(workspace, sent):
    for order in ("confidence", "newest"):
        assert rows(workspace, "anyone signing a document", order=order) == [("treaty.jpg", 0)]
    assert "Only sets the order" in invoke(workspace, "count", "anyone signing a document").stderr
    assert "only the nearest" in invoke(workspace, "search", "blair umbrella").stderr
    assert "only the nearest" not in invoke(workspace, "search", "xi umbrella").stderr
    assert "--looks" in invoke(workspace, "search", "blair waving").stderr


@pytest.mark.parametrize(
    ("text", "described"),
    [
        ("blair close-up", ["close up"]),
        ("blair fist pump", ["fist pump"]),
        ("blair looking tired", ["a person looking tired"]),
        ("bush waving at the White House", []),
    ],
)
def test_the_network_gets_the_words_that_describe(workspace, sent, text, described):
    assert rows(workspace, text)
    assert sent[:1] == [f"a photo of {words}." for words in described]


@pytest.mark.parametrize("text", ["Barack Obama", "angela merkel smiling", "Chirac", "Federer with Agassi"])
def test_looks_do_not_identify_a_stranger(workspace, sent, text):
    assert "looks identify nobody" in invoke(workspace, "search", "--looks", text).stderr
    assert not rows(workspace, looks=text) and not sent


@pytest.mark.parametrize("text", ["Hund", "Roter Teppich", "Christmas tree", "a Labrador", "faire du vélo"])
def test_things_and_foreign_words_are_no_strangers(workspace, sent, text):
    assert rows(workspace, looks=text)
    assert sent[0] == f"a photo of {text.lower()}."


def test_names_never_go_to_the_network(workspace, sent):
    for text in ("President Bush with an umbrella", "mandela umbrella", "trump holding an umbrella"):
        rows(workspace, text)
    for text in ("Nelson Mandela with an umbrella", "bush", "a trophy for federer", "Jack White singing"):
        rows(workspace, looks=text)
    assert rows(workspace, looks=f"{FEDERER} with a trophy")[0] == ("winner.jpg", 0)
    names = {"bush", "mandela", "nelson", "trump", "federer", "roger", "jack", "white"}
    assert len(sent) > 3
    assert not names & set(" ".join(sent).replace(".", "").split())
    rows(workspace, looks="a white dress")
    assert sent[-1] == "a photo of a white dress."


@pytest.mark.parametrize(
    ("text", "better"),
    [
        ("fedrer trophy", "Roger Federer trophy"),
        ("president puttin waving", "president Vladimir Putin waving"),
        ("blare", "Tony Blair"),
        ("tony blare", "Tony Blair"),
        ("bust waving", "George W. Bush waving"),
        ("rodger fedderer", "Roger Federer"),
    ],
)
def test_a_misspelt_name_gets_a_suggestion_and_no_photos(workspace, sent, text, better):
    assert not rows(workspace, text)
    assert wdw.open(workspace.root).select(text).meaning.suggestions[0].label == better
    assert not sent


def test_names_and_verbs_need_no_network(workspace, sent):
    assert rows(workspace, "President Bush waving") and rows(workspace, "putin and xi together")
    assert rows(workspace, caption="trophy") and not sent


@pytest.mark.parametrize("option", ["--caption", "--looks"])
def test_every_output_takes_a_photo_with_no_face(workspace, sent, tmp_path, option):
    def run(command, *arguments):
        return invoke(workspace, command, option, "umbrella", *arguments)

    assert "rain.jpg" in run("search", "--sheet", tmp_path / "sheet.png").stdout
    first = json.loads(run("search", "--json").stdout.splitlines()[0])
    assert (list(first), first["person"], first["credit"]) == (schemas.ANNOTATIONS.names, None, "Reuters")
    assert "1 photo with no face" in run("count", "--by", "outlet").stderr
    for format in ("csv", "jsonl", "coco", "xmp"):
        run("export", "--format", format, "--output", tmp_path / format)
    assert "rain.jpg" in [
        row["file_name"] for row in csv.DictReader((tmp_path / "csv").read_text().splitlines())
    ]
    coco = json.loads((tmp_path / "coco").read_text())
    [image] = [image["id"] for image in coco["images"] if image["file_name"] == "rain.jpg"]
    assert image not in [person["image_id"] for person in coco["annotations"]]

    client = TestClient(gallery(workspace, "Tester"), "http://localhost:8000")
    query = f"?{option[2:]}=umbrella"
    tile = BeautifulSoup(client.get(f"/{query}").text, "html.parser").select_one(".tiles a")
    assert "No face" in tile.text
    assert "Umbrellas in 100% rain" in client.get(tile["href"]).text
    assert all(client.get(f"/{page}{query}").status_code == 200 for page in ("review", "people"))


def test_the_gallery_says_how_it_read_the_words(workspace, sent):
    page = TestClient(gallery(workspace, "Tester"), "http://localhost:8000").get("/?text=federer+trophy").text
    assert "In the caption: trophy; or looks like: trophy" in page
    assert "3 ranked" in page


def test_sheets_come_in_pages(tmp_path):
    workspace = published(tmp_path, [Page(f"{number}.jpg", [Face(XI)]) for number in range(25)])
    assert "2 pages" in invoke(workspace, "search", "--limit", 30, "--sheet", tmp_path / "found.jpg").stderr
    with Image.open(tmp_path / "found.jpg") as first, Image.open(tmp_path / "found-2.jpg") as second:
        assert first.width == 4 * second.width


def test_the_real_text_network_takes_any_language(tmp_path):
    """Each photo's vector is that of an English text."""
    shown = {"horse.jpg": "riding a horse", "guitar.jpg": "playing a guitar", "book.jpg": "reading a book"}
    workspace = published(tmp_path, pages := [Page(name, [Face()]) for name in shown])
    vectors = texts.text_vectors([f"a photo of a person {action}." for action in shown.values()])
    workspace.vectors.append(
        [
            vectors_row(vectors[[number, number]], [box_of_person(0)]) | {"photo_id": photo_id_of(page)}
            for number, page in enumerate(pages)
        ]
    )
    workspace.save(replace(workspace.settings, actions=True))
    for text, name in (("ein Mann spielt Gitarre", "guitar.jpg"), ("une femme à cheval", "horse.jpg")):
        assert rows(workspace, looks=text)[0] == (name, 0)
