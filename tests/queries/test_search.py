from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.results import ERDOGAN, HOSTILE, MERKEL, NEWS, OBAMA, PUTIN, STRANGE, published, write_topics
from wdw_core.errors import WdwError
from wdw_core.store.queries import Catalog, Filter, search, select
from wdw_core.store.queries.hits import best_photos, hits
from wdw_core.workspace import schemas

BUSHES = {"George W. Bush", "George H. W. Bush"}


def found(catalog, column, **typed):
    return [row[column] for row in hits(select(catalog, Filter.parse(typed)), "confidence")]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("OBAMA", {OBAMA, "Michelle Obama"}),
        ("obama, barack", {OBAMA}),
        ("merk", {MERKEL}),
        ("erdogan", {ERDOGAN}),
        ("Mérkel", {MERKEL}),
        ("walesa", {"Lech Wałęsa"}),
        ("o’rourke", {"Beto O'Rourke"}),
        ("ki moon", {"Ban Ki-moon"}),
        ("ЗЕЛЕНСКИЙ", {"Владимир Зеленский"}),
        ("george bush", BUSHES),
        ("george w bush", {"George W. Bush"}),
        ("dubya", {"George W. Bush"}),
        ("bama", set()),
        ("%", set()),
    ],
)
def test_names_forgive_case_accents_and_missing_parts(catalog, text, names):
    assert set(found(catalog, "name", text=text)) == set(found(catalog, "name", name=text)) == names


@pytest.mark.parametrize(
    ("text", "verbs"),
    [
        *((form, {"wave"}) for form in ("wave", "waves", "Waved", "waving", "is waving")),
        *((form, {"shake hands"}) for form in ("shook hands", "shaking hands", "shakes")),
        *((form, {"hug", "embrace"}) for form in ("hugging", "embraced", "cuddles")),
        ("spoke", {"address"}),
        ("sat", {"sit"}),
        ("cries", {"cry"}),
        ("running", {"run"}),
        ("clenching his fists", {"clench fist"}),
    ],
)
def test_verbs_forgive_tense_and_synonyms(catalog, text, verbs):
    assert set(found(catalog, "verb", text=text)) == set(found(catalog, "verb", verb=text)) == verbs


@pytest.mark.parametrize(
    ("text", "files"),
    [
        ("obama waving", ["wave.jpg", "michelle.jpg", "wave-again.jpg"]),
        ("waving michelle", ["michelle.jpg"]),
        ("obama shaking hands with putin", ["handshake.jpg"]),
        ("putin and obama", ["handshake.jpg"]),
        ("merkel waving", []),
    ],
)
def test_text_holds_a_name_a_verb_and_a_companion(catalog, text, files):
    assert found(catalog, "file_name", text=text) == files


def test_a_name_may_be_a_verb(catalog):
    assert found(catalog, "name", text="tim cook") == ["Tim Cook"]
    assert (
        found(catalog, "name", text="ramsay cook")
        == found(catalog, "name", text="cooking")
        == ["Gordon Ramsay"]
    )


@pytest.mark.parametrize(
    ("typed", "label"),
    [
        ({"text": "obamma waving"}, "Barack Obama waving"),
        ({"text": "obama wavng"}, "obama wave"),
        ({"text": "angela merkle"}, MERKEL),
        ({"text": "wavng"}, "wave"),
        ({"name": "puttin"}, PUTIN),
        ({"verb": "embarce"}, "embrace"),
    ],
)
def test_a_near_miss_suggests_a_search_that_finds_something(catalog, typed, label):
    selection = select(catalog, Filter.parse(typed))
    suggestion = selection.meaning.suggestions[0]
    assert (selection.size(), suggestion.label) == (0, label)
    assert select(catalog, suggestion.filter).size()


def test_nonsense_suggests_nothing(catalog):
    assert not select(catalog, Filter("qqqzzz")).meaning.suggestions


@pytest.mark.parametrize(
    ("typed", "files"),
    [
        ({"since": "2015-04"}, ["wave-again.jpg", "handshake.jpg"]),
        ({"until": "2015-03"}, ["wave.jpg"]),
        ({"since": "2015", "until": "2015"}, ["wave.jpg", "wave-again.jpg"]),
        ({"until": "2014"}, []),
        ({"min_confidence": "0.7"}, ["wave.jpg", "wave-again.jpg", "handshake.jpg"]),
        ({"min_confidence": "0.81"}, ["wave.jpg"]),
        ({"outlet": "CAFE"}, ["wave.jpg"]),
        ({"pictured_with": "putin"}, ["handshake.jpg"]),
        ({"captioned_with": "putin"}, ["wave.jpg", "handshake.jpg"]),
        ({"pictured_with": "obama"}, []),
    ],
)
def test_filters_narrow_a_search(catalog, typed, files):
    assert found(catalog, "file_name", name="barack", **typed) == files


@pytest.mark.parametrize(
    "typed",
    [
        {"since": "May"},
        {"until": "2015-02-30"},
        {"min_confidence": "nan"},
        {"topic": "-1"},
        {"text": "\udcff"},
    ],
)
def test_a_bad_filter_is_refused_by_its_name(typed):
    with pytest.raises(WdwError, match=next(iter(typed)).replace("_", " ")):
        Filter.parse(typed)


@given(
    st.text()
    | st.lists(st.sampled_from(["with", "and", "obama", "waving", "is", "'", "$term0", "\0"])).map(" ".join)
)
def test_any_text_can_be_searched_for(catalog, text):
    everybody = select(catalog, Filter()).size()
    for field in ("text", "verb", "captioned_with", "outlet"):
        assert select(catalog, Filter(**{field: text})).size() < everybody


def test_strange_names_and_folders_stay_text(tmp_path):
    catalog = Catalog(published(tmp_path / "it's [a]*" / "name=x", STRANGE))
    assert found(catalog, "name", name=HOSTILE) == found(catalog, "name", exact_name=HOSTILE) == [HOSTILE]


def test_topics_filter_once_they_exist(tmp_path):
    catalog = Catalog(published(tmp_path, NEWS))
    with pytest.raises(WdwError, match="wdw topics"):
        select(catalog, Filter(topic=0))
    write_topics(catalog.workspace, [[NEWS[4]], [NEWS[2]]])
    assert found(catalog, "name", topic="0") == ["Michelle Obama"]


def test_a_catalog_keeps_to_its_result_and_says_when_that_has_gone(tmp_path):
    catalog = Catalog(published(tmp_path, NEWS[:1]))
    published(tmp_path, NEWS)
    assert not catalog.is_current
    assert len(search(catalog)) == 2
    published(tmp_path, NEWS)
    with pytest.raises(WdwError, match="replaced"):
        search(catalog)


def test_pages_of_photos_show_each_photo_once(catalog):
    selection = select(catalog, Filter())
    paged = [photo for skip in range(len(NEWS)) for photo in best_photos(selection, "newest", 1, skip)]
    assert paged == best_photos(selection, "newest", 100)
    assert len({persons[0]["photo_id"] for persons in paged}) == len(paged) == len(NEWS) - 1
    assert [persons[0]["day"] for persons in paged[:3]] == [date(2016, 9, 5), date(2015, 4, 1), None]


def test_python_gets_the_annotations_own_columns(news):
    table = search(Catalog.open(news.root), "obama waving", since=date(2015, 4, 1))
    assert table.schema.equals(schemas.ANNOTATIONS)
    pytest.importorskip("pandas")
    assert list(table.to_pandas()["file_name"]) == ["wave-again.jpg"]
