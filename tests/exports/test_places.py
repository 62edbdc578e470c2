import pytest

from support.results import NEWS, OBAMA, Face, Page, invoke, photo_id_of, published
from wdw_core.errors import WdwError
from wdw_core.store.exports import export as exporting

FORMATS = ["csv", "jsonl", "coco", "xmp"]


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_no_file_name_leads_outside_or_onto_another_sidecar(tmp_path):
    names = [
        "../up.jpg",
        f"{tmp_path}/absolute.jpg",
        "..\\..\\up.jpg",
        "..",
        "",
        "a\0b",
        "é" * 300,
        "x/" * 3000,
    ]
    names += ["same.jpg", "same.jpg", "same.jpg.xmp/inner.jpg", "kept/as it is.jpg"]
    workspace = published(tmp_path, [Page(name, [Face(OBAMA)], photo=str(n)) for n, name in enumerate(names)])
    before, output = contents(tmp_path), tmp_path / "out"
    invoke(workspace, "export", "--format", "xmp", "--output", output)
    inside = contents(output)
    assert contents(tmp_path).items() >= before.items()
    assert contents(tmp_path).keys() - before.keys() - inside.keys() == {output, tmp_path / "out.card.md"}
    assert sum(map(bool, inside.values())) == len(names)
    assert output / "kept" / "as it is.jpg.xmp" in inside


@pytest.mark.parametrize("format", [*FORMATS, "dataset"])
def test_originals_and_the_workspace_are_refused_as_output(tmp_path, format):
    workspace = published(tmp_path, NEWS[:1])
    (tmp_path / "link").symlink_to(workspace.root)
    (tmp_path / "dangling").symlink_to(tmp_path / "nowhere")
    (tmp_path / "taken.card.md").write_text("mine")
    before = contents(tmp_path)
    for output in (
        *(["crawl"] if format != "xmp" else []),
        f"crawl/{photo_id_of(NEWS[0])}",
        "workspace/new",
        "link/new",
        "dangling",
        "taken",
    ):
        with pytest.raises(WdwError, match=r"exists|inside the workspace"):
            invoke(workspace, "export", "--format", format, "--output", tmp_path / output)
    assert contents(tmp_path) == before


def test_an_export_replaces_the_card_of_a_deleted_one(tmp_path):
    workspace, output = published(tmp_path, NEWS), tmp_path / "x.csv"
    for name in ("barack", "putin"):
        invoke(workspace, "export", "--format", "csv", "--output", output, "--name", name)
        output.unlink()
    card = (tmp_path / "x.csv.card.md").read_text()
    assert "putin" in card
    assert "the name may be unchecked" in card


def test_sidecars_may_fill_an_empty_folder(tmp_path):
    (tmp_path / "out").mkdir()
    invoke(published(tmp_path, NEWS[:1]), "export", "--format", "xmp", "--output", tmp_path / "out")
    assert (tmp_path / "out" / "wave.jpg.xmp").exists()


@pytest.mark.parametrize("format", FORMATS)
def test_an_export_that_fails_halfway_leaves_nothing(tmp_path, monkeypatch, format):
    def breaking(source):
        def one_then_fail(*arguments, **options):
            yield next(source(*arguments, **options))
            raise OSError("the disk is full")

        return one_then_fail

    for name in ("annotation_tables", "photo_files"):
        monkeypatch.setattr(exporting, name, breaking(getattr(exporting, name)))
    workspace = published(tmp_path, NEWS)
    before = contents(tmp_path)
    with pytest.raises(OSError, match="full"):
        invoke(workspace, "export", "--format", format, "--output", tmp_path / "out")
    assert contents(tmp_path) == before
