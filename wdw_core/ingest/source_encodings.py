"""Remembers the `--encoding` of each source, so that a later run reads its captions in the same way."""

from collections.abc import Mapping

from wdw_core.workspace.layout import Workspace

UPDATED = """
SELECT DISTINCT source, encoding FROM entries WHERE encoding IS NOT NULL
UNION ALL
SELECT source, encoding FROM encodings ANTI JOIN (FROM entries WHERE encoding IS NOT NULL) USING (source)
"""
"""A query for the table `encodings` as it is after this run."""


def with_encoding(workspace: Workspace, source: str, columns: Mapping[str, str] | None) -> dict[str, str]:
    """Unless `columns` give an encoding, adds that of the source or of the nearest folder above it."""
    rows = workspace.encodings.read().to_pylist() if workspace.encodings.path.exists() else []
    known = {row["source"]: row["encoding"] for row in rows if f"{source}/".startswith(f"{row['source']}/")}
    return ({"encoding": known[max(known, key=len)]} if known else {}) | dict(columns or {})
