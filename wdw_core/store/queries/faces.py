"""Lists faces: those of a face group, those of one person, and those most like a given one.

A photo with several captions has several annotations for each face. These lists hold each face once.
"""

from wdw_core.corrections.decisions import Decisions
from wdw_core.store.queries.catalog import Catalog
from wdw_core.store.queries.hits import ORDERS
from wdw_core.workspace.rows import Row, box_of
from wdw_core.workspace.sql import among, parquet

# If any caption of its photo names a face, the face is listed with that name.
_EACH_FACE_ONCE = f"""QUALIFY row_number() OVER (
    PARTITION BY photo_id, person ORDER BY {ORDERS["confidence"]}, document_id) = 1"""


def largest_groups(catalog: Catalog, limit: int, skip: int) -> list[Row]:
    """Each `face_group` with its number of distinct `pictures`, the largest first."""
    return catalog.rows(
        f"""SELECT face_group, count(DISTINCT copy_group) AS pictures FROM annotations
            WHERE face_group NOTNULL GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT {limit} OFFSET {skip}"""
    )


def group_samples(catalog: Catalog, groups: list[str], count: int) -> list[Row]:
    """Up to `count` faces of each group, from different pictures. Ids are hashes, so the sample is fair."""
    return catalog.rows(
        f"""FROM (SELECT DISTINCT ON (face_group, copy_group) face_group, photo_id, x0, y0, x1, y1
                  FROM annotations WHERE {among("face_group", "groups")} ORDER BY photo_id, person)
            QUALIFY row_number() OVER (PARTITION BY face_group ORDER BY photo_id) <= {count}
            ORDER BY photo_id""",
        groups=groups,
    )


def group_size(catalog: Catalog, group: str) -> Row:
    """The group's numbers of `faces` and of distinct `pictures`."""
    return catalog.rows(
        """SELECT count(DISTINCT (photo_id, person)) AS faces, count(DISTINCT copy_group) AS pictures
           FROM annotations WHERE face_group = $group""",
        group=group,
    )[0]


def faces_of_group(catalog: Catalog, group: str, limit: int, skip: int) -> list[Row]:
    """The largest faces come first."""
    return catalog.rows(
        f"""FROM annotations
            SEMI JOIN (FROM annotations WHERE face_group = $group) USING (photo_id, person)
            {_EACH_FACE_ONCE} ORDER BY x1 - x0 DESC, photo_id, person LIMIT {limit} OFFSET {skip}""",
        group=group,
    )


def least_sure_faces(catalog: Catalog, name_id: str, limit: int, skip: int) -> list[Row]:
    """The faces of this person. Those that have been corrected come last."""
    return catalog.rows(
        f"""FROM annotations WHERE name_id = $id {_EACH_FACE_ONCE}
            ORDER BY {ORDERS["review"]}, photo_id, person LIMIT {limit} OFFSET {skip}""",
        id=name_id,
    )


def similar_faces(catalog: Catalog, face: Row, count: int) -> list[Row] | None:
    """The result's other faces that are most like this one, each with its cosine as `similarity`.

    It takes one pass over the stored descriptors. Returns None if the face has no descriptor.
    """
    # A tombstone is written before the descriptors are erased, and the erasing may have been interrupted.
    tombstones = Decisions.read(catalog.workspace).tombstones
    if tombstones.erased(face["photo_id"], [box_of(face)]) or not (parts := catalog.workspace.photos.files()):
        return None
    stored = f"(SELECT photo_id, unnest(persons, max_depth := 2) FROM {parquet(parts)})"
    own = catalog.rows(f"SELECT x0, y0, x1, y1, face FROM {stored} WHERE photo_id = $photo_id", **face)
    if not (descriptor := next((row["face"] for row in own if box_of(row) == box_of(face)), None)):
        return None
    nearest = catalog.rows(
        f"""SELECT DISTINCT photo_id, person, similarity FROM annotations JOIN (
                SELECT photo_id, x0, y0, x1, y1,
                    list_cosine_similarity(face, $descriptor::FLOAT[]) AS similarity
                FROM {stored} WHERE face NOTNULL
            ) USING (photo_id, x0, y0, x1, y1)
            WHERE NOT (photo_id = $photo_id AND person = $person)
            ORDER BY similarity DESC, photo_id, person
            LIMIT {count + sum(map(len, tombstones.faces.values()))}""",
        descriptor=descriptor,
        **face,
    )
    rows = catalog.rows(
        f"FROM annotations WHERE {among('photo_id', 'photos')} {_EACH_FACE_ONCE}",
        photos=[near["photo_id"] for near in nearest],
    )
    by_place = {(row["photo_id"], row["person"]): row for row in rows}
    found = (by_place[near["photo_id"], near["person"]] | near for near in nearest)
    return [row for row in found if not tombstones.erased(row["photo_id"], [box_of(row)])][:count]
