import json

import pytest
from click.testing import CliRunner

from wdw.commands.parse import parse


def printed(*arguments):
    result = CliRunner().invoke(parse, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_a_caption_is_printed_with_every_field(tmp_path):
    caption = "(GERMANY OUT) Angela Merkel (L) addresses guests on May 3, 2019. (AP Photo/Jane Doe)"
    pair = {"name": "Angela Merkel", "verb": "address", "verb_class": "speak", "position": "left"}
    pair["phrase"] = "addresses guests"
    assert printed("--text", caption, "--workspace", tmp_path) == [
        {
            "pairs": [pair | {"pictured": True, "background": False}],
            "taken": "2019-05-03",
            "credit": "AP Photo/Jane Doe",
            "rights": "GERMANY OUT",
            "problem": None,
            "language": "en",
        }
    ]


def test_every_row_gets_its_line_in_order(tmp_path):
    rows = [
        '{"caption": "Angela Merkel waves."}',
        "not json",
        '{"pairs": [{"name": "Emmanuel Macron", "verb": "saluer"}]}',
        '{"caption": "Angela Merkel saluta la folla con piacere."}',
    ]
    (tmp_path / "rows.jsonl").write_text("\n".join(rows))
    lines = printed(tmp_path / "rows.jsonl", "--workspace", tmp_path)
    assert [([(p["name"], p["verb_class"]) for p in line["pairs"]], line["problem"]) for line in lines] == [
        ([("Angela Merkel", "wave")], None),
        ([], "bad_row"),
        ([("Emmanuel Macron", "wave")], None),
        ([], "not_english"),
    ]


def test_a_caption_beside_pairs_is_parsed_and_the_user_is_told(tmp_path):
    path = tmp_path / "labelled.jsonl"
    path.write_text('{"caption": "Angela Merkel waves.", "pairs": [{"name": "Emmanuel Macron"}]}')
    result = CliRunner().invoke(parse, [str(path), "--workspace", str(tmp_path)])
    assert [pair["name"] for pair in json.loads(result.stdout)["pairs"]] == ["Angela Merkel"]
    assert "`wdw run` would use their pairs" in result.stderr


def test_the_workspaces_verb_classes_apply(tmp_path):
    (tmp_path / "verb-classes.txt").write_text("greet: wave\n")
    [line] = printed("--text", "Angela Merkel waves.", "--workspace", tmp_path)
    assert (line["pairs"][0]["verb"], line["pairs"][0]["verb_class"]) == ("wave", "greet")


@pytest.mark.parametrize("arguments", [[], [__file__, "--text", "Angela Merkel waves."]])
def test_exactly_one_input_is_needed(arguments):
    result = CliRunner().invoke(parse, arguments)
    assert result.exit_code == 2
    assert "either FILE or --text" in result.stderr
