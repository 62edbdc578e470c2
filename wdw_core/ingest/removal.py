"""Takes documents out of a workspace: those of one file, or of a whole source."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from wdw_core.errors import WdwError
from wdw_core.ingest.photos import check_one_photo
from wdw_core.sources.files.locations import is_url
from wdw_core.workspace import schemas
from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.tables import dataset, is_among


@dataclass(frozen=True)
class Removal:
    document_ids: pa.Array
    photos: int
    is_skipped: pc.Expression
    """The rows of skipped files that go with them."""


def plan_removal(workspace: Workspace, targets: Sequence[str]) -> Removal:
    """Each target is a source, a folder, a file's path, a file name, a photo_id or a document_id."""
    found, is_skipped = [], pc.scalar(False)
    for target in targets:
        documents, skipped = _find(workspace, target)
        found.append(documents)
        is_skipped |= skipped
    rows = pa.concat_tables(found)
    return Removal(pc.unique(rows["document_id"]), len(pc.unique(rows["photo_id"])), is_skipped)


def remove(workspace: Workspace, removal: Removal) -> None:
    """Deletes the documents. The next learning erases their descriptors and publishes without them."""
    workspace.erasure_mark.touch()
    is_removed = pc.field("document_id").isin(removal.document_ids)
    losing = workspace.documents.dataset().to_table(["source", "photo_id"], filter=is_removed)
    _delete_listings(workspace, losing["source"].unique().to_pylist())
    # A copy may keep the photo in use, and nothing says which of the two had which sidecar.
    workspace.files.delete(is_among("photo_id", losing["photo_id"]))
    workspace.unread.delete(removal.is_skipped)
    workspace.documents.delete(is_removed)


def _delete_listings(workspace: Workspace, losing: list[str]) -> None:
    """Cached listings hold captions. Only those of sources that have documents and lose none are kept."""
    kept = set(workspace.documents.distinct("source")) - set(losing)
    for folder in set(workspace.listings.glob("*")) - set(map(workspace.listings_of, kept)):
        shutil.rmtree(folder)


def _find(workspace: Workspace, target: str) -> tuple[pa.Table, pc.Expression]:
    """The documents that the target names, by the first way of reading it that finds any."""
    name, nothing = pc.field("file_name"), pc.scalar(False)
    places = {target.rstrip("/")}
    if not is_url(target):
        path = Path(target).expanduser().absolute()
        places |= {str(path.resolve()), str(path.parent.resolve() / path.name)}
    in_source, at_place = (_within(column, places) for column in ("source", "location"))
    ways = [
        (pc.field("photo_id").isin([target]) | pc.field("document_id").isin([target]), nothing, False),
        (pc.field("location").isin(list(places)), in_source, True),
        (in_source | at_place, in_source, False),
        (name == target, nothing, True),
        (pc.ends_with(name, f"/{target}"), nothing, True),
    ]
    columns = ["document_id", "photo_id", "file_name", "source"]
    # If a removal was cut short, its documents are left in the result alone.
    tables = [workspace.documents.dataset()]
    if workspace.has_result and workspace.erasure_mark.exists():
        tables.append(dataset(workspace.result.annotations.path, schemas.DOCUMENTS))
    for table in tables:
        for is_meant, is_skipped, must_be_one in ways if target else ():
            if len(rows := table.to_table(columns, filter=is_meant)):
                if must_be_one:
                    check_one_photo(target, rows.to_pylist())
                return rows, is_skipped
    raise WdwError(f"{workspace.root} holds no source or photo called {target!r}.")


def _within(column: str, places: set[str]) -> pc.Expression:
    """A folder or an archive holds whatever begins with its path."""
    is_within = pc.field(column).isin(list(places))
    for place in places - {""}:
        is_within |= pc.starts_with(pc.field(column), f"{place}/")
    return is_within.is_valid() & is_within
