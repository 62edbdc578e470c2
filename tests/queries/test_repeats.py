import json
from datetime import date

import click
import pytest
from click.testing import CliRunner
from starlette.datastructures import QueryParams

from support.results import MERKEL, NEWS, OBAMA, PUTIN, invoke, published, write_topics
from wdw.cli import wdw
from wdw_core.errors import WdwError
from wdw_core.store.queries import Catalog, Filter, count, search, select


def faces(table):
    return {(row["document_id"], row["person"]) for row in table.to_pylist()}


@pytest.mark.parametrize(
    ("field", "one", "other"),
    [
        ("text", "merkel speaking", "barack waving"),
        ("name", "merkel", "putin"),
        ("verb", "waving", "hugs"),
        ("pictured_with", "putin", "cook"),
        ("captioned_with", "putin", "barack"),
        ("outlet", "cafe", "DAILY"),
        ("topic", 0, 1),
        ("exact_name", MERKEL, PUTIN),
    ],
)
def test_a_repeated_filter_means_either(tmp_path, field, one, other):
    write_topics(workspace := published(tmp_path, NEWS), [NEWS[2:3], NEWS[3:4], NEWS[4:]])
    first, second, either = (
        faces(search(Catalog(workspace), **{field: value})) for value in (one, other, [one, other])
    )
    assert first < either > second
    assert either == first | second


def test_different_filters_must_still_all_be_met(catalog):
    found = count(catalog, ["name"], name=["barack", "merkel", "qqq"], verb=["wave", "hug"])
    assert found.select([0, 1]).to_pylist() == [{"name": OBAMA, "publications": 2}]


def test_an_empty_list_matches_nobody(catalog):
    for field in ("text", "name", "verb", "outlet", "exact_name"):
        assert not search(catalog, **{field: []})


def test_a_suggestion_replaces_only_the_misspelt_value(catalog):
    [suggestion] = select(catalog, Filter(name=["merkle", "putin"])).meaning.suggestions
    assert suggestion.filter == Filter(name=[MERKEL, "putin"])


def test_a_query_string_is_read_with_its_repeats():
    wanted = Filter.parse(QueryParams("name=a&name=&name=b&verb=c&since=2003&since=2003-01&page=2"))
    assert wanted == Filter(name=["a", "b"], verb="c", since=date(2003, 1, 1))
    assert Filter.parse(wanted.typed()) == wanted


def test_the_commands_take_repeats(news, tmp_path):
    both = ["--name", "merkel", "--name", "putin"]
    invoke(news, "export", *both, "--format", "jsonl", "--output", tmp_path / "out")
    for lines in (invoke(news, "search", *both, "--json").stdout, (tmp_path / "out").read_text()):
        assert {json.loads(line)["name"] for line in lines.splitlines()} == {MERKEL, PUTIN}
    assert "merkel or putin" in (tmp_path / "out.card.md").read_text()
    counted = invoke(news, "count", *both, "--by", "name", "--by", "verb,outlet", "--csv").stdout.splitlines()
    assert (counted[0], len(counted)) == ('"name","verb","outlet","publications","expected","low","high"', 3)


@pytest.mark.parametrize("option", ["--since 2003 2005", "--until 2003 2005", "--min-confidence 0.9 0.5"])
def test_two_limits_are_refused(news, option):
    flag, one, other = option.split()
    with pytest.raises(WdwError, match=f"{flag[2:].replace('-', ' ')}: expected one value"):
        invoke(news, "search", flag, one, flag, other)


@pytest.mark.parametrize("line", ["search --limit 1 --limit 2", "export --format csv --format xmp"])
def test_no_other_option_is_dropped(line):
    with pytest.raises(click.UsageError, match="more than once"):
        CliRunner().invoke(wdw, line.split(), catch_exceptions=False, standalone_mode=False)
