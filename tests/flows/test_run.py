"""The main job, with the real server, cluster and networks."""

import json
import shutil

import pyarrow.parquet as pq
import pytest
from PIL import ExifTags, Image

from support.commands import free_port, history, score, started, table, wdw, who_does_what, write_manifest
from wdw_core.store.recognizing import recognize

OBAMA, BIDEN = "Barack Obama", "Joe Biden"


def test_the_demo_resolves_who_does_what_and_draws_it(demo):
    folder, printed = demo
    people = who_does_what(folder / "workspace")

    assert people["biden-obama2.jpg"] == [(BIDEN, "listen"), (OBAMA, "speak")]
    assert people["obama3-biden.jpg"] == [(OBAMA, "pose"), (BIDEN, "pose")]
    assert "side by side" in printed.stdout
    assert {path.name for path in (folder / "pictures").iterdir()} == set(people)


def test_the_run_leaves_its_tasks_and_artifacts_in_prefect(demo):
    workspace = demo[0] / "workspace"
    tasks = dict(history(workspace, "SELECT name, state_type FROM task_run"))

    assert {"read crawls", "find faces and poses", "EM iteration 1", "EM iteration 2", "report"} <= set(tasks)
    assert set(tasks.values()) == {"COMPLETED"}
    assert {kind for (kind,) in history(workspace, "SELECT type FROM artifact")} == {
        "progress",
        "table",
        "image",
    }


def test_same_answer_in_two_crawls_in_any_order_on_the_users_cluster(demo, tmp_path):
    crawl = shutil.copytree(demo[0] / "crawl", tmp_path / "crawl")
    rows = [json.loads(line) for line in (crawl / "captions.jsonl").read_text().splitlines()][::-1]
    (crawl / "broken.jpg").write_bytes((crawl / "obama.jpg").read_bytes()[:2000])
    bad = [
        {"file_name": "broken.jpg", "caption": "Barack Obama waves."},
        {"file_name": "gone.jpg"},
        {"caption": "?"},
    ]
    manifests = [
        write_manifest(crawl / "1.jsonl", rows[:2]),
        write_manifest(crawl / "2.jsonl", bad + rows[2:]),
    ]
    address, workspace = f"tcp://127.0.0.1:{(port := free_port())}", tmp_path / "workspace"
    local = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
    with (
        started("dask", "scheduler", "--port", port, *local),
        started("dask", "worker", address, "--nthreads", 1, *local),
        started("dask", "worker", address, "--nthreads", 2, *local),
    ):
        for manifest in manifests:
            printed = wdw("run", manifest, "--workspace", workspace, "--scheduler", address)

    def answer(workspace):
        return [row | {"source": None, "added": None} for row in table(workspace)]

    assert answer(workspace) == answer(demo[0] / "workspace")
    skipped = {row["file_name"]: row["reason"] for row in table(workspace, "skipped")}
    assert skipped == {"broken.jpg": "unreadable_photo", "gone.jpg": "missing_photo", "2.jsonl": "bad_row"}
    assert "1 unreadable_photo" in printed.stdout
    assert "gone.jpg" in wdw("status", "--workspace", workspace).stdout


@pytest.mark.parametrize(
    ("files", "message"), [(None, "no such file"), ({}, "no photos"), ({"a.jpg": b"x"}, "a.jpg")]
)
def test_a_useless_source_is_refused_before_anything_starts(tmp_path, files, message):
    if files is not None:
        (tmp_path / "crawl").mkdir()
        for name, data in files.items():
            (tmp_path / "crawl" / name).write_bytes(data)

    assert (
        message
        in wdw("run", tmp_path / "crawl", "--workspace", tmp_path / "workspace", succeeds=False).stderr
    )
    assert not (tmp_path / "workspace").exists()


def test_recognition_needs_no_caption_and_can_be_evaluated(demo, tmp_path):
    workspace, output = demo[0] / "workspace", tmp_path / "recognized.parquet"
    with Image.open(demo[0] / "crawl" / "obama3-biden.jpg") as image:
        image.transpose(Image.Transpose.FLIP_LEFT_RIGHT).save(photo := tmp_path / "mirrored.png")
    wdw("recognize", photo, "--workspace", workspace, "--output", output)
    annotations, skipped = recognize([photo], workspace)

    assert (annotations["name"].to_pylist(), skipped) == ([BIDEN, OBAMA], [])
    assert pq.read_table(output) == annotations

    boxes = annotations.select(["x0", "y0", "x1", "y1"]).to_pylist()
    people = [
        {"box": [*box.values()], "identity": name}
        for box, name in zip(boxes, ["Joe_Biden", "Other"], strict=True)
    ]
    truth = write_manifest(tmp_path / "truth.jsonl", [{"file_name": "mirrored.png", "people": people}])
    printed = wdw("evaluate", truth, "--recognized", output, "--plot", tmp_path / "plot.png", "--json")
    assert json.loads(printed.stdout)["figures"]["name_accuracy"]["value"] == 0.5
    assert (tmp_path / "plot.png").exists()


def test_a_run_recognises_in_an_uncaptioned_photo_unless_told_not_to(demo, demo_workspace, tmp_path):
    with Image.open(demo[0] / "crawl" / "obama2.jpg") as image:
        image.transpose(Image.Transpose.FLIP_LEFT_RIGHT).save(tmp_path / "new.png")
    crawl = write_manifest(tmp_path / "new.jsonl", [{"file_name": "new.png"}])
    run = ("run", crawl, "--workspace", demo_workspace, "--workers", 1, "--no-learn")

    assert "1 of the named" in wdw(*run).stdout
    found = wdw("search", "--labelled-by", "recognition", "--json", "--workspace", demo_workspace).stdout
    assert [json.loads(found)[key] for key in ("file_name", "name", "mention")] == ["new.png", OBAMA, None]
    wdw(*run, "--no-recognition")
    assert who_does_what(demo_workspace)["new.png"] == [(None, None)]


def test_forgetting_asks_first_and_takes_the_pictures_out_of_prefect(demo_workspace):
    [(sheet,)] = history(demo_workspace, "SELECT data FROM artifact WHERE type = 'image'")
    wdw("forget", BIDEN, "--workspace", demo_workspace, input="n\n", succeeds=False)
    assert (BIDEN, "stand") in who_does_what(demo_workspace)["biden.jpg"]

    assert (
        "What remains" in wdw("forget", BIDEN, "--workspace", demo_workspace, "--yes", "--workers", 1).stdout
    )
    assert who_does_what(demo_workspace)["biden-obama2.jpg"] == [(None, None), (OBAMA, "speak")]
    stored = b"".join(path.read_bytes() for path in (demo_workspace / "prefect").glob("prefect.db*"))
    # The new sheet may begin with the same photo, and both have plain margins.
    [(new_sheet,)] = history(demo_workspace, "SELECT data FROM artifact WHERE type = 'image'")
    pieces = [sheet[start : start + 60] for start in range(0, len(sheet), 1000)]
    erased = [piece for piece in pieces if piece not in new_sheet]
    assert erased
    assert not any(piece.encode() in stored for piece in erased)


def test_press_photos_get_their_subjects_and_verbs(shared, tmp_path):
    data = shared / "data"
    wdw("run", data / "wire", "--workspace", tmp_path, WDW_MODELS=shared / "models")

    assert score("wire", tmp_path / "annotations.parquet", data / "wire.truth.jsonl")["subject_named"] >= 0.76
    assert {"speak", "attend"} <= {row["verb"] for row in table(tmp_path)}
    assert "not_english" in {row["reason"] for row in table(tmp_path, "skipped")}


def test_corrections_and_forgetting_outlive_a_star_rating_and_a_correction_brings_a_face_back(demo, tmp_path):
    crawl, workspace = shutil.copytree(demo[0] / "crawl", tmp_path / "crawl"), tmp_path / "workspace"
    shutil.copytree(demo[0] / "workspace", workspace, symlinks=True)
    place = ("--workspace", workspace)
    job = (*place, "--workers", 1)

    def described():
        photos = pq.read_table(next(workspace.glob("stages/photos-*[0-9]"))).to_pylist()
        return sum(
            face["face"] is not None
            for photo in photos
            for face in photo["persons"]
            if photo["photo_id"] in in_use()
        )

    def in_use():
        return {row["photo_id"] for row in table(workspace)}

    wdw("correct", "obama.jpg", "--person", 0, "--verb", "Laughing", *place)
    wdw("forget", BIDEN, "--yes", *job)
    wdw("correct", "biden.jpg", "--person", 0, "--name", "Jim Biden", *place)
    wdw("remove", demo[0] / "crawl", *job)
    for path in crawl.glob("*.jpg"):
        with Image.open(path) as image:
            exif = image.getexif()
            exif[ExifTags.Base.Rating] = 5
            image.save(path, exif=exif, quality=92)
    write_manifest(crawl / "captions.jsonl", [{"file_name": path.name} for path in crawl.glob("*.jpg")])
    wdw("run", crawl / "captions.jsonl", *job)
    people = who_does_what(workspace)
    assert people["obama.jpg"] + people["biden.jpg"] == [(None, "laugh"), ("Jim Biden", None)]
    assert described() == 5
