"""Exports a selection."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from wdw.api.arguments import Filters, PathLike, path_of
from wdw.api.reports import Exported
from wdw_core.errors import WdwError
from wdw_core.store.exports.options import FORMAT_OF_OPTION, FORMATS
from wdw_core.store.queries import Selection

# A .json file may be meant as COCO or as JSON lines.
_FORMAT_OF_SUFFIX = {".csv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl"}


class ExportKeywords(Filters, total=False):
    """The filters, and the options of `wdw export`."""

    crop: str
    size: int | None
    margin: float | None
    named_only: bool
    vectors: bool
    splits: str | Sequence[float] | None
    people_apart: bool
    seed: int
    sidecar_name: str
    list_changed: PathLike | None


def filters_and_options(keywords: ExportKeywords) -> tuple[dict[str, Any], dict[str, Any]]:
    options = {name: value for name, value in keywords.items() if name in FORMAT_OF_OPTION}
    return {name: value for name, value in keywords.items() if name not in options}, options


def export(selection: Selection, output: Path, format: str | None, **options: Any) -> Exported:
    from wdw_core.store.exports import export as exporting

    if not (format := format or _FORMAT_OF_SUFFIX.get(output.suffix.lower())):
        raise WdwError(f"The name {output} does not tell the format. Give one of {', '.join(FORMATS)}.")
    if (listing := options.get("list_changed")) is not None:
        options["list_changed"] = path_of(listing)
    return Exported(output, *exporting.export(selection, format, output, **options))
