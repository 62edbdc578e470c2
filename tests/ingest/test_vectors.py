import numpy as np
import pyarrow as pa
import pytest
from PIL import Image

from support.workspaces import Shot, add, add_vectors, label, portraits
from wdw_core.corrections.decisions import Decisions
from wdw_core.ingest.removal import plan_removal, remove
from wdw_core.ingest.stages import See
from wdw_core.keys import key_of_bytes
from wdw_core.store.review.apply import correct
from wdw_core.store.review.forget import find_to_forget, publish_without
from wdw_core.store.review.requests import Request, changes_for
from wdw_core.vision.decode import decode
from wdw_core.weights import DEMO_PHOTOS
from wdw_core.workspace import schemas
from wdw_core.workspace.vectors import similarities, vectors_row

BLAIR, MERKEL = "Tony Blair", "Angela Merkel"
BOTH, NOBODY = Shot("both.jpg", [1, 2], [MERKEL, BLAIR]), Shot("nobody.jpg", [], [])
SHOTS = [*portraits(1, BLAIR, 4), *portraits(2, MERKEL, 4), BOTH, NOBODY]


@pytest.fixture
def workspace(tmp_path):
    return label(add_vectors(add(tmp_path, SHOTS), SHOTS))


def stage(workspace):
    return See(workspace, Decisions.read(workspace).tombstones.without_forgotten)


def stored(workspace, shot):
    return workspace.vectors.rows("photo_id", [shot.photo_id])


def has_vectors(row):
    return [part["vector"] is not None for part in (row, *row["persons"])]


def test_similarities_are_those_of_the_vectors_before_rounding(tmp_path):
    workspace = add(tmp_path, [BOTH])
    vectors = np.linalg.qr(np.random.default_rng(0).normal(size=(768, 3)))[0].T
    assert [len(table) for table in similarities(workspace.vectors, vectors[0])] == [0, 0]
    row = vectors_row(vectors, [(0, 0, 1, 1), (2, 0, 3, 1)])
    workspace.vectors.append([row | {"photo_id": "a"}, {"photo_id": "b", "persons": []}])
    photos, persons = similarities(workspace.vectors, 0.6 * vectors[0] + 0.8 * vectors[2])
    assert photos["similarity"].to_pylist() == [pytest.approx(0.6, abs=0.005), None]
    assert persons["similarity"].to_pylist() == pytest.approx([0, 0.8], abs=0.005)
    assert persons.select(["photo_id", "x0"]).to_pydict() == {"photo_id": ["a", "a"], "x0": [0, 2]}


def test_another_face_model_keeps_each_persons_vector_and_redoes_a_new_face(workspace):
    [before] = stored(workspace, BOTH)
    assert stage(workspace).plan() == 0
    shots = [*SHOTS[:-1], Shot(NOBODY.file_name, [3], [])]
    other = add(workspace.root, shots, faces="dlib", shift=10)
    assert stage(other).plan() == 1
    [after] = stored(other, BOTH)
    assert [(one["x0"] + 10, one["vector"]) for one in before["persons"]] == [
        (one["x0"], one["vector"]) for one in after["persons"]
    ]
    assert stored(other, NOBODY) == []


def test_forgetting_erases_their_vector_and_that_of_their_photo(workspace):
    [before] = stored(workspace, BOTH)
    publish_without(workspace, find_to_forget(workspace, BLAIR))
    label(workspace)
    assert has_vectors(*stored(workspace, BOTH)) == [False, False, True]
    assert has_vectors(*stored(workspace, SHOTS[4])) == [True, True]
    files = b"".join(path.read_bytes() for path in workspace.root.rglob("*") if path.is_file())
    assert [part["vector"] in files for part in (before, *before["persons"])] == [False, False, True]
    assert stage(workspace).plan() == 0
    assert has_vectors(stage(workspace).without_forgotten(before)) == [False, False, True]

    correct(workspace, changes_for(workspace, [Request("both.jpg", 0, name="Gordon Brown")]), "editor")
    assert stage(label(workspace)).plan() == 1


def test_a_removed_photo_leaves_no_vector(workspace):
    remove(workspace, plan_removal(workspace, ["nobody.jpg"]))
    assert stored(label(workspace), NOBODY) == []
    assert stored(workspace, BOTH)


def test_a_photo_is_seen_with_its_stored_turn(tmp_path):
    upright = decode(DEMO_PHOTOS["obama2"].fetch().read_bytes(), 200).image
    upright.save(tmp_path / "upright.png")
    upright.transpose(Image.Transpose.ROTATE_90).save(tmp_path / "sideways.png")
    workspace = add(tmp_path / "workspace", [])
    for name, turn in (("upright.png", 1), ("sideways.png", 6)):
        photo_id = key_of_bytes((tmp_path / name).read_bytes())
        workspace.photos.append([{"photo_id": photo_id, "turn": turn, "persons": []}])
        rows = [
            *workspace.documents.read().to_pylist(),
            {"photo_id": photo_id, "location": str(tmp_path / name)},
        ]
        workspace.documents.write(pa.Table.from_pylist(rows, schemas.DOCUMENTS).to_batches())
    stage(workspace).run(range(stage(workspace).plan()))
    one, other = workspace.vectors.read()["vector"].to_pylist()
    assert one == other
