"""Annotated documents, drawn."""

import base64
import io
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

import pyarrow as pa
import pyarrow.compute as pc
from PIL import Image

from wdw_core.errors import UnusableError
from wdw_core.store import schemas
from wdw_core.store.parts import dataset
from wdw_core.store.results import current_result
from wdw_core.store.rows import Row, box_of, skeleton_in_pixels
from wdw_core.store.stages import read_known_photo
from wdw_core.store.verdicts import Rulings
from wdw_core.store.workspace import Workspace
from wdw_core.vision.draw import contact_sheet, draw_persons
from wdw_core.vision.persons import Box

_FACES_A_SHEET = 24


def label_of(annotation: Row) -> str:
    return ": ".join(filter(None, (annotation["name"], annotation["verb"])))


def draw_documents(
    workspace: Workspace, annotations: list[Row], longest: int = 1000
) -> Iterator[tuple[list[Row], Image.Image]]:
    """Each document's annotations with their picture. A photo that has gone is left out."""
    by_document: dict[str, list[Row]] = {}
    for row in annotations:
        by_document.setdefault(row["document_id"], []).append(row)
    for rows in by_document.values():
        photo_id = rows[0]["photo_id"]
        this_photo = pc.field("photo_id") == photo_id
        places = dataset(workspace.documents, schemas.DOCUMENTS).to_table(["location"], filter=this_photo)
        persons = workspace.photos.dataset().head(1, ["persons"], filter=this_photo)["persons"][0].as_py()
        try:
            data = read_known_photo(photo_id, places["location"].to_pylist())
        except UnusableError:
            continue
        people = [(box_of(row), skeleton_in_pixels(persons[row["person"]]), label_of(row)) for row in rows]
        yield rows, draw_persons(data, people, longest)


def file_names(workspace: Workspace, photo_ids: Collection[str]) -> dict[str, str]:
    return {row["photo_id"]: row["file_name"] for row in _documents_of(workspace, photo_ids)}


def face_sheets(workspace: Workspace, faces: Sequence[tuple[str, Box]]) -> Iterator[Image.Image]:
    """Pages of photos, each with one face boxed and numbered from 1. A photo that has gone is left out."""
    places: dict[str, list[str]] = {photo_id: [] for photo_id, _ in faces}
    for row in _documents_of(workspace, places):
        places[row["photo_id"]].append(row["location"])
    for start in range(0, len(faces), _FACES_A_SHEET):
        pictures = []
        for number, (photo_id, box) in enumerate(faces[start : start + _FACES_A_SHEET], start + 1):
            with suppress(UnusableError):
                data = read_known_photo(photo_id, places[photo_id])
                pictures.append(draw_persons(data, [(box, None, str(number))], longest=500))
        if pictures:
            yield contact_sheet(pictures, columns=4)


def _documents_of(workspace: Workspace, photo_ids: Collection[str]) -> list[Row]:
    wanted = pc.field("photo_id").isin(pa.array(list(photo_ids), pa.string()))
    documents = dataset(workspace.documents, schemas.DOCUMENTS)
    return documents.to_table(["photo_id", "file_name", "location"], filter=wanted).to_pylist()


def sample_sheet(workspace: Workspace, count: int = 8) -> str | None:
    """A contact sheet of some documents with a named person, as a data: URI."""
    annotations = dataset(current_result(workspace) / "annotations.parquet", schemas.ANNOTATIONS)
    forgotten = pa.array(list(Rulings.read(workspace).tombstones.faces), pa.string())
    fit_to_show = pc.field("name").is_valid() & ~pc.field("photo_id").isin(forgotten)
    named = annotations.head(count, ["document_id"], filter=fit_to_show)["document_id"]
    rows = annotations.to_table(filter=pc.field("document_id").isin(named.combine_chunks())).to_pylist()
    pictures = [picture for _, picture in draw_documents(workspace, rows, longest=500)]
    if not pictures:
        return None
    contact_sheet(pictures, columns=4).save(jpeg := io.BytesIO(), "JPEG", quality=75)
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg.getvalue()).decode()}"
