import csv
import io
import json
from datetime import date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sources.crawl_files import lines, parquet, photo, read, workbook, write
from wdw_core.captions.pairs import Pair
from wdw_core.errors import WdwError
from wdw_core.sources.manifests import json_items
from wdw_core.sources.manifests.rows import read_rows
from wdw_core.store.review.requests import read_requests


@pytest.fixture
def manifest(tmp_path):
    def read_manifest(name, content, **columns):
        return read(write(tmp_path, {"a.jpg": photo(), name: content}) / name, **columns)

    return read_manifest


def dated(*values):
    return lines({"file_name": "a.jpg", "date": value} for value in values)


def test_usual_columns_are_found_and_the_rest_is_kept(manifest):
    row = {"Image Path": "a.jpg", "Description": "first", "source": "Daily", "topic": "sport"}
    row |= {"publishedAt": datetime(2024, 3, 1, 23), "license": "noai", "Photographer": "Desk"}
    row |= {"image_url": "https://photos.example/a.jpg", "url": "https://daily.example/story"}
    [entry], skips = manifest("all.parquet", parquet([row]))
    assert (entry.caption, entry.outlet, entry.credit, skips) == ("first", "Daily", "Desk", [])
    assert (entry.published, entry.page_url) == (date(2024, 3, 1), "https://daily.example/story")
    assert (entry.rights, entry.mining_forbidden) == ("noai", True)
    assert json.loads(entry.extra) == {"topic": "sport", "image_url": "https://photos.example/a.jpg"}


@pytest.mark.parametrize("source", ["", "all.csv"])
def test_chosen_columns_beat_the_usual_ones_and_must_exist(tmp_path, source):
    write(tmp_path, {"a.jpg": photo(), "all.csv": "Bild;caption;Legende\na.jpg;usual;chosen"})
    [entry], _ = read(tmp_path / source, file_name="bild", caption="Legende")
    assert (entry.caption, json.loads(entry.extra)) == ("chosen", {"caption": "usual"})
    with pytest.raises(WdwError, match=r"all\.csv has no column 'Legend'.*'Legende'"):
        read(tmp_path / source, file_name="bild", caption="Legend")


@pytest.mark.parametrize("columns", [{"headline": "title"}, {"dates": "european"}])
def test_an_unknown_choice_is_refused(manifest, columns):
    with pytest.raises(WdwError, match="choose"):
        manifest("all.jsonl", dated(None), **columns)


@pytest.mark.parametrize(
    "written",
    [
        *["2024-03-01T23:30:00-08:00", "2024/3/1", "2024:03:01 10:00:00", "20240301", 1709290000],
        *[1709290000000, "Fri, 01 Mar 2024 10:00:00 EST", "March 1st, 2024", "1-Mar-24"],
    ],
)
def test_a_date_that_has_one_reading_is_read(manifest, written):
    [entry], skips = manifest("all.jsonl", dated(written))
    assert (entry.published, skips) == (date(2024, 3, 1), [])


@pytest.mark.parametrize("written", ["01/02/2024", "March 2024", "2024", 45352, "2024-02-30", "soon", ["x"]])
def test_an_unreadable_date_is_reported_and_costs_no_photo(manifest, written):
    [entry], [notice] = manifest("all.jsonl", dated(written))
    assert (entry.published, json.loads(entry.extra)) == (None, {"date": written})
    assert notice.reason == "unread_value" and "all.jsonl, line 1" in notice.detail


@pytest.mark.parametrize(
    ("later", "columns", "expected"),
    [
        (["13/02/2024"], {}, date(2024, 2, 1)),
        (["02/13/2024"], {}, date(2024, 1, 2)),
        (["13/02/2024", "02/13/2024"], {}, None),
        ([], {"dates": "day-first"}, date(2024, 2, 1)),
        ([], {"dates": "month-first"}, date(2024, 1, 2)),
    ],
)
def test_the_column_or_the_option_settles_day_and_month(manifest, later, columns, expected):
    entries, _ = manifest("all.jsonl", dated("01/02/2024", *later), **columns)
    assert entries[0].published == expected


def test_a_bad_row_costs_only_itself_and_names_its_line(manifest):
    bad = [b"{", b"[1]", b'{"caption": "x"}', b'{"file_name": 3}', b'{"file_name": "a.jpg", "text": "\xe9"}']
    bad += [b'{"file_name": "a.jpg", "pairs": [{"verb": "wave"}]}', b"[" * 100_000]
    entries, skips = manifest("all.jsonl", b"\n".join([*bad, b'{"file_name": "a.jpg", "text": NaN}']))
    assert [entry.caption for entry in entries] == [None]
    assert [skip.reason for skip in skips] == ["bad_row"] * len(bad)
    assert all(f"line {number}:" in skip.detail for number, skip in enumerate(skips, 1))


def test_a_spreadsheets_table_is_read_and_a_split_caption_is_not(manifest):
    table = '\ufeffPhotos\r\n\r\nFile Name;Caption\r\na.jpg;"one; two"\r\n;\r\na.jpg;one; two\r\n'
    [entry], [skip] = manifest("all.csv", table)
    assert entry.caption == "one; two"
    assert "line 6: 3 cells under 2 columns" in skip.detail


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("all.csv", "file_name,caption\n".encode("utf-16-le"), "save it as UTF-8"),
        ("all.csv", "file_name,caption,caption\n", "two columns"),
        ("all.csv", "a.jpg,first\n", "no header"),
        ("all.json", '[{"file_name": "a.jpg"},\n{"file_name"', "line 2: not JSON"),
        pytest.param("all.json", f"[\n1e{'9' * 30}]", "line 2: a number is too large", id="exponent"),
        pytest.param("all.json", f"[\n{'9' * 5000}]", "line 2: a number is too large", id="digits"),
    ],
)
def test_an_unreadable_manifest_is_named_with_the_cause(manifest, name, content, message):
    with pytest.raises(WdwError, match=f"{name}.*{message}"):
        manifest(name, content)


def test_rows_need_no_photo(tmp_path):
    pairs = [{"name": "Left", "verb": "wave", "position": 2}, {"name": "Right"}]
    rows = [{"caption": "first"}, {"pairs": pairs}, {"image": "https://photos.example/a.jpg"}]
    first, second, third = read_rows(write(tmp_path, {"all.jsonl": lines(rows)}) / "all.jsonl")
    assert (first.caption, second.pairs) == ("first", (Pair("Left", "wave", 2), Pair("Right")))
    assert (third.file_name, third.url) == (None, "https://photos.example/a.jpg")


@given(
    st.lists(st.dictionaries(st.text(max_size=2), st.text(max_size=3) | st.integers(-999, 999), max_size=2)),
    st.sampled_from([None, 0, 2]),
)
def test_json_read_in_pieces_is_the_json_read_whole(items, indent):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_items, "MOST_ROW_CHARACTERS", 170)
        patch.setattr(json_items, "_PIECE", 7)
        text = io.StringIO(json.dumps({"items": items * 5, "count": 12345}, indent=indent))
        assert [value for _, _, value in json_items.json_items(text)] == [*items * 5, 12345]


@given(st.lists(st.floats() | st.integers() | st.text("NaInfity\\ud \udce9\ud83d😀")), st.booleans())
def test_json_keeps_the_values_that_only_python_reads(values, ensure_ascii):
    text = json.dumps(values, ensure_ascii=ensure_ascii)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_items, "_PIECE", 3)
        found = [value for _, _, value in json_items.json_items(io.StringIO(text))]
    assert json.dumps(found) == json.dumps(json.loads(text))


def test_pairs_are_read_as_people_type_them_and_a_bad_cue_costs_only_itself(manifest):
    typed = {"Name": " Left ", "Verb": "Wave.", "position": 2.0, "pictured": "FALSE"}
    pairs = [typed, {"name": "Right", "position": "behind"}]
    [entry], [notice] = manifest("all.jsonl", [{"file_name": "a.jpg", "pairs": pairs}])
    assert entry.pairs == (Pair("Left", "wave", 2, pictured=False), Pair("Right"))
    assert notice.reason == "unread_value" and "behind" in notice.detail


def test_a_tsv_needs_no_quoting(manifest):
    captions = ['"Ready," he says.', '"Not today', "plain", 'He is 6 ft 2"', '"Yes," then "no"', '"The last']
    entries, skips = manifest("all.tsv", "file_name\tcaption\n" + "".join(f"a.jpg\t{c}\n" for c in captions))
    assert ([entry.caption for entry in entries], skips) == (captions, [])


def test_an_open_quotation_in_a_short_row_of_a_tsv_swallows_no_other_row(manifest):
    entries, _ = manifest("all.tsv", 'caption\tfile_name\tcredit\n"Not today\ta.jpg\nHe is 6 ft 2"\ta.jpg\n')
    assert [entry.caption for entry in entries] == ['"Not today', 'He is 6 ft 2"']


@pytest.mark.parametrize("order", [1, -1])
def test_a_tsv_may_be_quoted_as_spreadsheets_do(manifest, order):
    captions = ['"Ready," he says.', "two\nlines", "a\ttab", "a gap\n\nin it"]
    rows = [("file_name", "caption"), *(("a.jpg", caption) for caption in captions)]
    csv.writer(text := io.StringIO(), "excel-tab").writerows(row[::order] for row in rows)
    entries, skips = manifest("all.tsv", text.getvalue())
    assert ([entry.caption for entry in entries], skips) == (captions, [])


def test_a_workbook_gives_the_rows_of_its_tables(manifest):
    header, notes = (
        ["File name", "Caption", "Date", "Roll"],
        [["caption", "what the photo shows"], ["x", "y"]],
    )
    first = [["Photo"], [], header, ["a.jpg", "one_x000D_\ntwo", datetime(2024, 3, 1), 7.0], [], ["b.jpg"]]
    book = workbook(Notes=notes, March=first, April=[header, ["a.jpg", 1984]])
    [one, other], [missing] = manifest("all.xlsx", book)
    assert (one.caption, one.published, one.extra) == ("one\r\ntwo", date(2024, 3, 1), '{"Roll": "7"}')
    assert other.caption == "1984" and "all.xlsx, row 6" in missing.detail
    with pytest.raises(WdwError, match=r"all\.xlsx: .*save it as \.xlsx"):
        manifest("all.xlsx", book[:200])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("all.csv", "file_name;caption\na.jpg;Jiří Dvořák"),
        ("all.json", '[{"file_name": "a.jpg", "caption": "Jiří Dvořák"}]'),
    ],
)
def test_another_encoding_is_read_if_it_is_marked_or_given(manifest, name, text):
    for encoding in ("utf-8", "utf-16", "cp1250"):
        [entry], _ = manifest(name, text.encode(encoding), encoding="cp1250")
        assert entry.caption == "Jiří Dvořák"
    [], [skip] = manifest(name, text.encode("cp1250"))
    assert "--encoding" in skip.detail
    with pytest.raises(WdwError, match="--encoding klingon"):
        manifest(name, text, encoding="klingon")


def test_corrections_come_from_a_workbook_and_never_from_another_encoding(tmp_path):
    book = workbook(Sheet=[["File name", "Person", "Name"], ["a.jpg", 1, "José Muñoz"]])
    write(tmp_path, {"all.xlsx": book, "all.csv": "file_name,person,name\na.jpg,1,José".encode("cp1252")})
    [request] = read_requests(tmp_path / "all.xlsx")
    assert (request.file_name, request.person, request.name) == ("a.jpg", 1, "José Muñoz")
    with pytest.raises(WdwError, match="line 2: it is not UTF-8"):
        read_requests(tmp_path / "all.csv")
