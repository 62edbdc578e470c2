"""Makes the release of format 1 write the workspace in format-1.tar.xz.

python tests/workspace/write_format_1.py

The photos are generated textures and the faces in them are made up, so the archive holds nobody's data.
"""

import io
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

RELEASE = "47434d0"
HERE = Path(__file__).resolve().parent
ARCHIVE = HERE / "format-1.tar.xz"

# Runs on the release's own code and test helpers.
_WRITE = """
import json, os, subprocess, sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
from PIL import Image
from support.workspaces import Shot, label, portraits, sight_of

from wdw_core.store import forgetting, schemas
from wdw_core.store.documents import list_source, merge_documents
from wdw_core.store.parts import write_table
from wdw_core.store.rows import sight_row
from wdw_core.store.stages import Identify
from wdw_core.store.traces import find_traces
from wdw_core.store.workspace import Settings, Workspace


def wdw(*arguments):
    command = [sys.executable, "-c", "from wdw_app.cli import main; main()", *arguments]
    subprocess.run([*command, "--workspace", "workspace"], check=True)


shots = [
    *portraits(1, "Tony Blair", 3),
    *portraits(2, "Angela Merkel", 3),
    *portraits(3, "George W. Bush", 3),
    *portraits(4, "Gerhard Schroeder", 2),
    *portraits(4, "Chancellor Schroder", 1),
    Shot("summit.jpg", [1, 2], ["Tony Blair", "Angela Merkel"], ["speak", "listen"]),
    Shot("family.jpg", [3, 5], ["Bush"], ["wave"]),
    Shot("crowd.jpg", [6, 2], ["Angela Merkel"]),
]
Path("crawl").mkdir()
with open("crawl/manifest.jsonl", "w") as manifest:
    for number, shot in enumerate(shots):
        texture = np.random.default_rng(number).integers(0, 256, (6, 10), np.uint8)
        Image.fromarray(texture).resize((100, 60), Image.Resampling.BICUBIC).save(f"crawl/{shot.file_name}")
        verbs = shot.verbs or [None] * len(shot.mentions)
        pairs = [{"name": name, "verb": verb} for name, verb in zip(shot.mentions, verbs)]
        print(json.dumps({"file_name": shot.file_name, "pairs": pairs}), file=manifest)

with Workspace.writing("workspace", create=True) as workspace:
    workspace, source = workspace.save(Settings(1, "sface", "int8", 3, 4)), "crawl/manifest.jsonl"
    list_source(workspace, source)
    Identify(workspace).run(range(Identify(workspace).plan()))
    merge_documents(workspace, [source])
documents = pq.read_table(workspace.documents)
places = [[os.path.relpath(place) for place in documents["location"].to_pylist()]]
documents = documents.set_column(schemas.DOCUMENTS.get_field_index("location"), "location", places)
write_table(documents, workspace.documents)
ids = dict(zip(documents["file_name"].to_pylist(), documents["photo_id"].to_pylist()))
workspace.photos.append([sight_row(sight_of(shot)) | {"photo_id": ids[shot.file_name]} for shot in shots])
label(workspace)

author = "--author", "desk"
wdw("correct", "family.jpg", "--person", "1", "--name", "Laura Bush", *author)
wdw("correct", "summit.jpg", "--person", "1", "--confirm", *author)
wdw("correct", "crowd.jpg", "--person", "0", "--nobody", "--verb", "Clapping.", *author)
wdw("correct", "crowd.jpg", "--person", "1", "--name", "Theresa May", *author)
wdw("correct", "--undo", "last", *author)
wdw("merge", "Chancellor Schroder", "gerhard schroeder", *author)
forgetting.bury(workspace, find_traces(workspace, "Tony Blair"))
label(workspace)
wdw("topics", "--topics", "2", "--workers", "1")
"""

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        release, output = Path(folder, "release"), Path(folder, "output")
        tree = subprocess.run(
            ["git", "archive", RELEASE], cwd=HERE.parents[1], capture_output=True, check=True
        )
        with tarfile.open(fileobj=io.BytesIO(tree.stdout)) as archive:
            archive.extractall(release)
        output.mkdir()
        path = os.pathsep.join(str(release / part) for part in ("", "tasks", "flows", "app", "tests"))
        subprocess.run(
            [sys.executable, "-c", _WRITE], cwd=output, env=os.environ | {"PYTHONPATH": path}, check=True
        )
        for large in ("prefect", "bags/pictures"):
            shutil.rmtree(output / "workspace" / large)
        with tarfile.open(ARCHIVE, "w:xz") as archive:
            for part in ("crawl", "workspace"):
                archive.add(output / part, part)
