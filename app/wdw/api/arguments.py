"""Reads what callers pass for paths, filters, options and rows, in all the forms that they are apt to use."""

import io
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import date, datetime
from pathlib import Path
from typing import Any, TypedDict

from wdw_core.errors import WdwError
from wdw_core.store.queries import Filter
from wdw_core.workspace.rows import Row

PathLike = str | os.PathLike[str]
Paths = PathLike | Iterable[PathLike]
Words = str | Iterable[str]
AnyRow = Any
"""A dict, a pandas row, a named tuple, or an Arrow or pandas table of one row."""


class Filters(TypedDict, total=False):
    """The filters of `wdw search`. Several values in one mean either."""

    name: Words | None
    verb: Words | None
    with_: Words | None
    pictured_with: Words | None
    captioned_with: Words | None
    since: str | int | date | None
    until: str | int | date | None
    min_confidence: float | None
    outlet: Words | None
    topic: int | Iterable[int] | None
    exact_name: Words | None
    labelled_by: Words | None
    face_group: Words | None
    name_id: Words | None
    where: Words | Mapping[str, Any] | None
    language: Words | None
    caption: Words | None
    looks: Words | None
    credit: Words | None
    rights: Words | None
    source: Words | None
    action: Words | None
    snapshot: str | None


class LearningKeywords(TypedDict, total=False):
    """The options of `wdw learn`."""

    method: str
    cues: Words
    min_name_count: int
    min_verb_count: int
    subset: str
    recognition: bool


def listed(value: Any) -> list[Any]:
    """Returns one value, or several in any collection, as a list."""
    if hasattr(value, "to_pylist"):
        return value.to_pylist()
    is_one = isinstance(value, str | bytes | bytearray | Mapping | io.IOBase)
    return list(value) if isinstance(value, Iterable) and not is_one else [value]


def plain_value(value: Any) -> Any:
    """Returns Python's own value for one of NumPy, pandas or Arrow, and None for a missing one."""
    for method in ("tolist", "to_pylist", "as_py"):
        if hasattr(value, method):
            value = getattr(value, method)()
    # These are pandas' missing values. Importing `pandas.isna` would take longer than a search.
    return None if not isinstance(value, str) and str(value) in ("nan", "<NA>", "NaT") else value


def path_of(path: PathLike) -> Path:
    if not os.fspath(path):
        raise WdwError("The path is empty. For the working folder, give '.'.")
    return Path(path).expanduser()


def paths_of(paths: Paths) -> list[str]:
    found = [os.fspath(path) for path in listed(paths)]
    if not found or not all(found):  # An empty path would mean the working folder.
        raise WdwError("Give at least one path, and no empty one.")
    return found


def words_of(words: Words) -> list[str]:
    """Splits at commas, as the command line does for `--by` and `--cues`."""
    return [word.strip().replace("-", "_") for word in ",".join(listed(words)).split(",")]


def filter_of(text: Words | None, filters: Mapping[str, Any]) -> Filter:
    texts: dict[str, list[str]] = {}
    for keyword, value in {"text": text, **filters}.items():
        field = "pictured_with" if keyword in ("with", "with_") else keyword
        if field not in Filter.__dataclass_fields__:
            raise TypeError(
                f"{keyword!r} is no filter. The filters are {', '.join(Filters.__annotations__)}."
            )
        if field == "where" and isinstance(value, Mapping):
            value = [
                f"{column}={'' if one is None else one}" for column in value for one in listed(value[column])
            ]
        if value is not None:
            present = (one for one in listed(value) if plain_value(one) is not None)
            texts.setdefault(field, []).extend(map(_as_text, present))
            # An unset variable must not turn a filter off. An empty search box may.
            if field != "text" and not all(typed.strip() for typed in texts[field]):
                raise WdwError(
                    f"The filter {field.replace('_', ' ')} is blank. Leave it out to match everybody."
                )
    # An empty list matches nobody, but `parse` would drop it.
    empty: dict[str, Any] = {field: [] for field, values in texts.items() if not values}
    return replace(Filter.parse(texts), **empty)


def _as_text(value: object) -> str:
    return str(value.date() if isinstance(value, datetime) else value)


def rows_of(rows: Any) -> list[Row]:
    """Returns plain dicts, from a table or from one or several rows."""
    if hasattr(rows, "itertuples"):
        rows = rows.to_dict("records")
    elif hasattr(rows, "_asdict") or hasattr(rows, "to_dict") or hasattr(rows, "as_py"):
        rows = [rows]
    return [_plain_row(row) for row in listed(rows)]


def row_of(row: AnyRow) -> Row:
    rows: Sequence[Row] = rows_of(row)
    if len(rows) != 1:
        raise WdwError(f"Expected one row, not {len(rows):,}.")
    return rows[0]


def _plain_row(row: Any) -> Row:
    for method in ("_asdict", "to_dict", "as_py"):
        if hasattr(row, method):
            row = getattr(row, method)()
    if not isinstance(row, Mapping):
        raise TypeError(f"Expected a row, such as a dict, not {type(row).__name__}.")
    return {key: plain_value(cell) for key, cell in row.items()}
