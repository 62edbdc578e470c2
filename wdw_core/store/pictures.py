"""Annotated documents, drawn."""

import base64
import io
from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc
from PIL import Image

from wdw_core.errors import UnusableError
from wdw_core.store import schemas
from wdw_core.store.parts import dataset
from wdw_core.store.results import current_result
from wdw_core.store.rows import Row, box_of, skeleton_in_pixels
from wdw_core.store.stages import read_known_photo
from wdw_core.store.verdicts import Tombstones
from wdw_core.store.workspace import Workspace
from wdw_core.vision.draw import contact_sheet, draw_persons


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


def sample_sheet(workspace: Workspace, count: int = 8) -> str | None:
    """A contact sheet of some documents with a named person, as a data: URI."""
    annotations = dataset(current_result(workspace) / "annotations.parquet", schemas.ANNOTATIONS)
    forgotten = pa.array(list(Tombstones.read(workspace).faces), pa.string())
    fit_to_show = pc.field("name").is_valid() & ~pc.field("photo_id").isin(forgotten)
    named = annotations.head(count, ["document_id"], filter=fit_to_show)["document_id"]
    rows = annotations.to_table(filter=pc.field("document_id").isin(named.combine_chunks())).to_pylist()
    pictures = [picture for _, picture in draw_documents(workspace, rows, longest=500)]
    if not pictures:
        return None
    contact_sheet(pictures, columns=4).save(jpeg := io.BytesIO(), "JPEG", quality=75)
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg.getvalue()).decode()}"
