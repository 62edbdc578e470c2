"""A filter as SQL. What people typed and what captions say is only ever passed as a parameter."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from wdw_core.store.queries.catalog import DAY, Catalog, Row, among
from wdw_core.store.queries.filter import Filter
from wdw_core.store.queries.meaning import CAPTIONED_WITH, NAME, VERB, Meaning, meaning_of

_CONDITIONS = {
    "exact_name": "name = $exact_name",
    "since": f"{DAY} >= $since",
    "until": f"{DAY} <= $until",
    "min_confidence": "confidence >= $min_confidence::FLOAT",
    "outlet": "contains(strip_accents(lower(outlet)), strip_accents(lower($outlet)))",
}


@dataclass(frozen=True)
class Selection:
    """Its queries know the matching annotations as `hits`."""

    catalog: Catalog
    filter: Filter
    meaning: Meaning
    condition: str
    values: Row

    def stream(self, query: str, **values: Any) -> Iterator[Row]:
        return self.catalog.stream(self._with_hits(query), **self.values, **values)

    def rows(self, query: str, **values: Any) -> list[Row]:
        return list(self.stream(query, **values))

    def table(self, query: str, **values: Any) -> pa.Table:
        return self.catalog.table(self._with_hits(query), **self.values, **values)

    def size(self) -> int:
        return self.rows("SELECT count(*) AS persons FROM hits")[0]["persons"]

    def _with_hits(self, query: str) -> str:
        return f"WITH hits AS NOT MATERIALIZED (FROM annotations seen WHERE {self.condition}) {query}"


def select(catalog: Catalog, wanted: Filter) -> Selection:
    meaning = meaning_of(catalog, wanted)
    values = {field: value for field, value in vars(wanted).items() if value is not None}
    conditions = [condition for field, condition in _CONDITIONS.items() if field in values]
    for index, term in enumerate(meaning.terms):
        values[parameter := f"term{index}"] = term.values
        conditions.append(_condition(term.role, parameter) if term.values else "false")
    if wanted.topic is not None:
        conditions.append(f"photo_id IN (SELECT photo_id FROM {catalog.topics} WHERE topic = $topic)")
    return Selection(catalog, wanted, meaning, " AND ".join(conditions) or "true", values)


def _condition(role: str, parameter: str) -> str:
    if role == NAME:
        return among("name", parameter)
    if role == VERB:
        return among("verb_class", parameter)
    return f"""EXISTS (
        FROM {"pairs" if role == CAPTIONED_WITH else "annotations"} other
        WHERE {among("other.name", parameter)} AND other.document_id = seen.document_id
            AND other.name IS DISTINCT FROM seen.name)"""
