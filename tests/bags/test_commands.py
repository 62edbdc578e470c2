import pyarrow.parquet as pq
from PIL import Image

from support.commands import wdw
from wdw_core.workspace.outputs import Output, OutputKind


def rows(path):
    return pq.read_table(path).to_pylist()


def kind_of(row):
    return row["file_name"].split("/")[0]


def test_topics_sorts_a_folder_draws_it_and_reports_bad_photos(tmp_path, draw):
    photos, workspace, output = draw(tmp_path / "photos", 4), tmp_path / "workspace", tmp_path / "out.parquet"
    Image.new("RGB", (80, 60), "white").save(photos / "white.png")
    (photos / "cut.png").write_bytes((photos / "down" / "0-0.png").read_bytes()[:500])
    options = ["--topics", 3, "--doublets", "--output", output, "--workspace", workspace, "--workers", 2]
    said = wdw("topics", photos, *options).stdout
    Output(output, workspace, OutputKind.TOPICS)  # A rerun may replace it.

    found = rows(output)
    assert len(found) == 12
    assert len({(kind_of(row), row["topic"]) for row in found}) == len({row["topic"] for row in found}) == 3
    assert "white.png: it is blank" in said
    [skipped] = workspace.glob("bags/*/skipped.parquet")
    reasons = {row["file_name"]: row["reason"] for row in rows(skipped)}
    assert reasons == {"cut.png": "unreadable_photo", "white.png": "blank_photo"}
    assert len(list(workspace.glob("bags/pictures/*/topic-*.png"))) == 6
    assert not (workspace / "documents.parquet").exists()


def test_classify_labels_new_photos_and_reports_its_accuracy(tmp_path, draw):
    train, photos = draw(tmp_path / "train", 5), draw(tmp_path / "photos", 2, seed=1)
    (train / "down" / "0-0.png").rename(train / "stray.png")
    options = ["--output", tmp_path / "out.parquet", "--workspace", tmp_path / "workspace", "--workers", 1]
    said = wdw("classify", photos, "--train", train, *options).stdout

    Output(tmp_path / "out.parquet", tmp_path / "workspace", OutputKind.LABELS)  # A rerun may replace it.
    found = rows(tmp_path / "out.parquet")
    assert [row["label"] for row in found] == [kind_of(row) for row in found]
    assert len(found) == 6
    assert "1.000 in 5-fold cross-validation on 14 photos" in said
    assert ["1", "down", "0", "4", "0"] in [line.split() for line in said.splitlines()]
    assert "stray.png: it lies in no subfolder" in said


def test_a_missing_workspace_is_refused_before_anything_starts(tmp_path):
    assert "is not a workspace" in wdw("topics", "--workspace", tmp_path / "none", succeeds=False).stderr
    assert not (tmp_path / "none").exists()
