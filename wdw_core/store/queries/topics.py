"""Lists the commonest names and verbs of each visual topic."""

from dataclasses import dataclass, field

from wdw_core.store.queries.catalog import Catalog
from wdw_core.text.named import Named


@dataclass(frozen=True)
class Topic:
    number: int
    size: int
    photo_ids: list[str]
    """Its most typical photos."""
    names: list[tuple[Named, int]] = field(default_factory=list)
    verbs: list[tuple[str, int]] = field(default_factory=list)


def topics(catalog: Catalog, most: int = 6) -> list[Topic]:
    placed = f"(SELECT photo_id, topic, probability FROM {catalog.topics} WHERE topic IS NOT NULL)"
    found = {
        row["number"]: Topic(row["number"], row["size"], list(dict.fromkeys(row["photo_ids"])))
        for row in catalog.rows(
            f"""SELECT topic AS number, count(*) AS size, max_by(photo_id, probability, {most}) AS photo_ids
                FROM {placed} GROUP BY 1 ORDER BY 1"""
        )
    }
    for row in catalog.stream(
        f"""SELECT topic, name, name_id, verb_class, count(*) AS persons, grouping(name) AS is_verb
            FROM annotations JOIN (SELECT DISTINCT photo_id, topic FROM {placed}) USING (photo_id)
            WHERE name IS NOT NULL
            GROUP BY GROUPING SETS ((topic, name, name_id), (topic, verb_class))
            HAVING coalesce(name, verb_class) IS NOT NULL
            QUALIFY {most} >= row_number() OVER (
                PARTITION BY topic, is_verb ORDER BY persons DESC, name, verb_class)
            ORDER BY persons DESC, name, verb_class"""
    ):
        topic = found[row["topic"]]
        if row["is_verb"]:
            topic.verbs.append((row["verb_class"], row["persons"]))
        else:
            topic.names.append((catalog.named(row), row["persons"]))
    return list(found.values())
