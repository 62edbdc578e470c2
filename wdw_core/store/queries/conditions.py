"""The SQL of terms. Each condition tests a row of annotations whose alias is `seen`."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import pyarrow as pa

from wdw_core.errors import WdwError
from wdw_core.store.queries import looks
from wdw_core.store.queries.caption_text import patterns_in
from wdw_core.store.queries.catalog import Catalog
from wdw_core.store.queries.terms import (
    ACTION,
    CAPTION,
    CAPTIONED_WITH,
    DESCRIPTION,
    DOING,
    LEFT_OUT,
    LOOKS,
    NAME,
    PICTURED_WITH,
    TITLE,
    VERB,
    Term,
)
from wdw_core.vision.options import ACTIONS_COST
from wdw_core.workspace.rows import Row
from wdw_core.workspace.sql import among

# It is more than any score, so those whose caption has the words come first.
_SAID_BONUS = 10
_VERB_BONUS = 2 * looks.PLAIN


@dataclass(frozen=True)
class Test:
    """The SQL of one text."""

    plain: str
    loose: str
    """Like `plain`, but anyone passes whose looks can be ranked."""
    scores: str | None = None
    """The name of a table of scores."""
    bonus: str = "0"
    """What the caption and the verb add to a score."""


@dataclass(frozen=True)
class Ranking:
    condition: str
    joins: str
    """They follow `FROM hits seen`, and `score` needs them."""
    score: str


class Conditions:
    """Makes conditions, and keeps the values of their parameters."""

    def __init__(self, catalog: Catalog, values: Row) -> None:
        self._catalog, self.values = catalog, values

    def bind(self, value: object) -> str:
        self.values[name := f"term{len(self.values)}"] = value
        return name if isinstance(value, pa.Table) else f"${name}"

    def any_term(self, terms: list[Term]) -> str:
        """The terms have one role."""
        if not terms or terms[0].role == CAPTION:
            return any_of(map(self._term, terms))
        values, people = (
            [v for term in terms for v in term.values],
            [p for term in terms for p in term.people],
        )
        return self._term(replace(terms[0], values=values, people=people))

    def all_terms(self, terms: list[Term]) -> Test:
        if not all(term.values for term in terms):
            return Test("false", "false")
        described = next((term for term in terms if term.role in (DESCRIPTION, LEFT_OUT, LOOKS)), None)
        if not described or (described.role != LOOKS and not self._catalog.has_vectors):
            return Test(condition := self._all(terms), condition)
        scores = self.bind(self._scores(described.values[0]))
        if described.role == LEFT_OUT:
            return Test(condition := self._all(terms), condition, scores)
        shows = f"{looks.KEY} IN (SELECT key FROM {scores} WHERE score >= {looks.PLAIN})"
        who = self._all([term for term in terms if term.role not in (DOING, DESCRIPTION, LOOKS)])
        if described.role == LOOKS:
            return Test(f"{who} AND {shows}", who, scores)
        verbs = [term for term in terms if term.role == DOING]
        does, said = self._all(verbs), self._all([*verbs, described])
        bonus = f"if({said}, {_SAID_BONUS}, if({does}, {_VERB_BONUS}, 0))"
        loose = f"{who} AND ({does} OR {shows})" if verbs else who
        return Test(f"{who} AND ({said} OR {shows})", loose, scores, bonus)

    def ranking(self, condition: str, tests: list[Test]) -> Ranking | None:
        if not any(test.scores for test in tests):
            return None
        joins = (f"LEFT JOIN {t.scores} ON {t.scores}.key = {looks.KEY}" for t in tests if t.scores)
        # A person with no vector comes last. Of several texts, the one that they meet best counts.
        scores = (f"coalesce({t.scores}.score, -1) + {t.bonus}" for t in tests if t.scores)
        return Ranking(condition, " ".join(joins), f"greatest({', '.join(scores)})")

    def order(self, terms: list[Term]) -> str | None:
        """Sorts the hits of action words: by a caption's verb, then the plainest seen, then the rest."""
        if not (
            classes := [value for term in terms if term.role in (DOING, ACTION) for value in term.values]
        ):
            return None
        keys = self.bind(classes)
        said, seen = (f"list_contains({keys}, {column})" for column in ("verb_class", "action"))
        way = f"CASE WHEN {said} THEN 0 WHEN {seen} THEN 1 ELSE 2 END"
        return f"{way}, name IS NULL, confidence * if({way} = 1, action_confidence, 1) DESC"

    def relaxed(self, terms: list[Term]) -> list[Term]:
        """Leaves out the words beside a verb if no caption has them, and no photo plainly shows them."""
        roles = {term.role for term in terms}
        if not {DOING, DESCRIPTION} <= roles or not all(term.values for term in terms):
            return terms
        query = f"SELECT 1 FROM annotations seen WHERE {self.all_terms(terms).plain} LIMIT 1"
        if self._catalog.rows(query, **self.values):
            return terms
        return [replace(term, role=LEFT_OUT) if term.role == DESCRIPTION else term for term in terms]

    def _scores(self, description: str) -> pa.Table:
        if not self._catalog.has_vectors:
            raise WdwError(
                f"{self._catalog.workspace.root} has no vectors to search by looks. "
                f"`wdw run --actions SOURCE` adds them. {ACTIONS_COST}."
            )
        return self._catalog.remembered(description, lambda: looks.scores(self._catalog, description))

    def _all(self, terms: list[Term]) -> str:
        return (
            " AND ".join(self._term(term) for term in terms if term.role not in (TITLE, LEFT_OUT)) or "true"
        )

    def _term(self, term: Term) -> str:
        if not term.values:
            return "false"
        if term.role in (CAPTION, DESCRIPTION):
            return self._in_caption(term.typed)
        keys = self.bind(term.keys).removeprefix("$")
        if term.role == NAME:
            return among("name_id", keys)
        if term.role == ACTION:
            return among("action", keys)
        if term.role in (PICTURED_WITH, CAPTIONED_WITH):
            return f"""EXISTS (
                FROM {"pairs" if term.role == CAPTIONED_WITH else "annotations"} other
                WHERE {among("other.name_id", keys)} AND other.document_id = seen.document_id
                    AND other.name_id IS DISTINCT FROM seen.name_id)"""
        said = among("verb_class", keys)
        if term.role == VERB:
            return said
        # Unlike a subquery, a list stays fast inside an OR.
        ways = [f"list_contains(${keys}, {column})" for column in ("verb_class", "action")]
        said_of_somebody = f"document_id IN (SELECT document_id FROM pairs WHERE {said})"
        ways += [said_of_somebody] * term.is_shared
        if term.in_caption:
            ways.append(f"{self._in_caption(term.in_caption)} AND NOT {said_of_somebody}")
        return any_of(ways)

    def _in_caption(self, text: str) -> str:
        return " AND ".join(f"regexp_matches(caption, {self.bind(pattern)})" for pattern in patterns_in(text))


def any_of(conditions: Iterable[str]) -> str:
    return f"({' OR '.join(conditions) or 'false'})"
