import csv
import io
import json
import re

import pytest
from PIL import Image

from support.commands import wdw
from support.results import HOSTILE, NEWS, OBAMA, STRANGE, Face, Page, invoke, published
from wdw_core.errors import WdwError
from wdw_core.workspace import schemas


def test_search_prints_only_annotation_rows_as_json(news):
    rows = [
        json.loads(line) for line in invoke(news, "search", "barack", "waving", "--json").stdout.splitlines()
    ]
    assert [list(row) for row in rows] == [schemas.ANNOTATIONS.names] * 2
    assert [row["published"] for row in rows] == ["2015-03-31", "2015-04-01"]


def test_a_table_says_what_it_left_out(news):
    done = invoke(news, "search", "obama", "--limit", 1, "--order", "newest")
    assert "handshake.jpg" in done.stdout
    assert "wave.jpg" not in done.stdout
    assert "4 matches" in done.stderr


def test_a_miss_suggests_names(news):
    assert "Did you mean: Angela Merkel?" in invoke(news, "search", "merkle").stderr


def test_count_prints_csv_and_says_how_many_were_unnamed_or_undated(news):
    done = invoke(news, "count", "--by", "name,captioned-with", "--csv")
    assert list(csv.reader(io.StringIO(done.stdout)))[:2] == [
        ["name", "captioned_with", "publications", "expected", "low", "high"],
        [OBAMA, "Vladimir Putin", "2", "1.7", "1", "2"],
    ]
    assert "18 persons: 3 unnamed, 12 undated" in done.stderr


@pytest.mark.parametrize(
    "arguments",
    [["search", "onerror"], ["search", "--json"], ["count", "--by", "name,outlet"], ["count", "--csv"]],
)
def test_strangers_text_cannot_command_the_terminal(tmp_path, arguments):
    done = invoke(published(tmp_path, STRANGE), *arguments)
    assert "[red]" in done.stdout
    assert not re.search("\x1b\\[2J|\x9b|\u202e", done.output)
    if "--json" in arguments:
        assert json.loads(done.stdout.splitlines()[0])["caption"] == HOSTILE


@pytest.mark.parametrize("by", ["name,verb", "name,month"])
def test_a_chart_shows_names_as_they_are(tmp_path, by):
    formula = Page("formula.jpg", [Face("$\\frac$ 中")], details=NEWS[0].details)
    invoke(published(tmp_path, [*NEWS, formula]), "count", "--by", by, "--chart", tmp_path / "chart.svg")
    assert all(text in (tmp_path / "chart.svg").read_text() for text in (OBAMA, "$\\frac$"))


def test_a_sheet_is_drawn_but_not_over_a_file(news, tmp_path):
    sheet = tmp_path / "sheet.png"
    assert "Drew 3 photos" in invoke(news, "search", "obama", "--sheet", sheet).stderr
    with Image.open(sheet) as image:
        assert image.width > 2 * image.height
    with pytest.raises(WdwError, match="exists"):
        invoke(news, "search", "--sheet", sheet)


def test_searching_loads_nothing_heavy(news):
    imports = wdw("search", "obamma waving", "--workspace", news.root, PYTHONPROFILEIMPORTTIME=1).stderr
    packages = set(re.findall(r"\| +(\w+)$", imports, re.MULTILINE))
    assert "duckdb" in packages
    assert not packages & {
        "prefect",
        "dask",
        "spacy",
        "nltk",
        "scipy",
        "matplotlib",
        "openvino",
        "PIL",
    }
