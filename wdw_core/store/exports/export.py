"""An export and its dataset card."""

from pathlib import Path

from wdw_core.errors import WdwError
from wdw_core.store import schemas
from wdw_core.store.exports.batches import annotation_rows, photo_files
from wdw_core.store.exports.card import dataset_card
from wdw_core.store.exports.coco import write_coco
from wdw_core.store.exports.places import new_output
from wdw_core.store.exports.text import write_csv, write_jsonl
from wdw_core.store.exports.xmp import write_sidecars
from wdw_core.store.queries.selection import Selection

_WHOLE_PHOTOS = "Each photo in which somebody matches comes with all its persons."


def export(selection: Selection, format: str, output: Path) -> tuple[Path, list[str]]:
    """Returns the place of the dataset card, and the notes that it has on this export."""
    workspace, card = selection.catalog.workspace, Path(f"{output}.card.md")
    with new_output(workspace, output, format == "xmp") as draft, new_output(workspace, card) as card_draft:
        notes = _write(selection, format, draft)
        card_draft.write_text(dataset_card(selection, notes), encoding="utf-8")
    return card, notes


def _write(selection: Selection, format: str, draft: Path) -> list[str]:
    if format == "coco":
        write_coco(draft, photo_files(selection, with_skeletons=True))
        return [_WHOLE_PHOTOS]
    if format == "xmp":
        gone = write_sidecars(draft, photo_files(selection, with_skeletons=False))
        return [_WHOLE_PHOTOS] + [f"Sidecars without regions, as their photo has gone: {gone:,}."] * bool(
            gone
        )
    if format not in ("csv", "jsonl"):
        raise WdwError(f"The format is csv, jsonl, coco or xmp, not {format!r}.")
    with draft.open("w", encoding="utf-8", newline="") as file:
        if format == "csv":
            write_csv(file, schemas.ANNOTATIONS.names, annotation_rows(selection))
        else:
            write_jsonl(file, annotation_rows(selection))
    return []
