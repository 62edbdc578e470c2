"""`wdw run --actions`, with the real network."""

import json

from PIL import Image

from support.commands import table, wdw
from wdw_core.ingest.checks import checked_run
from wdw_core.store.recognizer import Recognizer
from wdw_core.text.actions import described_actions
from wdw_core.vision.siglip.texts import text_vectors
from wdw_core.workspace.opening import open_workspace
from wdw_core.workspace.vectors import similarities


def test_actions_are_added_to_a_workspace_and_remembered(demo, demo_workspace, tmp_path):
    assert "--actions" in demo[1].stdout
    (crawl := tmp_path / "more").mkdir()
    Image.new("RGB", (300, 200), "red").save(crawl / "red.png")
    # Each description takes as long as a photo, so most are taken off the list.
    unwanted = described_actions({}).keys() - {"none", "cross arms", "speak", "wave", "run", "cook"}
    (demo_workspace / "actions.txt").write_text("".join(f"{action}:\n" for action in unwanted))
    looked_at = open_workspace(demo_workspace).photos.files()
    wdw("run", crawl, "--actions", "--workspace", demo_workspace, "--workers", 1)

    workspace = open_workspace(demo_workspace)
    assert json.loads((demo_workspace / "workspace.json").read_text())["actions"]
    assert set(looked_at) < set(workspace.photos.files())
    ids = {row["file_name"]: row["photo_id"] for row in table(demo_workspace, "documents")}
    rows = {row["photo_id"]: row for row in workspace.vectors.read().to_pylist()}
    assert rows.keys() == set(ids.values())

    def ranked(text):
        found = similarities(workspace.vectors, text_vectors([text])[0])
        return [part.sort_by([("similarity", "descending")]).to_pylist() for part in found]

    assert ranked("a plain red surface")[0][0]["photo_id"] == ids["red.png"]
    # The speaker is on the right of this photo.
    pair = [row for row in ranked("a man gives a speech")[1] if row["photo_id"] == ids["biden-obama2.jpg"]]
    assert pair[0]["x0"] > pair[1]["x0"]

    seen = {row["file_name"]: row["action"] for row in table(demo_workspace)}
    assert seen["biden.jpg"] == "cross arms"
    [row] = Recognizer(workspace).recognize((demo[0] / "crawl" / "biden.jpg").read_bytes())
    assert row["action"] == "cross arms"
    with checked_run([str(crawl)], demo_workspace, None, True, None) as again:
        assert again.actions
