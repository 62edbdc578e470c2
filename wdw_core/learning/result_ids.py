"""A result's id: a hash of its inputs, corrections, settings and release. The same ones give the same id."""

from dataclasses import asdict
from importlib.metadata import version
from typing import Any

import duckdb

from wdw_core.corrections.decisions import Decisions
from wdw_core.keys import key_of, key_of_bytes
from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.results import ID_DIGITS, Result

# Where a crawl lies, and when it came in, change no name.
_DIGEST = """
SELECT coalesce(bit_xor(md5_number(
    concat_ws(chr(31), document_id, taken, embedded_taken, credit, rights, extra, tags))), 0)
FROM (FROM came UNION ALL FROM gone)
"""
_OF_THE_OCCASION = {"correction_id": None, "time": None, "author": None}


def documents_digest(database: duckdb.DuckDBPyConnection, earlier: str) -> str:
    """The database has the views of a `Difference` from the documents that gave the earlier digest."""
    [(digest,)] = database.sql(_DIGEST).fetchall()
    return f"{digest ^ int(earlier or '0', 16):032x}"


def inputs_id(workspace: Workspace, draft: Result, documents: str) -> str:
    """Covers the documents, and how many persons and pairs could be got from them."""
    found = [table.dataset().count_rows() for table in draft.model_rows[:2]]
    own_actions = workspace.own_actions and key_of_bytes(workspace.own_actions.read_bytes())
    return key_of(version("whos-doing-what"), asdict(workspace.settings), own_actions, documents, found)


def corrections_id(workspace: Workspace, decisions: Decisions) -> str:
    """Covers what people have said, but not who said it or when."""
    on_faces = (entry for photo in sorted(decisions.by_photo) for entry in decisions.by_photo[photo])
    said = [vars(entry) | _OF_THE_OCCASION for entry in (*decisions.merges, *decisions.splits, *on_faces)]
    tombstones = workspace.tombstones.read(columns=["spelling", "photo_id", "box", "is_spared"]).to_pylist()
    files = (path for path in (workspace.roster.path, workspace.verb_classes) if path and path.exists())
    return key_of(said, sorted(map(key_of, tombstones)), [key_of_bytes(path.read_bytes()) for path in files])


def model_id(inputs: str, learning: dict[str, Any]) -> str:
    """A model that is only applied keeps the id that it got when it was learned."""
    options = {name: value for name, value in learning.items() if name not in ("iterations", "merges")}
    return learning.get("model_id") or key_of(inputs, options)[:ID_DIGITS]


def result_id(inputs: str, learning: dict[str, Any], corrections: str) -> str:
    return key_of(inputs, learning.get("model_id"), corrections)[:ID_DIGITS]
