"""Draws stored photos with their persons' boxes, skeletons and labels."""

import base64
import io
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

import pyarrow.compute as pc
from PIL import Image

from wdw_core.corrections.decisions import Decisions
from wdw_core.errors import UnusableError
from wdw_core.ingest.photos import StoredPhotos
from wdw_core.sources.files.locations import IN_REMOTE_COMPRESSED_TAR
from wdw_core.text.safe import one_line
from wdw_core.vision.draw import contact_sheet, draw_persons
from wdw_core.vision.persons import Box
from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.rows import Row, box_of
from wdw_core.workspace.tables import is_among

_FACES_A_SHEET = 24
_CHOICES_FOR_A_PICTURE = 100


def label_of(annotation: Row) -> str:
    return ": ".join(filter(None, (annotation["name"], annotation["verb"])))


def draw_documents(
    workspace: Workspace, annotations: list[Row], longest: int = 1000, label: Callable[[Row], str] = label_of
) -> Iterator[tuple[list[Row], Image.Image]]:
    """Each document's annotations with their picture. A photo that has gone is left out."""
    photos, by_document = StoredPhotos(workspace), defaultdict(list)
    for row in annotations:
        by_document[row["document_id"]].append(row)
    frames = photos.frames({row["photo_id"] for row in annotations}, with_skeletons=True)
    for rows in by_document.values():
        if frame := frames.get(photo_id := rows[0]["photo_id"]):
            faces = [row for row in rows if row["person"] is not None]
            people = [(box_of(row), frame.skeleton_of(row), label(row)) for row in faces]
            with suppress(UnusableError):
                yield rows, draw_persons(photos.read(photo_id), people, longest)


def found_sheet(workspace: Workspace, annotations: list[Row]) -> tuple[Image.Image, int]:
    """A sheet with each photo's file name and each name's confidence, and the number of photos on it."""
    drawn = list(draw_documents(workspace, annotations, 600, _label_with_confidence))
    titles = [one_line(rows[0]["file_name"] or "") for rows, _ in drawn]
    return contact_sheet([picture for _, picture in drawn], 4, titles), len(drawn)


def _label_with_confidence(annotation: Row) -> str:
    return label_of(annotation) + (f" ({annotation['confidence']:.2f})" if annotation["name"] else "")


def face_sheets(workspace: Workspace, faces: Sequence[tuple[str, Box]]) -> Iterator[Image.Image]:
    """Pages of photos, each with one face boxed and numbered from 1. A photo that has gone is left out."""
    photos = StoredPhotos(workspace)
    for start in range(0, len(faces), _FACES_A_SHEET):
        pictures = []
        for number, (photo_id, box) in enumerate(faces[start : start + _FACES_A_SHEET], start + 1):
            with suppress(UnusableError):
                pictures.append(draw_persons(photos.read(photo_id), [(box, None, str(number))], longest=500))
        if pictures:
            yield contact_sheet(pictures, columns=4)


def sample_sheet(workspace: Workspace, count: int = 8) -> str | None:
    """A contact sheet of some documents with a named person and no forgotten one, as a data: URI."""
    annotations, forgotten = workspace.result.annotations, Decisions.read(workspace).tombstones.faces
    is_fit = pc.field("name").is_valid() & ~is_among("photo_id", forgotten)
    named = annotations.dataset().head(
        _CHOICES_FOR_A_PICTURE * count, ["photo_id", "document_id"], filter=is_fit
    )
    documents = workspace.documents.read(named["photo_id"], ["photo_id", "location"])
    costly = documents.filter(pc.match_substring_regex(pc.field("location"), IN_REMOTE_COMPRESSED_TAR))
    named = named.filter(~is_among("photo_id", costly["photo_id"]))[:count]
    rows = (
        annotations.read(named["photo_id"]).filter(is_among("document_id", named["document_id"])).to_pylist()
    )
    pictures = [picture for _, picture in draw_documents(workspace, rows, longest=500)]
    if not pictures:
        return None
    contact_sheet(pictures, columns=4).save(jpeg := io.BytesIO(), "JPEG", quality=75)
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg.getvalue()).decode()}"
