"""The figures on the gallery's pages. They count publications, as `wdw count` does by default."""

from collections import defaultdict
from dataclasses import dataclass

from wdw_core.store.queries.catalog import Catalog
from wdw_core.store.queries.count_keys import KEYS
from wdw_core.store.queries.selection import Selection
from wdw_core.text.named import Named

_COMPANY = {"with": "annotations", "captioned_with": "pairs"}
# Hashes are quicker to tell apart than texts.
_PUBLICATIONS = "count(DISTINCT hash(document_id)) AS publications"


@dataclass(frozen=True)
class Extent:
    publications: int
    photos: int
    pictures: int
    """A photo and its near-copies count once."""


@dataclass(frozen=True)
class Topic:
    number: int
    publications: int
    """Those that show a face, since a search by topic finds no others."""
    photo_ids: list[str]
    """Its most typical photos."""
    names: list[tuple[Named, int]]
    verbs: list[tuple[str, int]]


def extent(selection: Selection) -> Extent:
    [row] = selection.rows(
        f"""SELECT {_PUBLICATIONS}, count(DISTINCT hash(photo_id)) AS photos,
            count(DISTINCT hash(copy_group)) AS pictures FROM hits"""
    )
    return Extent(**row)


def commonest_people(
    selection: Selection, limit: int | None = None, skip: int = 0
) -> list[tuple[Named, int]]:
    rows = selection.rows(
        f"""SELECT name, name_id, {_PUBLICATIONS} FROM hits WHERE name NOTNULL
            GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2 LIMIT $limit OFFSET {skip}""",
        limit=limit,
    )
    return [(selection.catalog.named(row), row["publications"]) for row in rows]


def commonest_verbs(
    selection: Selection, limit: int | None = None, skip: int = 0, key: str = "verb"
) -> list[tuple[str, int]]:
    """Lists verb classes. The key is "verb" or "action"."""
    rows = selection.rows(
        f"""SELECT {KEYS[key]} AS doing, {_PUBLICATIONS} FROM hits WHERE doing NOTNULL
            GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT $limit OFFSET {skip}""",
        limit=limit,
    )
    return [(row["doing"], row["publications"]) for row in rows]


def companions(catalog: Catalog, name_id: str, key: str, limit: int) -> list[tuple[Named, int]]:
    """The first rows of `count` by "with" or "captioned_with" for one person, from tables kept in memory."""
    names_in = "SELECT hash(document_id) AS document, name, name_id FROM {} WHERE name NOTNULL".format
    tables = "annotations", _COMPANY[key]
    seen, others = (catalog.kept(f"company_in_{table}", names_in(table)) for table in tables)
    rows = catalog.rows(
        f"""SELECT name, name_id, count(DISTINCT document) AS publications FROM {others}
            WHERE name_id <> $id AND document IN (SELECT document FROM {seen} WHERE name_id = $id)
            GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2 LIMIT {limit}""",
        id=name_id,
    )
    return [(catalog.named(row), row["publications"]) for row in rows]


def spellings(catalog: Catalog, name_id: str) -> list[tuple[str, int]]:
    """The ways in which captions write the person."""
    rows = catalog.rows(
        f"""SELECT mention, {_PUBLICATIONS} FROM annotations WHERE name_id = $id AND mention NOTNULL
            GROUP BY 1 ORDER BY 2 DESC, 1""",
        id=name_id,
    )
    return [(row["mention"], row["publications"]) for row in rows]


def timeline(selection: Selection) -> dict[str, int]:
    """Publications by month, in order."""
    query = f"SELECT {KEYS['month']} AS month, {_PUBLICATIONS} FROM hits GROUP BY 1 ORDER BY 1"
    return {row["month"]: row["publications"] for row in selection.rows(query) if row["month"]}


def topics(catalog: Catalog, limit: int, photos: int) -> list[Topic]:
    """Each topic with up to `limit` names and verbs, and so many `photos`."""
    placed = f"(SELECT DISTINCT photo_id, topic, probability FROM {catalog.topics} WHERE topic NOTNULL)"
    sizes, names, verbs = {}, defaultdict(list), defaultdict(list)
    for row in catalog.stream(
        f"""SELECT topic, name, name_id, verb_class, {_PUBLICATIONS}, grouping(name, verb_class) AS kind
            FROM annotations JOIN {placed} USING (photo_id)
            GROUP BY GROUPING SETS ((topic), (topic, name, name_id), (topic, verb_class))
            HAVING coalesce(name, verb_class) NOTNULL OR grouping(name) + grouping(verb_class) = 2
            QUALIFY {limit} >= row_number() OVER (
                PARTITION BY topic, kind ORDER BY publications DESC, name, name_id, verb_class)
            ORDER BY publications DESC, name, name_id, verb_class"""
    ):
        if row["name"]:
            names[row["topic"]].append((catalog.named(row), row["publications"]))
        elif row["verb_class"]:
            verbs[row["topic"]].append((row["verb_class"], row["publications"]))
        else:
            sizes[row["topic"]] = row["publications"]
    typical = f"SELECT topic, max_by(photo_id, probability, {photos}) FROM {placed} GROUP BY 1 ORDER BY 1"
    return [
        Topic(number, sizes.get(number, 0), photo_ids, names[number], verbs[number])
        for number, photo_ids in (row.values() for row in catalog.rows(typical))
    ]
