"""The rule that all outputs share."""

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from matplotlib.figure import Figure
from PIL import Image

from support.commands import table, write_manifest
from support.results import NEWS, box_of_person, invoke, photo_of, published
from wdw_core.bags.storage import schemas as bag_schemas
from wdw_core.errors import WdwError
from wdw_core.store.recognizing import annotations_file
from wdw_core.workspace import schemas
from wdw_core.workspace.outputs import Output, OutputKind

MANIFEST = pa.table({"file_name": ["a.jpg"], "caption": ["Somebody waves."]})


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "photos").mkdir()
    (tmp_path / "photos" / "a.jpg").write_bytes(photo_of(NEWS[0]))
    pq.write_table(MANIFEST, "photos/metadata.parquet")
    Image.new("RGB", (9, 9)).save("topic-1.png")
    people = [{"box": box_of_person(0), "identity": "Barack_Obama"}]
    write_manifest(tmp_path / "truth.jsonl", [{"file_name": "wave.jpg", "people": people}])
    return published(tmp_path, NEWS[:1])


@pytest.mark.parametrize(
    "line",
    [
        "recognize photos --output photos/metadata.parquet",
        "recognize photos --output photos/a.jpg",
        "recognize photos --output photos/a.jpg/out.parquet",
        "topics photos --output photos/metadata.parquet",
        "topics --output workspace/roster.parquet",
        "topics photos --pictures .",
        "topics photos --pictures workspace/sheets",
        "classify photos --output photos/metadata.parquet",
        "evaluate truth.jsonl --plot topic-1.png",
        "evaluate truth.jsonl --plot workspace/plot.png",
        "search --sheet topic-1.png",
        "count --chart topic-1.png",
        "export --format csv --output truth.jsonl",
    ],
)
def test_a_users_file_is_refused_before_anything_starts(workspace, tmp_path, line):
    def contents():
        return {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}

    before = contents()
    with pytest.raises(WdwError, match=r"exists|inside the workspace"):
        invoke(workspace, *line.split())
    assert contents() == before


@pytest.mark.parametrize("flow", ["topics", "classify"])
def test_the_flows_refuse_too(workspace, tmp_path, flow):
    from wdw_flows import bags

    with pytest.raises(WdwError, match="not overwritten"):
        getattr(bags, flow).fn(str(workspace.root), "photos", output=tmp_path / "photos/metadata.parquet")


@pytest.mark.parametrize("plot", [[], ["--plot", "plot.svg"], ["--plot", "new/plot.pdf"]])
def test_evaluate_replaces_its_own_plot(workspace, tmp_path, plot):
    path, files = tmp_path / (plot[1] if plot else "wdw-evaluation.png"), set()
    for _ in range(2):
        invoke(workspace, "evaluate", "truth.jsonl", *plot)
        files.add(path.stat().st_ino)
    assert len(files) == 2


def test_only_an_untouched_table_of_the_same_command_is_replaced(workspace, tmp_path):
    path, rows = tmp_path / "out.parquet", table(workspace.root)
    for count in (2, 1):
        with annotations_file(Output(path, workspace.root, OutputKind.RECOGNIZED)) as write:
            write(rows[:count])
        assert len(pq.read_table(path)) == count
    with pytest.raises(WdwError, match="not an earlier table of wdw topics"):
        Output(path, workspace.root, OutputKind.TOPICS)
    with pytest.raises(WdwError, match="is a source"):
        invoke(workspace, "recognize", path, "--output", path)
    with pq.ParquetFile(path) as file:  # This way of reading keeps the mark.
        extended = file.read().append_column("checked", [[True]])
    for mine in (extended, pa.Table.from_pylist(rows, schemas.ANNOTATIONS)):
        pq.write_table(mine, path)
        with pytest.raises(WdwError, match="not overwritten"):
            Output(path, workspace.root, OutputKind.RECOGNIZED)


def test_a_file_that_appears_during_the_work_is_kept(workspace, tmp_path):
    output = Output(tmp_path / "out.parquet", workspace.root, OutputKind.RECOGNIZED)
    with pytest.raises(WdwError, match="not overwritten"), annotations_file(output):
        output.path.write_text("mine")
    assert output.path.read_text() == "mine"


def test_outputs_from_before_the_marks_are_replaced(workspace, tmp_path):
    pq.write_table(bag_schemas.TOPICS.empty_table(), "topics.parquet")
    Figure((14, 4.5)).savefig("plot.png", dpi=110)
    kinds = {"topics.parquet": OutputKind.TOPICS, "plot.png": OutputKind.PLOT}
    kinds["topic-1.png"] = OutputKind.TOPIC_SHEET
    Image.new("RGB", (9, 9)).save("topic-1-words.png")
    for name, kind in kinds.items():
        with Output(tmp_path / name, workspace.root, kind).writing() as draft:
            draft.write_text("new")
        assert (tmp_path / name).read_text() == "new"
