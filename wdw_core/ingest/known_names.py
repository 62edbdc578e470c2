"""Gives captions the names that the workspace knows: the roster's, and in unread languages all of them."""

import pyarrow as pa

from wdw_core.captions.known_names import KnownNames
from wdw_core.errors import Reason
from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.rows import Row, reading_row
from wdw_core.workspace.tables import is_among, write_table

_UNREAD = f"""
SELECT DISTINCT reading_id, caption FROM readings JOIN documents USING (reading_id)
WHERE language IS NULL AND coalesce(problem, '{Reason.NOT_ENGLISH}') = '{Reason.NOT_ENGLISH}'
"""
_NAMES = """
SELECT unnest(pairs).name FROM readings SEMI JOIN documents USING (reading_id) WHERE language IS NOT NULL
UNION SELECT unnest(pairs).name FROM documents
UNION SELECT unnest(tags).name FROM documents
UNION SELECT unnest([name, "into"]) FROM corrections
"""


def known_names(workspace: Workspace) -> list[str]:
    """The names with which the stored captions were parsed."""
    return workspace.known_names.distinct("name")


def follow_roster(workspace: Workspace) -> None:
    """Deletes the readings of the captions that hold a name which the roster has gained or lost."""
    rows = workspace.roster.read(columns=["name", "aliases"]).to_pylist()
    names = {name for row in rows for name in (row["name"], *row["aliases"])}
    if not (changed := names.symmetric_difference(known_names(workspace))):
        return
    index, batches = KnownNames(changed), workspace.documents.dataset().to_batches(["reading_id", "caption"])
    captions = (row for batch in batches for row in batch.drop_null().to_pylist())
    outdated = {row["reading_id"] for row in captions if index.found_in(row["caption"])}
    workspace.readings.delete(is_among("reading_id", outdated))
    write_table(pa.table([sorted(names)], schema=workspace.known_names.schema), workspace.known_names.path)


def name_unread_captions(workspace: Workspace) -> None:
    """Gives each caption in a language with no reader the known names in it. A later crawl may bring them."""
    from wdw_core.captions.parse import with_known_names

    with workspace.database(readings=workspace.readings, corrections=workspace.corrections) as database:
        if not (captions := dict(database.sql(_UNREAD).fetchall())):
            return
        names = [name for (name,) in database.sql(_NAMES).fetchall() if name]
    known = KnownNames([*names, *known_names(workspace)])

    def named(row: Row) -> Row:
        reading = reading_row(with_known_names(captions[row["reading_id"]], known))
        # A part is only written again if a row differs.
        is_same = [pair["name"] for pair in row["pairs"]] == [pair["name"] for pair in reading["pairs"]]
        return row if is_same else row | reading

    workspace.readings.rewrite(is_among("reading_id", captions), named)
