"""What can be counted by, and in which units."""

from collections.abc import Sequence
from dataclasses import dataclass

from wdw_core.errors import WdwError
from wdw_core.store.queries.catalog import DAY, Catalog
from wdw_core.store.queries.roster import ROSTER_PREFIX, describe_roster, roster_column

UNITS = {"publications": "document_id", "pictures": "copy_group"}
PERIODS = ("month", "year")
OF_DOCUMENTS = (*PERIODS, "outlet")
KEYS = {
    "name": "unique_name(hits.name, hits.name_id)",
    "name_id": "hits.name_id",
    "verb": "hits.verb_class",
    "action": "hits.action",
    "with": "unique_name(beside.name, beside.name_id)",
    "captioned_with": "unique_name(listed.name, listed.name_id)",
    "month": f"strftime({DAY}, '%Y-%m')",
    "year": f"strftime({DAY}, '%Y')",
    "outlet": "hits.outlet",
    "labelled_by": "hits.labelled_by",
    "face_group": "hits.face_group",
}
_MAY_BE_EMPTY = ("verb", "action", "outlet")


@dataclass(frozen=True)
class Key:
    name: str
    sql: str
    column: str
    """Its name in queries. A key's own name may be the user's text."""

    @property
    def is_of_roster(self) -> bool:
        return self.name not in KEYS

    @property
    def is_known(self) -> str:
        """The condition on the rows that can be counted by this key."""
        if self.is_of_roster:
            return "hits.name_id IS NOT NULL"
        return "true" if self.name in _MAY_BE_EMPTY else f"{self.sql} IS NOT NULL"


def keys_of(catalog: Catalog, by: Sequence[str]) -> list[Key]:
    found = {name: KEYS.get(name) or roster_column(catalog, name) for name in by}
    if not by or len(found) < len(by) or not all(found.values()):
        raise WdwError(
            f"Count by one or more of {', '.join(KEYS)}, each once; not by {','.join(by)!r}. "
            + describe_roster(catalog)
        )
    return [Key(name, str(sql), f"key{number}") for number, (name, sql) in enumerate(found.items())]


def unit_of(unit: str) -> str:
    if unit not in UNITS:
        raise WdwError(f"The unit is {' or '.join(UNITS)}, not {unit!r}.")
    return f"hits.{UNITS[unit]}"


def selected(keys: Sequence[Key]) -> str:
    return ", ".join(f"{key.sql} AS {key.column}" for key in keys)


def columns(keys: Sequence[Key]) -> str:
    return ", ".join(key.column for key in keys)


def titles(by: Sequence[str], figures: Sequence[str]) -> list[str]:
    """The names of a table's columns. A roster's column may be called like one of the figures."""
    return [*(ROSTER_PREFIX + key if key in figures else key for key in by), *figures]


def countable(keys: Sequence[Key], joins: str = "") -> str:
    """The FROM and WHERE clauses for these keys."""
    roster = "LEFT JOIN roster ON roster.name_id = hits.name_id" * any(key.is_of_roster for key in keys)
    return f"FROM hits {joins} {roster} WHERE {' AND '.join(key.is_known for key in keys) or 'true'}"


def same(keys: Sequence[Key], first: str, second: str) -> str:
    """The condition that joins two tables of counts. A missing verb or outlet is a value like any other."""
    tests = (f"{first}.{key.column} IS NOT DISTINCT FROM {second}.{key.column}" for key in keys)
    return " AND ".join(tests) or "true"
