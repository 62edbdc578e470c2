"""Exports a selection, and writes a dataset card beside it."""

import os
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wdw_core.errors import WdwError
from wdw_core.store.exports.batches import annotation_tables, photo_files
from wdw_core.store.exports.card import dataset_card
from wdw_core.store.exports.coco import write_coco
from wdw_core.store.exports.options import SHORT_NAME, DatasetOptions, XmpOptions, given_options
from wdw_core.store.exports.sidecar_folder import SidecarFolder
from wdw_core.store.exports.sidecars import SidecarReport, write_sidecars
from wdw_core.store.queries.counts import totals
from wdw_core.store.queries.selection import Selection
from wdw_core.text.safe import write_jsonl
from wdw_core.text.spreadsheets import write_csv
from wdw_core.workspace.outputs import Output, OutputKind, check_outside, check_writable, is_empty_folder

SURE = 0.9
"""XMP's default `min_confidence`. A corrected name has a confidence of 1, so it always passes."""

_NAMED_FACES = "count(DISTINCT (photo_id, file_name, person)) FILTER (name IS NOT NULL)"


@dataclass(frozen=True)
class Written:
    """What one format has put out."""

    selection: Selection
    """What the card describes."""
    persons: int
    notes: list[str]
    problems: Sequence[str] = ()
    """They name paths, so they stay out of the card."""


def export(selection: Selection, format: str, output: Path, **options: Any) -> tuple[Path, int, list[str]]:
    """Returns the place of the dataset card, the number of persons written, and notes on this export."""
    options = given_options(format, options)
    selection, output = _with_defaults(selection, format), Path(output)
    workspace = selection.catalog.workspace.live.root
    check_outside(workspace, output)
    card = Output(_card_of(output), workspace, OutputKind.CARD)
    notes = _held_back(selection, by_photo=format in ("coco", "xmp"))
    with ExitStack() as drafts:  # A new file or folder appears only once its card is written.
        if format == "xmp" and output.is_dir() and not is_empty_folder(output):
            check_writable(target := output)
        else:
            is_folder = format in ("xmp", "dataset")
            target = drafts.enter_context(Output(output, workspace, is_folder=is_folder).writing())
        if format == "xmp":
            written = _write_xmp(selection, target, output, XmpOptions(**options))
        elif format == "dataset":
            written = _write_dataset(selection, target, DatasetOptions(**options))
        else:
            written = _write_file(selection, format, target)
        text = dataset_card(written.selection, notes + written.notes)
        if format == "dataset":  # A data set is passed on as a folder, so it holds its card too.
            (target / "README.md").write_text(text, encoding="utf-8")
        with card.writing() as draft:
            draft.write_text(text, encoding="utf-8")
    return card.path, written.persons, [*notes, *written.notes, *written.problems]


def _with_defaults(selection: Selection, format: str) -> Selection:
    """The selection that an export in this format writes."""
    is_default = format == "xmp" and selection.filter.min_confidence is None
    return selection.at_confidence(SURE) if is_default else selection


def _write_file(selection: Selection, format: str, draft: Path) -> Written:
    if format == "coco":
        write_coco(draft, photo_files(selection, with_skeletons=True))
    else:
        with draft.open("w", encoding="utf-8", newline="") as file:
            if format == "csv":
                write_csv(file, annotation_tables(selection))
            else:
                write_jsonl(
                    file, (row for table in annotation_tables(selection) for row in table.to_pylist())
                )
    total = totals(selection)
    notes = [f"Photos with no face that were also exported: {total.faceless:,}."] if total.faceless else []
    return Written(selection, total.persons, notes)


def _write_dataset(selection: Selection, draft: Path, options: DatasetOptions) -> Written:
    from wdw_core.store.exports.dataset.folder import (
        write_dataset,  # Other formats start sooner without SciPy.
    )

    report = write_dataset(draft, selection, options)
    return Written(report.selection, report.crops.total(), report.notes())


def _write_xmp(selection: Selection, target: Path, output: Path, options: XmpOptions) -> Written:
    """`target` is the output itself, or the draft that will become it."""
    listing = options.list_changed and Output(options.list_changed, selection.catalog.workspace.live.root)
    if listing and target != output and listing.path.resolve().is_relative_to(output.resolve()):
        raise WdwError(f"{listing.path} cannot go into {output}, which is new. Choose a place outside it.")
    folder = SidecarFolder(target, selection.catalog, prefers_short_names=options.sidecar_name == SHORT_NAME)
    report = SidecarReport()
    try:
        write_sidecars(folder, selection, photo_files(selection, with_skeletons=False), report)
    except BaseException:
        if listing and target == output and report.changed:  # The next export would not list these again.
            _list_changed(listing, output, report)
        raise
    problems = report.problems() + (_list_changed(listing, output, report) if listing else [])
    total = totals(selection)
    return Written(selection, total.persons - total.unnamed, report.notes(), problems)


def _list_changed(listing: Output, folder: Path, report: SidecarReport) -> list[str]:
    """Writes a path on each line. Returns notes on the sidecars that the list cannot give."""
    paths = [folder.resolve() / sidecar for sidecar in sorted(report.changed)]
    # The rest of such a name would be a line of its own, which ExifTool could take for an option.
    broken = {path for path in paths if {"\n", "\r"} & set(str(path))}
    with listing.writing() as draft:
        draft.write_bytes(b"".join(bytes(path) + b"\n" for path in paths if path not in broken))
    notes = [f"Not listed, as its name has a line end: {str(path)!r}." for path in sorted(broken)]
    return notes + [f"Removed {folder / sidecar}." for sidecar in sorted(report.removed)]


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
