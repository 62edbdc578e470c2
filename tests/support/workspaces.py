"""Workspaces of made-up faces, filled and learned in this process."""

import atexit
import shutil
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import mkdtemp
from unittest.mock import patch

import numpy as np
import pyarrow as pa

from support.commands import table
from support.shards import POSE_SIZE, STAND, face_of, skeleton_of
from wdw_core.captions.pairs import Pair
from wdw_core.ingest.texts import Describe
from wdw_core.keys import key_of
from wdw_core.learning.labelling import Labelling
from wdw_core.learning.loop import learn
from wdw_core.model.arrays import unit
from wdw_core.model.options import LearningOptions
from wdw_core.pool import ThisProcess
from wdw_core.sources.entries import Entry
from wdw_core.vision.options import VERSION
from wdw_core.vision.persons import Person, SeenPhoto
from wdw_core.workspace import schemas
from wdw_core.workspace.layout import Settings
from wdw_core.workspace.opening import open_or_create, open_workspace, writing
from wdw_core.workspace.rows import entry_row, photo_row
from wdw_core.workspace.vectors import vectors_row

DEFAULT = LearningOptions()


@dataclass
class Shot:
    file_name: str
    faces: list[int]
    mentions: list[str]
    verbs: list[str | None] | None = None
    picture: str | None = None
    """The file name of another shot, if this is that picture in other bytes."""
    photo: str | None = None
    """The file name of another shot, if this is that photo under another caption."""
    tags: dict[str, int | None] | None = None
    """The names in the file's metadata, each with the rank of the face that its region lies on."""
    looks: list[str] | None = None
    """For each face, the words that its SigLIP vector is like."""

    @property
    def photo_id(self):
        return key_of(self.photo or self.file_name)


def portraits(face, mention, count):
    return [Shot(f"{mention}-{face}-{number}.jpg", [face], [mention]) for number in range(count)]


def seen_in(shot, shift=0):
    seed, persons = int(key_of(shot.picture or shot.photo or shot.file_name)[:8], 16), []
    for rank, face in enumerate(shot.faces):
        x = (rank + 0.5) * 1000 / len(shot.faces) - 50 + shift
        skeleton = skeleton_of(STAND).astype(np.float32) * [100, 100, 1] + [x + 50, 150, 0]
        pose = np.random.default_rng([seed, rank]).normal(size=POSE_SIZE)
        persons.append(Person((x, 100, x + 100, 200), 0.9, -1, 0, face_of(face, seed), skeleton, pose))
    return SeenPhoto(1000, 600, np.random.default_rng(seed).bytes(32), persons)


def area_of(shot, rank):
    return None if rank is None else [(rank + 0.5) / len(shot.faces), 0.25, 0.15, 0.25]


def add(root, shots, faces="sface", shift=0):
    workspace = open_or_create(root).save(Settings(schemas.FORMAT_VERSION, faces, "f32", VERSION, 1))
    rows = {row["file_name"]: row for row in workspace.documents.dataset().to_table().to_pylist()}
    for shot in shots:
        pairs = tuple(map(Pair, shot.mentions, shot.verbs or [None] * len(shot.mentions)))
        keys = {"photo_id": shot.photo_id, "document_id": key_of(shot.file_name, shot.mentions)}
        keys["tags"] = [
            {"name": name, "area": area_of(shot, rank)} for name, rank in (shot.tags or {}).items()
        ]
        rows[shot.file_name] = entry_row(Entry(shot.file_name, "nowhere", "", pairs=pairs), "made up") | keys
    documents = pa.Table.from_pylist([*rows.values()], schemas.DOCUMENTS)
    workspace.documents.write(documents.sort_by("photo_id").to_batches())
    workspace.photos.append([photo_row(seen_in(shot, shift)) | {"photo_id": shot.photo_id} for shot in shots])
    return workspace


def made_up_vector(text):
    return unit(np.random.default_rng(int(key_of(text)[:8], 16)).normal(size=768))


def add_vectors(workspace, shots):
    """Stores made-up SigLIP vectors of the shots and of all texts, and turns --actions on."""
    rows = []
    for shot in shots:
        vectors = np.array([made_up_vector(f"{shot.photo_id} {n}") for n in range(1 + len(shot.faces))])
        for rank, text in enumerate(shot.looks or (), 1):
            vectors[rank] += 2 * made_up_vector(f"a photo of a person {text}.")
        boxes = [person.box for person in seen_in(shot).persons]
        rows.append(vectors_row(unit(vectors), boxes) | {"photo_id": shot.photo_id})
    workspace.vectors.append(rows)
    workspace = workspace.save(replace(workspace.settings, actions=True))
    with patch("wdw_core.vision.siglip.texts.text_vectors", side_effect=_made_up_vectors):
        Describe(workspace).run(range(Describe(workspace).plan()))
    return workspace


def _made_up_vectors(texts, precision):
    return np.array([made_up_vector(text) for text in texts])


def draft(workspace):
    labelling = Labelling(ThisProcess(), workspace, DEFAULT)
    labelling.learning.iterate()
    return labelling.write()


def label(workspace, options=DEFAULT):
    with writing(workspace.root) as held:
        learn(held, options)
    return workspace


def learned(root, shots):
    return label(add(root, shots))


_ALREADY_LEARNED = {}


def prepared(root, shots):
    """Like `learned`, for fixtures: each list of shots is learned once, and then copied."""
    if (key := repr(shots)) not in _ALREADY_LEARNED:
        _ALREADY_LEARNED[key] = learned(Path(mkdtemp(prefix="wdw-test-")), shots).root
        atexit.register(shutil.rmtree, _ALREADY_LEARNED[key])
    return open_workspace(shutil.copytree(_ALREADY_LEARNED[key], root, symlinks=True, dirs_exist_ok=True))


def column(workspace, file_name, name="name"):
    return [row[name] for row in table(workspace.root) if row["file_name"] == file_name]


class Twice(ThisProcess):
    """Dask runs a finished task again if its worker dies before the answer is fetched."""

    def submit(self, function, *arguments):
        function(*arguments)
        return function(*arguments)
