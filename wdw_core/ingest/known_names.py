"""Gives captions the names that the workspace knows: the roster's, and in unread languages all of them."""

from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from wdw_core.captions.known_names import KnownNames, folded_words
from wdw_core.errors import Reason
from wdw_core.workspace import schemas
from wdw_core.workspace.columns import numbers
from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.rows import Row, reading_row
from wdw_core.workspace.tables import dataset, is_among, write_table

_IS_UNREAD = pc.field("language").is_null() & (
    pc.coalesce(pc.field("problem"), pc.scalar(str(Reason.NOT_ENGLISH))) == str(Reason.NOT_ENGLISH)
)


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
    from wdw_core.captions.furniture import tidy
    from wdw_core.captions.parse import with_known_names

    unread = (
        rows["reading_id"]
        for part in workspace.readings.files()
        if pq.read_table(part, columns=["language"], schema=schemas.READINGS)["language"].null_count
        for rows in dataset(part, schemas.READINGS).to_batches(["reading_id"], filter=_IS_UNREAD)
    )
    if not (captions := _captions_of(workspace, pa.chunked_array(unread, pa.string()))):
        return
    words = {word for caption in set(captions.values()) for word in folded_words(tidy(caption))}
    names = _names_made_of(workspace, pa.array(words, pa.string()))
    known = KnownNames([*names, *known_names(workspace)])

    def named(row: Row) -> Row:
        reading = reading_row(with_known_names(captions[row["reading_id"]], known))
        # A part is only written again if a row differs.
        is_same = [pair["name"] for pair in row["pairs"]] == [pair["name"] for pair in reading["pairs"]]
        return row if is_same else row | reading

    workspace.readings.rewrite(is_among("reading_id", captions), named)


def _names_made_of(workspace: Workspace, words: pa.Array) -> set[str]:
    """The workspace's names, without most of those that have any other word."""
    found = (
        _fitting(part, "pairs", words, ["reading_id", "language"]) for part in workspace.readings.files()
    )
    parsed = pa.concat_tables(found).drop_null()
    in_use = workspace.documents.dataset().to_table(
        ["reading_id"], filter=is_among("reading_id", parsed["reading_id"])
    )
    names = set(parsed.filter(is_among("reading_id", in_use["reading_id"]))["name"].unique().to_pylist())
    for part in workspace.documents.files():
        for column in ("pairs", "tags"):
            names.update(_fitting(part, column, words, [])["name"].unique().to_pylist())
    with workspace.publishing:  # A correction may merge the log's files.
        return names | {*workspace.corrections.distinct("name"), *workspace.corrections.distinct("into")}


def _fitting(part: Path, column: str, words: pa.Array, others: list[str]) -> pa.Table:
    """The names in a column of lists, with other columns of their rows. Only plain words are tested."""
    with pq.ParquetFile(part) as file:
        rows = file.read([f"{column}.list.element.name", *others], use_threads=False)
    lists = rows[column].combine_chunks()
    names = pc.list_flatten(lists).field("name")
    own = pc.split_pattern(pc.ascii_lower(names), " ")
    is_foreign = pc.and_not(pc.ascii_is_alpha(flat := pc.list_flatten(own)), pc.is_in(flat, words))
    fits = numbers(names.is_valid())
    fits[pc.list_parent_indices(own).filter(is_foreign)] = False
    found = rows.select(others).take(pc.list_parent_indices(lists).filter(fits))
    return pa.table([names.filter(fits), *found.columns], ["name", *others])


def _captions_of(workspace: Workspace, reading_ids: pa.ChunkedArray) -> dict[str, str]:
    rows = workspace.documents.around(reading_ids, "reading_id")
    found = rows.to_table(["reading_id", "caption"], filter=is_among("reading_id", reading_ids))
    return dict(zip(*found.to_pydict().values(), strict=True))
