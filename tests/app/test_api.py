"""`import wdw` on a result that is written by hand."""

import io
from datetime import date, datetime
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from bs4 import BeautifulSoup
from IPython.core.formatters import DisplayFormatter
from PIL import ImageOps

import wdw
from support.results import HEIGHT, MERKEL, NEWS, OBAMA, PUTIN, STRANGE, WIDTH, Face, Page, invoke, published
from wdw_core.text.safe import one_line

FORMS_OF_A_ROW = {
    "dict": lambda table: table.to_pylist()[0],
    "arrow": lambda table: table,
    "frame": lambda table: table.to_pandas(),
    "series": lambda table: table.to_pandas().iloc[0],
    "tuple": lambda table: next(table.to_pandas().itertuples()),
    "nullable tuple": lambda table: next(table.to_pandas().convert_dtypes().itertuples()),
    "few columns": lambda table: table.select(["file_name", "person"]),
}


@pytest.fixture(scope="module")
def news(tmp_path_factory):
    return wdw.open(published(tmp_path_factory.mktemp("news"), NEWS).root)


@pytest.fixture
def opened(tmp_path):
    return wdw.open(published(tmp_path, NEWS).root)


@pytest.mark.parametrize(
    "until", ["2015-03", date(2015, 3, 31), datetime(2015, 3, 31, 9), pd.Timestamp("2015-03-31")]
)
def test_a_date_may_come_in_any_form(news, until):
    assert news.search("obama", since=2015, until=until)["file_name"].to_pylist() == ["wave.jpg"]


def test_search_and_count_take_the_commands_options(news):
    found = news.search(name="barack", order="newest", limit=1)
    assert type(found) is pa.Table and found["file_name"].to_pylist() == ["handshake.jpg"]
    assert news.search(with_="putin") == news.search(pictured_with=["putin"]) == found
    assert not news.search(name=[]) and news.search(name=None) == news.search("")
    [waving] = news.count("name", "waving", limit=1).to_pylist()
    assert waving == {"name": OBAMA, "publications": 2, "expected": 1.8, "low": 1, "high": 2}
    assert news.count("name,captioned-with") == news.count(["name", "captioned_with"])


@pytest.mark.parametrize(
    "call",
    [
        lambda news: news.search(order="best"),
        lambda news: news.search(limit=-1),
        lambda news: news.search(since="soon"),
        lambda news: news.search(name=""),
        lambda news: news.count("colour"),
        lambda news: news.sql("FROM nowhere"),
        lambda news: news.export("out.json"),
        lambda news: news.image(news.search("obama")),
        lambda news: news.image("wave.jpg", crop="feet"),
        lambda news: news.image("wave.jpg", crop="face"),
        lambda news: news.correct("wave.jpg", name=PUTIN),
        lambda news: news.correct(news.search("merkel"), PUTIN),
    ],
)
def test_bad_input_raises_the_products_error(news, call):
    with pytest.raises(wdw.WdwError):
        call(news)


@pytest.mark.parametrize("size", [0, -1, (100, 100)])
def test_a_wrong_size_is_not_blamed_on_the_photo(news, size):
    with pytest.raises(wdw.WdwError, match="The size is a whole number"):
        news.image("wave.jpg", size=size)


def test_a_missing_value_from_pandas_is_no_text(opened):
    unnamed = opened.sql("FROM annotations WHERE name IS NULL LIMIT 1").to_pandas().convert_dtypes()
    opened.correct(next(unnamed.itertuples()), confirm=True)
    opened.merge(MERKEL, "Nan Naomi None")
    assert not opened.search(name=pd.NA) and not opened.search(name=np.nan)
    assert opened.search(name=[None, pd.NA, "putin"]) == opened.search(name="putin")


def test_an_empty_path_does_not_mean_the_working_folder(news, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(wdw.WdwError, match="path is empty"):
        news.export("", "xmp")


def test_an_open_file_is_not_read_as_a_photo_on_each_line(news):
    with pytest.raises(TypeError, match="not BytesIO"):
        news.recognize(io.BytesIO(b"a\nb"))


def test_a_table_of_corrections_takes_no_other_request(opened, tmp_path):
    (table := tmp_path / "fixes.csv").write_text("file_name,person,name\nwave.jpg,0,Ada King\n")
    with pytest.raises(wdw.WdwError, match="no other"):
        opened.correct(csv=table, nobody=True)
    assert not opened.history()


def test_undo_takes_only_rows_of_the_history(opened):
    stored = opened.correct("wave.jpg", 0, name="Ada King", verb="smile")
    with pytest.raises(wdw.WdwError, match="correction_id"):
        opened.undo(opened.search("ada"))
    assert len(opened.undo(stored.to_pandas())) == 2 and not opened.search("ada")


def test_sql_takes_a_pandas_rows_values_and_sees_no_variable_of_the_products(news):
    row = news.search("merkel").to_pandas().iloc[0]
    query = "FROM annotations WHERE person = $person AND name IN $names"
    assert len(news.sql(query, person=np.int32(row["person"]), names=np.array([MERKEL]))) == 1
    with pytest.raises(wdw.WdwError, match="files does not exist"):
        news.sql("FROM files")


def test_an_unknown_filter_is_not_ignored(news):
    with pytest.raises(TypeError, match="'nmae' is no filter"):
        news.search(nmae="obama")


def test_sql_knows_the_documents_and_leaves_no_trace(news):
    news.sql("DROP VIEW annotations")
    query = "SELECT location FROM annotations JOIN documents USING (document_id) WHERE name = $name"
    assert len(news.sql(query, name=MERKEL)) == len(news.search("merkel")) == 1


def test_a_dry_run_removes_nothing(news):
    assert news.remove("wave.jpg", dry_run=True) == wdw.Removed(documents=1, photos=1)
    assert news.sql("FROM documents WHERE file_name = 'wave.jpg'")


def test_the_suffix_gives_the_format(news, tmp_path):
    exported = news.export(tmp_path / "out.CSV", text="waving", min_confidence=0.82)
    assert exported.persons == len(pd.read_csv(exported.path)) == 2 and exported.card.exists()


@pytest.mark.parametrize("form", FORMS_OF_A_ROW)
def test_a_row_in_any_form_is_shown_and_corrected(opened, form):
    row = FORMS_OF_A_ROW[form](opened.sql("FROM annotations WHERE file_name = 'speech.jpg' AND person = 1"))
    assert opened.image(row, "face").size == (64, 96)
    stored = opened.correct(row, name="Ada King", verb="waving", author="Tester")
    assert opened.search("ada waves").select(["file_name", "person"]).to_pylist() == [
        {"file_name": "speech.jpg", "person": 1}
    ]
    assert opened.history() == stored
    opened.undo(stored)
    assert not opened.search("ada")


def test_another_writers_change_shows_and_an_outdated_row_confirms_nothing(opened):
    row = opened.search("merkel")
    invoke(opened.storage, "correct", "speech.jpg", "--person", 0, "--name", "Ada King")
    assert not opened.search("merkel")
    with pytest.raises(wdw.WdwError, match="is now Ada King"):
        opened.correct(row, confirm=True)


@pytest.mark.parametrize("orientation", [1, 3, 6])
def test_an_image_is_upright_and_a_body_crop_holds_the_raised_arm(tmp_path, orientation):
    page = Page("a.jpg", [Face(OBAMA, raised="left")], orientation=orientation)
    opened = wdw.open(published(tmp_path, [page]).root)
    assert ImageOps.exif_transpose(opened.image("a.jpg")).size == (WIDTH, HEIGHT)
    assert opened.image("a.jpg", size=100).size == (100, 75)
    face = np.asarray(opened.image(opened.search(), "face"))
    assert face[20:76, 14:50].min() > 200 > 50 > face[:15].max()
    assert opened.image(opened.search(), "body").size == (125, 240)
    next((tmp_path / "crawl").iterdir()).unlink()
    with pytest.raises(wdw.WdwError, match=r"a\.jpg cannot be shown"):
        opened.image(opened.search())


def test_a_notebook_shows_a_table_with_its_text_as_text(tmp_path, monkeypatch):
    # A whole shell would replace the main module and the hooks of this process.
    shell = SimpleNamespace(display_formatter=DisplayFormatter())
    monkeypatch.setattr("IPython.get_ipython", lambda: shell)
    table = wdw.open(published(tmp_path, STRANGE).root).search()
    page = BeautifulSoup(shell.display_formatter.format(table)[0]["text/html"], "lxml")
    assert {tag.name for tag in page.body.find_all()} == {"table", "tr", "th", "td", "p"}
    assert one_line(STRANGE[0].faces[0].name) in [cell.text for cell in page.find_all("td")]
