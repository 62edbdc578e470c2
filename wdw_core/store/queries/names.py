"""Matches typed names to the names of a result."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Self

from wdw_core.store.queries.catalog import Catalog
from wdw_core.store.queries.words import words_in, written_out
from wdw_core.text.named import Named, is_id
from wdw_core.text.spellings import fold

_LEAST_LIKENESS = 0.82
LONGEST_NAME = 6
_MOST_SUGGESTIONS = 5

Spelling = tuple[list[str], Named, int]
"""The folded words of a spelling, the person whom it means, and their faces."""


@dataclass(frozen=True)
class Matches:
    counts: dict[Named, int]
    """Each person's faces, the commonest first."""
    is_whole: bool = False
    """Whether the typed words are whole words of the names, not just their beginnings."""
    longer: Sequence[str] = ()
    """Names that hold the typed one, and were passed over as it is somebody's full name."""


class NameMatcher:
    """Fetches once the names that any of `words` may match, and then matches runs of those words."""

    def __init__(
        self, catalog: Catalog, table: str, words: Sequence[str], umlauts: Mapping[str, str] | None = None
    ) -> None:
        """`umlauts` has the words with their umlauts written out. With it, names match written out too."""
        self._catalog, self._table, self._umlauts = catalog, table, umlauts
        self._pattern = rf"(^|[^a-z0-9])({'|'.join(map(re.escape, words))})"

    @classmethod
    def for_search(cls, catalog: Catalog, table: str, texts: Sequence[str]) -> Self:
        """A matcher for which 'Schröder' and 'Schroeder' find each other."""
        words: set[str] = set()
        umlauts: dict[str, str] = {}
        for text in texts:
            typed = words_in(text)
            umlauts |= {word.text: written_out(word.typed) for word in typed}
            # Small words begin many names, and any other word of a name is enough to fetch it.
            words |= {word.text for word in typed if not word.is_filler} or {*fold(text).split()}
        words |= {umlauts.get(word, word) for word in words}
        words |= {re.sub("(?<=[aou])e|(?<=a)a", "", word) for word in words}
        return cls(catalog, table, sorted(words), umlauts)

    def spelt(self, words: Sequence[str]) -> Matches:
        return self._by_id(words) or self._best(words, self._by_name)

    def matching(self, words: Sequence[str]) -> Matches:
        """Matches names by their own spelling, or else by the way some caption writes them."""
        matches = self.spelt(words)
        return matches if matches.counts or not words else self._best(words, self._by_mention)

    def with_just(self, words: Sequence[str]) -> list[Named]:
        """The people who are spelt with these words and no others, or whom a caption writes so."""
        if by_id := self._by_id(words):
            return list(by_id.counts)
        return _with_just(words, self._by_name) or _with_just(
            words, self._by_mention if len(words) > 1 else []
        )

    def near(self, words: Sequence[str], least_likeness: float = _LEAST_LIKENESS) -> list[str]:
        """Suggests names for misspelt words, by Jaro-Winkler similarity. Near ties go to the commoner."""
        if not 0 < len(words) <= LONGEST_NAME:
            return []
        likeness = ", ".join(
            f"list_max([jaro_winkler_similarity(part, $word{index}) FOR part IN parts])"
            for index in range(len(words))
        )
        rows = self._catalog.rows(
            f"""SELECT name, least({likeness}) AS likeness
                FROM (SELECT *, string_split(replace(plain, '-', ' '), ' ') AS parts FROM {self._spellings()})
                WHERE likeness >= {least_likeness}
                ORDER BY likeness + log(persons) / 50 DESC, name LIMIT {_MOST_SUGGESTIONS}""",
            **{f"word{index}": word for index, word in enumerate(words)},
        )
        return list(dict.fromkeys(row["name"] for row in rows))

    def _by_id(self, words: Sequence[str]) -> Matches | None:
        """The person whose id begins with the last word, if any other words are of their name."""
        if not words or not is_id(words[-1]):
            return None
        rows = self._catalog.rows(f"FROM {self._spellings()} WHERE starts_with(name_id, $id)", id=words[-1])
        fitting = (row for row in rows if {*words[:-1]} <= {*fold(row["name"]).split()})
        counts = {self._catalog.named(row): row["persons"] for row in fitting}
        return Matches(counts, True) if counts else None

    @cached_property
    def _by_name(self) -> list[Spelling]:
        return self._candidates("name", "name IS NOT NULL")

    @cached_property
    def _by_mention(self) -> list[Spelling]:
        return self._candidates("mention", "mention <> name")

    def _spellings(self, column: str = "name", condition: str = "name IS NOT NULL") -> str:
        return self._catalog.kept(f"{column}s_in_{self._table}", self._counted(column, condition))

    def _counted(self, column: str, condition: str) -> str:
        return f"""SELECT {column} AS spelling, name, name_id, count(*) AS persons,
                replace(strip_accents(lower({column})), '''', '') AS plain
            FROM {self._table} WHERE {condition} GROUP BY {column}, name, name_id"""

    def _spellings_to_try(self, column: str, condition: str) -> str:
        return self._spellings(column, condition)

    def _candidates(self, column: str, condition: str) -> list[Spelling]:
        spellings = self._spellings_to_try(column, condition)
        # Folding every name in Python is too slow. SQL rules out those that it can reduce to ASCII.
        query = f"FROM {spellings} WHERE regexp_matches(plain, $pattern) ORDER BY persons DESC, name, name_id"
        rows = self._catalog.rows(query, pattern=rf"{self._pattern}|[^\x00-\x7f]")
        folds = (fold,) if self._umlauts is None else (fold, written_out)
        return [
            (spelling.split(), self._catalog.named(row), row["persons"])
            for row in rows
            for spelling in dict.fromkeys(folded(row["spelling"]) for folded in folds)
        ]

    def _best(self, words: Sequence[str], candidates: list[Spelling]) -> Matches:
        written = tuple((self._umlauts or {}).get(word, word) for word in words)
        return _best({tuple(words), written} if words else set(), candidates)


class WholeNameMatcher(NameMatcher):
    """Matches just these words, all together. For one question, that is quicker than listing every name."""

    def __init__(self, catalog: Catalog, table: str, words: Sequence[str]) -> None:
        super().__init__(catalog, table, words)
        self._longest = max(
            (word for word in words if word.isascii() and word.isalnum()), key=len, default=""
        )

    def _spellings_to_try(self, column: str, condition: str) -> str:
        # Most names are in ASCII with no apostrophe, and then hold the word just as it is.
        fits = f"contains(lower({column}), '{self._longest}') OR contains({column}, '''')"
        fits += f" OR strlen({column}) > length({column})"
        return f"({self._counted(column, f'{condition} AND ({fits})')})"


def _with_just(words: Sequence[str], spellings: list[Spelling]) -> list[Named]:
    for arranged in (list, sorted):
        if found := [name for parts, name, _ in spellings if arranged(parts) == arranged(words)]:
            return list(dict.fromkeys(found))
    return []


def _best(typed: set[tuple[str, ...]], candidates: list[Spelling]) -> Matches:
    full, whole, begun = {}, {}, {}
    for (parts, name, persons), words in product(candidates, typed):
        if all(any(part.startswith(word) for part in parts) for word in words):
            begun[name] = persons
            if set(words) <= set(parts):
                whole[name] = persons
            if len(words) > 1 and parts == list(words):
                full[name] = persons
    if full:
        return Matches(full, True, [str(name) for name in whole if name not in full][:_MOST_SUGGESTIONS])
    return Matches(whole or begun, bool(whole))
