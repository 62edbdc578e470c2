"""Deletes what is stored of forgotten people, and of photos that are no longer in the workspace."""

import shutil
from collections.abc import Iterable
from contextlib import suppress

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from wdw_core.captions.spellings import mention_key
from wdw_core.errors import UnusableError
from wdw_core.store import schemas
from wdw_core.store.corrections import Action
from wdw_core.store.parts import Parts, dataset, write_table
from wdw_core.store.rows import Row
from wdw_core.store.stages import Look
from wdw_core.store.tombstones import Tombstones
from wdw_core.store.verdicts import Rulings
from wdw_core.store.workspace import Workspace


def erase(workspace: Workspace) -> None:
    """Makes the stored tables agree with the tombstones and documents. Every learning begins with this."""
    if workspace.erasure_mark.exists():
        _erase_unused_photos(workspace)
    with workspace.publishing:
        tombstones = Rulings.read(workspace).tombstones
        if not tombstones.count:
            return
        _erase_corrections(workspace, tombstones)
    for photos in workspace.photos_by_model().values():
        photos.rewrite(_among(tombstones.faces), tombstones.without_forgotten)
    if tombstones.restored:
        workspace.photos.rewrite(
            _among(tombstones.restored), lambda photo: _restored(workspace, photo, tombstones)
        )


def _erase_unused_photos(workspace: Workspace) -> None:
    in_use = dataset(workspace.documents, schemas.DOCUMENTS).to_table(["photo_id"])["photo_id"]
    is_unused, bags = ~pc.field("photo_id").isin(pc.unique(in_use)), workspace.root / "bags"
    words = [
        Parts(folder, pq.read_schema(part))
        for folder in bags.glob("workspace/words-*")
        if not folder.name.endswith("-failures") and (part := next(folder.glob("*.parquet"), None))
    ]
    for table in (*workspace.photos_by_model().values(), *words):
        table.rewrite(is_unused, lambda row: None)
    if (topics := workspace.root / "topics.parquet").exists():
        write_table(pq.read_table(topics).filter(~is_unused), topics)
    # Contact sheets go whole: anyone may be in their background.
    shutil.rmtree(bags / "pictures", ignore_errors=True)


def _erase_corrections(workspace: Workspace, tombstones: Tombstones) -> None:
    """Deletes those that give a forgotten name, or say what a forgotten face does, with their undos."""

    def is_theirs(correction: Row) -> bool:
        if correction["action"] in (Action.NAME, Action.MERGE):
            names = filter(None, (correction["name"], correction["into"]))
            if any(mention_key(name) in tombstones.spellings for name in names):
                return True
        return bool(correction["box"] and tombstones.erased(correction["photo_id"], [correction["box"]]))

    rows = workspace.corrections.dataset().to_table().to_pylist()
    ids = pa.array([row["correction_id"] for row in rows if is_theirs(row)], pa.string())
    # Undos go last, so that no undone correction is in force for a moment.
    for column in ("correction_id", "undoes"):
        workspace.corrections.rewrite(pc.field(column).isin(ids), lambda row: None)


def _restored(workspace: Workspace, photo: Row, tombstones: Tombstones) -> Row:
    """Looks at the photo again if a correction has brought back one of its faces."""
    if tombstones.lacks_restored(photo):
        documents = dataset(workspace.documents, schemas.DOCUMENTS)
        places = documents.to_table(["location"], filter=_among([photo["photo_id"]]))["location"].to_pylist()
        with suppress(UnusableError):  # The face keeps its corrected name, though the photo has gone.
            return Look(workspace, tombstones).work_on({"key": photo["photo_id"], "locations": places})
    return photo


def _among(photo_ids: Iterable[str]) -> pc.Expression:
    return pc.field("photo_id").isin(pa.array(list(photo_ids), pa.string()))
