"""Reads a user's roster, stores it in the workspace, and publishes the result with it."""

import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from wdw_core.corrections.decisions import Decisions
from wdw_core.errors import WdwError
from wdw_core.learning.corrected_names import CorrectedNames
from wdw_core.learning.publishing import republish
from wdw_core.learning.stored_model import StoredModel
from wdw_core.sources.manifests.columns import column_key
from wdw_core.sources.manifests.records import as_file, place_in, read_records
from wdw_core.text.named import is_id, name_and_id
from wdw_core.text.spellings import fold, full_words, mention_key
from wdw_core.text.typed import LONGEST_TEXT, is_no_value, is_null_marker, is_short_line
from wdw_core.workspace import schemas
from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.rows import Row
from wdw_core.workspace.tables import write_table

MOST_ROWS, MOST_COLUMNS = 1_000_000, 200
_OUR_COLUMNS = {"name", "aliases", "id", "nameid"}
_OTHER_NAMES = {"alias": "aliases", "outsideid": "id"}


@dataclass(frozen=True)
class RosterReport:
    people: int
    pictured: int
    """The rows that are somebody with a face in the result."""
    columns: list[str]
    unsure: list[str]
    """The names of the rows that apply to nobody: several people have them, or their `name_id` has gone."""


def read_roster(path: Path) -> pa.Table:
    """Rows with one id, or with the same name and no id, are one person, as a query's export repeats them."""
    people: dict[tuple[str | None, ...], Row] = {}
    columns: dict[str, str] = {}
    file = as_file(path)
    for count, (number, record) in enumerate(read_records(file, {*_OUR_COLUMNS, *_OTHER_NAMES}), 1):
        try:
            if isinstance(record, str):
                raise ValueError(record)
            columns = {
                _key(name): name.strip() for name in record if _key(name) not in _OUR_COLUMNS
            } | columns
            if count > MOST_ROWS or len(columns) > MOST_COLUMNS:
                raise ValueError(f"a roster has at most {MOST_ROWS:,} rows and {MOST_COLUMNS} columns")
            if row := _row({_key(name): _text(cell) for name, cell in record.items()}):
                key = (row["id"],) if row["id"] else (fold(row["name"]), row["name_id"])
                _add(people.setdefault(key, row), row, columns)
        except ValueError as error:
            raise WdwError(f"{place_in(file, number)}: {error}") from None
    if not people:
        raise WdwError(f"{path} lists nobody. A roster needs a column called name.")
    for row in people.values():
        row["keys"] = _keys(row["name"], row["aliases"])
        row["columns"] = [(name, row["columns"].get(key)) for key, name in columns.items()]
    return pa.Table.from_pylist(list(people.values()), schemas.ROSTER)


def store_roster(workspace: Workspace, roster: pa.Table | None) -> None:
    """Replaces the workspace's roster. None takes it away."""
    with workspace.publishing:
        if roster is None:
            workspace.roster.path.unlink(missing_ok=True)
        else:
            write_table(roster, workspace.roster.path)
        if workspace.has_result:
            republish(workspace)


def report_on_roster(workspace: Workspace) -> RosterReport:
    decisions = Decisions.read(workspace)
    roster = decisions.roster
    columns = [name for name, _ in roster.row(0)["columns"]] if len(roster) else []
    if not workspace.has_result:
        return RosterReport(len(roster), 0, columns, [])
    result = workspace.result
    unsure = CorrectedNames(decisions, StoredModel(result.model_folder)).matches.unsure_rows
    pictured = {*result.roster.distinct("name_id")} & {*result.annotations.distinct("name_id")}
    return RosterReport(
        len(roster), len(pictured), columns, sorted({roster.row(row)["name"] for row in unsure})
    )


def _key(column: str) -> str:
    return _OTHER_NAMES.get(column_key(column), column_key(column))


def _text(cell: object) -> str | None:
    if isinstance(cell, list):
        cell = "|".join(str(item) for item in cell if item is not None)
    if isinstance(cell, float) and cell.is_integer():  # pandas writes whole numbers so in a column with gaps.
        cell = int(cell)
    return None if is_null_marker(cell) else " ".join(unicodedata.normalize("NFC", str(cell)).split())


def _row(cells: dict[str, str | None]) -> Row | None:
    if not any(cells.values()):
        return None
    if any(re.search("[\ud800-\udfff]", cell) for cell in cells.values() if cell):
        raise ValueError("it is not UTF-8 text; save it as UTF-8")
    name, tagged_id = name_and_id(cells.get("name") or "")
    if not fold(name):
        raise ValueError("the name is missing" if "name" in cells else "there is no column called name")
    aliases = [alias.strip() for alias in (cells.get("aliases") or "").split("|") if not is_no_value(alias)]
    if wrong := next((text for text in (name, *aliases) if not is_short_line(text)), None):
        raise ValueError(f"a name is one line of at most {LONGEST_TEXT} characters: {wrong[:40]!r}")
    name_id = (cells.get("nameid") or "").removeprefix("#") or tagged_id
    if name_id and not is_id(name_id):
        raise ValueError(
            f"the name_id {name_id[:40]!r} is not one of the annotations'. Your own goes under id"
        )
    own = {key: cell for key, cell in cells.items() if key not in _OUR_COLUMNS}
    return {"name": name, "aliases": aliases, "id": cells.get("id"), "name_id": name_id, "columns": own}


def _add(person: Row, row: Row, columns: dict[str, str]) -> None:
    spellings = dict.fromkeys([*person["aliases"], row["name"], *row["aliases"]])
    person["aliases"] = [text for text in spellings if text != person["name"]]
    person["name_id"] = person["name_id"] or row["name_id"]
    for key, cell in row["columns"].items():
        if cell and (earlier := person["columns"].get(key) or cell) != cell:
            raise ValueError(
                f"{row['name']} is listed before with {earlier[:40]!r} as {columns[key]}, and here with "
                f"{cell[:40]!r}. Keep one row, or give two people different ids"
            )
        person["columns"][key] = person["columns"].get(key) or cell


def _keys(name: str, aliases: list[str]) -> list[int]:
    """A bare surname may be anyone's, so it is left to the faces."""
    kept = (alias for alias in aliases if fold(alias) != full_words(name)[-1])
    return list(dict.fromkeys(map(mention_key, (name, *kept))))
