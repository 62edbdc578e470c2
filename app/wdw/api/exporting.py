"""Exports a selection."""

from pathlib import Path

from wdw.api.reports import Exported
from wdw_core.errors import WdwError
from wdw_core.store.queries import Selection
from wdw_core.store.queries.counts import totals

# A .json file may be meant as COCO or as JSON lines.
_FORMATS = {".csv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl"}


def export(selection: Selection, output: Path, format: str | None) -> Exported:
    from wdw_core.store.exports import export as exporting

    if not (format := format or _FORMATS.get(output.suffix.lower())):
        raise WdwError(f"The name {output} does not tell the format. Give one: csv, jsonl, coco or xmp.")
    total = totals(exporting.with_defaults(selection, format))
    persons = total.persons - total.unnamed if format == "xmp" else total.persons
    card, notes = exporting.export(selection, format, output)
    if total.faceless and format != "xmp":
        notes.append(f"Photos with no face that were also exported: {total.faceless:,}.")
    return Exported(output, card, persons, notes)
