"""Turns a filter into SQL. Typed text and captions are only ever passed as parameters."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import pyarrow as pa

from wdw_core.store.queries.catalog import DAY, Catalog
from wdw_core.store.queries.columns import where_conditions
from wdw_core.store.queries.conditions import Conditions, Ranking, any_of
from wdw_core.store.queries.faceless import faceless
from wdw_core.store.queries.filter import Filter
from wdw_core.store.queries.meaning import FilterReader
from wdw_core.store.queries.terms import CAPTION, LOOKS, ROLES, Meaning
from wdw_core.text.named import Named
from wdw_core.workspace.rows import Row
from wdw_core.workspace.sql import among

_HOLDS = """list_bool_or([contains(strip_accents(lower({0})), strip_accents(lower(part)))
    FOR part IN ${0}::VARCHAR[]])""".format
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
    **{field: _HOLDS(field) for field in ("outlet", "credit", "rights", "source")},
}


@dataclass(frozen=True)
class Selection:
    """The annotations that match a filter. Queries that it runs can read them as the table `hits`."""

    catalog: Catalog
    filter: Filter
    meaning: Meaning
    condition: str
    """It tests a row of `candidates`, which must have the alias `seen`."""
    values: Row
    candidates: str = "annotations"
    """With `caption` or `looks`, these include the photos with no face."""
    ranking: Ranking | None = None
    surest_first: str | None = None
    """The keys that sort the hits, where their confidence is not all that counts."""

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

    def is_ranked(self, order: str) -> bool:
        """Whether a search in this order puts those first who look most as described."""
        return self.ranking is not None and order == "confidence"

    def listed(self, order: str) -> "Selection":
        """What a search lists. A ranking goes on past those who plainly look as described."""
        return (
            replace(self, condition=self.ranking.condition)
            if self.ranking and self.is_ranked(order)
            else self
        )

    def _with_hits(self, query: str) -> str:
        return f"WITH hits AS NOT MATERIALIZED (FROM {self.candidates} seen WHERE {self.condition}) {query}"


def select(catalog: Catalog, wanted: Filter) -> Selection:
    meaning, given = FilterReader(catalog, wanted).read(), wanted.given()
    sql = Conditions(catalog, dict(given))
    conditions = [condition for field, condition in _CONDITIONS.items() if field in given]
    for role in (*ROLES, CAPTION):
        if role in given:
            conditions.append(sql.any_term([term for term in meaning.options if term.role == role]))
    if "topic" in given:
        in_topic = f"SELECT photo_id FROM {catalog.topics} WHERE list_contains($topic, topic)"
        conditions.append(f"photo_id IN ({in_topic})")
    if "where" in given:
        conditions += list(where_conditions(catalog, given["where"], sql.bind)) or ["false"]
    meaning.texts = [sql.relaxed(terms) for terms in meaning.texts]
    described = [
        [sql.all_terms(terms) for terms in texts]
        for field, texts in (("text", meaning.texts), (LOOKS, meaning.looks))
        if field in given
    ]
    plain = [any_of(test.plain for test in tests) for tests in described]
    loose = [any_of(test.loose for test in tests) for tests in described]
    ranking = sql.ranking(" AND ".join(conditions + loose), [test for tests in described for test in tests])
    candidates = "annotations"
    if CAPTION in given or LOOKS in given:
        candidates = f"(FROM annotations UNION ALL FROM {faceless(catalog)})"
    condition = " AND ".join(conditions + plain) or "true"
    order = sql.order(meaning.terms)
    return Selection(catalog, wanted, meaning, condition, sql.values, candidates, ranking, order)
