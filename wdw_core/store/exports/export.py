"""Exports a selection, and writes a dataset card beside it."""

import os
from contextlib import ExitStack
from pathlib import Path

from wdw_core.errors import WdwError
from wdw_core.store.exports.batches import annotation_rows, photo_files
from wdw_core.store.exports.card import dataset_card
from wdw_core.store.exports.coco import write_coco
from wdw_core.store.exports.sidecars import write_sidecars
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
    selection, output = with_defaults(selection, format), Path(output)
    workspace = selection.catalog.workspace.root
    check_outside(workspace, output)
    card = Output(_card_of(output), workspace, OutputKind.CARD)
    notes, problems = _held_back(selection, by_photo=format in ("coco", "xmp")), []
    with ExitStack() as drafts:  # A new file or folder appears only once its card is written.
        if format == "xmp" and output.is_dir() and not is_empty_folder(output):
            check_writable(target := output)
        else:
            target = drafts.enter_context(Output(output, workspace, is_folder=format == "xmp").writing())
        if format == "xmp":
            report = write_sidecars(target, selection, photo_files(selection, with_skeletons=False))
            notes, problems = notes + report.notes(), report.problems()
        else:
            _write_file(selection, format, target)
        with card.writing() as draft:
            draft.write_text(dataset_card(selection, notes), encoding="utf-8")
    return card.path, notes + problems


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


def _card_of(output: Path) -> Path:
    """The card goes beside the output, or inside a folder whose parent is not writable, such as a mount."""
    output = output.resolve() if output.name in ("", "..") else output
    is_inside = output.is_dir() and not os.access(output.parent, os.W_OK)
    return output / ".card.md" if is_inside else Path(f"{output}.card.md")


def _held_back(selection: Selection, by_photo: bool) -> list[str]:
    """Counts the names that are not sure enough and, `by_photo`, those of others in a matching photo."""
    at_any_confidence, least = selection.at_confidence(None), selection.filter.min_confidence
    names = _NAMED_FACES if by_photo else "count(name)"
    around = "annotations SEMI JOIN hits USING (document_id)" if by_photo else "hits"
    [every] = at_any_confidence.rows(f"SELECT {names} AS names FROM {around}")
    [written] = selection.rows(f"SELECT {names} AS names FROM hits")
    if every == written:
        return []
    why = f" (--min-confidence is {least:g})" if least else ""
    return [f"Names held back, as they fail the filter{why}: {every['names'] - written['names']:,}."]
