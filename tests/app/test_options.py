import click
import pytest
from click.testing import CliRunner

from support.results import NEWS, Face, Page, invoke, photo_of, published
from wdw.cli import wdw
from wdw_core.errors import WdwError


@pytest.fixture(scope="module")
def news(tmp_path_factory):
    return published(tmp_path_factory.mktemp("news"), NEWS)


def refusal(*arguments):
    with pytest.raises(click.UsageError) as caught:
        CliRunner().invoke(wdw, arguments, catch_exceptions=False, standalone_mode=False)
    return str(caught.value)


@pytest.mark.parametrize("name", wdw.list_commands(None))
def test_no_command_drops_a_repeated_option(name):
    for option in wdw.get_command(None, name).params:
        if isinstance(option, click.Option) and not (option.multiple or option.is_flag):
            assert "more than once" in refusal(name, option.opts[0], "1", option.opts[0], "2")


@pytest.mark.parametrize("blank", [["--name", ""], ["--name", "obama", "--name", " "], ["--since="], [""]])
def test_a_blank_filter_is_refused(news, tmp_path, blank):
    with pytest.raises(WdwError, match="is blank"):
        invoke(news, "export", *blank, "--format", "csv", "--output", tmp_path / "out.csv")
    assert not list(tmp_path.iterdir())


def test_an_empty_path_is_not_the_working_folder():
    assert "the path is empty" in refusal("export", "--format", "xmp", "--output", "")


def test_an_xmp_export_counts_only_the_named(tmp_path):
    workspace = published(tmp_path, [Page("a.jpg", [Face("Ada King", confidence=1), Face(confidence=1)])])
    done = invoke(workspace, "export", "--format", "xmp", "--output", tmp_path / "xmp")
    assert "Exported 1 matching person " in done.stdout


def test_recognize_writes_parquet_under_no_other_name(news, tmp_path):
    (tmp_path / "a.jpg").write_bytes(photo_of(NEWS[0]))
    with pytest.raises(WdwError, match=r"r\.csv must end in \.parquet"):
        invoke(news, "recognize", tmp_path / "a.jpg", "--output", tmp_path / "r.csv")
