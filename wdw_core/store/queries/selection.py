"""Turns a filter into SQL. Typed text and captions are only ever passed as parameters."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import pyarrow as pa

from wdw_core.store.queries.catalog import DAY, Catalog
from wdw_core.store.queries.filter import Filter
from wdw_core.store.queries.meaning import CAPTIONED_WITH, NAME, ROLES, VERB, FilterReader, Meaning
from wdw_core.store.queries.roster import roster_conditions
from wdw_core.text.named import Named
from wdw_core.workspace.rows import Row
from wdw_core.workspace.sql import among

# Each parameter is the list of a field's values. The limits have exactly one.
_CONDITIONS = {
    "exact_name": among("name", "exact_name"),
    "name_id": among("name_id", "name_id"),
    "labelled_by": among("labelled_by", "labelled_by"),
    "face_group": among("face_group", "face_group"),
    "language": among("language", "language"),
    "since": f"{DAY} >= $since[1]",
    "until": f"{DAY} <= $until[1]",
    "min_confidence": "confidence >= $min_confidence[1]::FLOAT",
    "outlet": """list_bool_or([contains(strip_accents(lower(outlet)), strip_accents(lower(part)))
        FOR part IN $outlet::VARCHAR[]])""",
}


@dataclass(frozen=True)
class Selection:
    """The annotations that match a filter. Queries that it runs can read them as the table `hits`."""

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

    def people(self) -> list[Named]:
        """Those whom the filter gives by their ids."""
        query = f"SELECT DISTINCT name, name_id FROM annotations WHERE {among('name_id', 'ids')} ORDER BY ALL"
        return list(map(self.catalog.named, self.catalog.rows(query, ids=self.values.get("name_id", []))))

    def at_confidence(self, least: float | None) -> "Selection":
        """The same selection with another `min_confidence`."""
        return select(self.catalog, replace(self.filter, min_confidence=least))

    def _with_hits(self, query: str) -> str:
        return f"WITH hits AS NOT MATERIALIZED (FROM annotations seen WHERE {self.condition}) {query}"


def select(catalog: Catalog, wanted: Filter) -> Selection:
    meaning, given = FilterReader(catalog, wanted).read(), wanted.given()
    values = dict(given)

    def meets(role: str, choices: list[str]) -> str:
        values[parameter := f"term{len(values)}"] = choices
        return _condition(role, parameter) if choices else "false"

    conditions = [condition for field, condition in _CONDITIONS.items() if field in given]
    if "text" in given:
        texts = (" AND ".join(meets(term.role, term.keys) for term in terms) for terms in meaning.texts)
        conditions.append(f"({' OR '.join(texts) or 'false'})")
    for role in ROLES:
        if role in given:
            choices = [value for term in meaning.options if term.role == role for value in term.keys]
            conditions.append(meets(role, choices))
    if "topic" in given:
        in_topic = f"SELECT photo_id FROM {catalog.topics} WHERE list_contains($topic, topic)"
        conditions.append(f"photo_id IN ({in_topic})")
    if "where" in given:
        tests = []
        for column, choices in roster_conditions(catalog, given["where"]).items():
            values[parameter := f"term{len(values)}"] = choices
            plain = f"[strip_accents(lower(choice)) FOR choice IN ${parameter}::VARCHAR[]]"
            tests.append(f"list_contains({plain}, strip_accents(lower(coalesce({column}, ''))))")
        conditions.append(
            f"name_id IN (SELECT name_id FROM roster WHERE {' AND '.join(tests)})" if tests else "false"
        )
    return Selection(catalog, wanted, meaning, " AND ".join(conditions) or "true", values)


def _condition(role: str, parameter: str) -> str:
    if role == NAME:
        return among("name_id", parameter)
    if role == VERB:
        return among("verb_class", parameter)
    return f"""EXISTS (
        FROM {"pairs" if role == CAPTIONED_WITH else "annotations"} other
        WHERE {among("other.name_id", parameter)} AND other.document_id = seen.document_id
            AND other.name_id IS DISTINCT FROM seen.name_id)"""
