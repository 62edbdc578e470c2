"""Captions of several languages, from the parsing stage to a search."""

import re

import pyarrow as pa
import pytest
from bs4 import BeautifulSoup
from click.testing import CliRunner
from starlette.testclient import TestClient

import wdw
from support.commands import table
from support.results import invoke
from support.workspaces import Shot, add, label
from wdw.commands.parse import parse
from wdw.web.app import gallery
from wdw_core.captions.tagged import model
from wdw_core.errors import WdwError
from wdw_core.ingest.stages import Parse
from wdw_core.workspace import schemas

CAPTIONS = {
    "en.jpg": "Angela Merkel waves to the crowd.",
    "de.jpg": "Bundeskanzlerin Angela Merkel winkt im Rathaus.",
    "speech.jpg": "Angela Merkel hält eine Rede.",
    "it.jpg": "La cancelliera saluta la folla a Roma.",
}


@pytest.fixture
def workspace(tmp_path):
    workspace = add(tmp_path, [Shot(name, [1], ["Angela Merkel"]) for name in (*CAPTIONS, "pairs.jpg")])
    rows = workspace.documents.read().to_pylist()
    for row in rows:
        if caption := CAPTIONS.get(row["file_name"]):
            row.update(caption=caption, pairs=None, reading_id=row["photo_id"] + "0")
    workspace.documents.write(pa.Table.from_pylist(rows, schemas.DOCUMENTS).to_batches())
    return workspace


def without_german(patch):
    """The model's download fails, as it does with no network."""

    def model_of(grammar):
        raise WdwError("de_core_news_md could not be fetched")

    patch.setattr(model, "model_of", model_of)


def run(workspace):
    """Returns the number of captions that were left to parse."""
    stage = Parse(workspace)
    count = stage.plan()
    stage.run(range(count))
    label(workspace)
    return count


def found(workspace, *text, **filters):
    return sorted(wdw.open(workspace.root).search(*text, **filters)["file_name"].to_pylist())


def test_language_and_phrase_are_stored_and_a_class_spans_languages(workspace):
    run(workspace)

    languages = {row["file_name"]: row["language"] for row in table(workspace.root)}
    assert languages == {
        "en.jpg": "en",
        "de.jpg": "de",
        "speech.jpg": "de",
        "it.jpg": None,
        "pairs.jpg": None,
    }
    pairs = {row["file_name"]: row for row in table(workspace.root, "pairs")}
    assert [pairs["speech.jpg"][key] for key in ("verb", "verb_class", "phrase")] == [
        "halten",
        "speak",
        "hält eine Rede",
    ]
    assert found(workspace, "merkel waving") == found(workspace, "winken") == ["de.jpg", "en.jpg"]
    assert found(workspace, "waving", language="German") == ["de.jpg"]
    with pytest.raises(WdwError, match="language: expected en or de"):
        found(workspace, language="klingon")


def test_a_verb_is_found_counted_and_corrected_in_its_own_language(workspace):
    run(workspace)
    assert found(workspace, "winkt") == found(workspace, "merkel winkt") == ["de.jpg", "en.jpg"]

    opened = wdw.open(workspace.root)
    opened.correct("it.jpg", 0, verb="saluda")
    [row] = [row for row in table(workspace.root) if row["file_name"] == "it.jpg"]
    assert (row["verb"], row["verb_class"]) == ("saludar", "wave")
    counts = invoke(workspace, "count", "--by", "verb").output
    assert re.search(r"wave\s+3", counts), counts
    listed = invoke(workspace, "search", "waving", "--language", "de").output
    assert "de.jpg" in listed
    assert "en.jpg" not in listed


def test_the_gallery_filters_by_language(workspace):
    run(workspace)
    client = TestClient(gallery(workspace, "Tester"), "http://localhost:8000")
    page = BeautifulSoup(client.get("/?text=waving&language=de").text, "lxml")
    assert page.select_one("form.search input[name=language]")["value"] == "de"
    assert "1 publication" in page.text
    assert "2 publications" in client.get("/?text=waving").text
    assert "Expected en or de" in client.get("/?language=klingon").text


def test_captions_wait_for_a_model_that_cannot_be_fetched(workspace, monkeypatch):
    with monkeypatch.context() as patch:
        without_german(patch)
        assert run(workspace) == 4
    waiting = [row for row in table(workspace.root, "skipped") if row["reason"] == "missing_model"]
    assert sorted(row["file_name"] for row in waiting) == ["de.jpg", "speech.jpg"]
    assert "could not be fetched" in waiting[0]["detail"]
    assert found(workspace, "waving") == ["en.jpg"]

    assert run(workspace) == 2
    assert found(workspace, "waving") == ["de.jpg", "en.jpg"]
    assert {row["reason"] for row in table(workspace.root, "skipped")} == {"not_english"}


def test_the_parse_command_fails_without_the_model(monkeypatch):
    without_german(monkeypatch)
    result = CliRunner().invoke(parse, ["--text", CAPTIONS["de.jpg"]])
    assert '"problem": "missing_model"' in result.stdout
    assert "could not be fetched" in str(result.exception)
