"""An export and its dataset card."""

import os
from pathlib import Path

from wdw_core.errors import WdwError
from wdw_core.store.exports.batches import annotation_rows, photo_files
from wdw_core.store.exports.card import dataset_card
from wdw_core.store.exports.coco import write_coco
from wdw_core.store.exports.sidecars import Report, write_sidecars
from wdw_core.store.queries.selection import Selection
from wdw_core.text.safe import write_csv, write_jsonl
from wdw_core.workspace import schemas
from wdw_core.workspace.outputs import Output, OutputKind, check_outside, check_writable, is_empty_folder

SURE = 0.9
"""XMP's default `min_confidence`. A corrected name has a confidence of 1, so it always passes."""

_NAMED_FACES = "count(DISTINCT (photo_id, file_name, person)) FILTER (name IS NOT NULL)"


def export(selection: Selection, format: str, output: Path) -> tuple[Path, list[str]]:
    """Returns the place of the dataset card, and notes on this export."""
    if format not in ("csv", "jsonl", "coco", "xmp"):
        raise WdwError(f"The format is csv, jsonl, coco or xmp, not {format!r}.")
    selection = with_defaults(selection, format)
    if format == "xmp":
        return _export_sidecars(selection, Path(output))
    workspace = selection.catalog.workspace.root
    table, card = Output(Path(output), workspace), Output(Path(f"{output}.card.md"), workspace)
    with table.writing() as draft, card.writing() as card_draft:
        _write_file(selection, format, draft)
        notes = _held_back(selection, by_photo=format == "coco")
        card_draft.write_text(dataset_card(selection, notes), encoding="utf-8")
    return card.path, notes


def with_defaults(selection: Selection, format: str) -> Selection:
    """The selection that an export in this format writes."""
    is_default = format == "xmp" and selection.filter.min_confidence is None
    return selection.at_confidence(SURE) if is_default else selection


def _write_file(selection: Selection, format: str, draft: Path) -> None:
    if format == "coco":
        write_coco(draft, photo_files(selection, with_skeletons=True))
        return
    with draft.open("w", encoding="utf-8", newline="") as file:
        if format == "csv":
            write_csv(file, schemas.ANNOTATIONS.names, annotation_rows(selection))
        else:
            write_jsonl(file, annotation_rows(selection))


def _export_sidecars(selection: Selection, folder: Path) -> tuple[Path, list[str]]:
    workspace, photos = selection.catalog.workspace.root, photo_files(selection, with_skeletons=False)
    check_outside(workspace, folder)
    card, report = Output(_card_of(folder), workspace, OutputKind.SIDECAR_CARD), Report()
    if folder.is_dir() and not is_empty_folder(folder):
        check_writable(folder)
        write_sidecars(folder, selection, photos, report)
    else:
        with Output(folder, workspace, is_folder=True).writing() as draft:
            write_sidecars(draft, selection, photos, report)
    notes = _held_back(selection, by_photo=True) + report.notes()
    with card.writing() as draft:
        mark = f"<!-- {OutputKind.SIDECAR_CARD.mark}. The next export to the same folder replaces it. -->"
        draft.write_text(f"{dataset_card(selection, notes)}\n{mark}\n", encoding="utf-8")
    return card.path, notes + report.problems()


def _card_of(folder: Path) -> Path:
    """The card goes beside the folder. Where that is not writable, as above a mount, it goes inside."""
    folder = folder.resolve() if folder.name in ("", "..") else folder
    is_shut = folder.is_dir() and not os.access(folder.parent, os.W_OK)
    return folder / ".card.md" if is_shut else Path(f"{folder}.card.md")


def _held_back(selection: Selection, by_photo: bool) -> list[str]:
    """A note on the names that are not sure enough or, by photo, belong to others in a matching photo."""
    at_any_confidence, least = selection.at_confidence(None), selection.filter.min_confidence
    names = _NAMED_FACES if by_photo else "count(name)"
    around = "annotations SEMI JOIN hits USING (document_id)" if by_photo else "hits"
    [every] = at_any_confidence.rows(f"SELECT {names} AS names FROM {around}")
    [written] = selection.rows(f"SELECT {names} AS names FROM hits")
    if every == written:
        return []
    why = f" (--min-confidence is {least:g})" if least else ""
    return [f"Names held back, as they fail the filter{why}: {every['names'] - written['names']:,}."]
