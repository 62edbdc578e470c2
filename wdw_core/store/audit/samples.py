"""Draws and stores an audit's sample. A sample keeps the names as they were, whatever is corrected later."""

import json
from dataclasses import dataclass
from datetime import UTC, datetime

from wdw_core.errors import WdwError
from wdw_core.keys import key_of
from wdw_core.store.queries import Selection
from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.results import ID_DIGITS
from wdw_core.workspace.rows import Row

DEFAULT_SIZE, LARGEST_SIZE = 100, 10_000
# With the result's id in the hash, a later audit does not just draw the faces that an earlier one got mended.
_DRAWN = """
SELECT document_id, photo_id, file_name, person, x0, y0, x1, y1, name, name_id, labelled_by FROM hits
WHERE name IS NOT NULL ORDER BY md5(concat_ws(' ', $salt, document_id, person)) LIMIT $size
"""
# New topics, for one, make the same filter match other faces. Earlier answers must not pass to those.
_POPULATION = """
SELECT count(*) AS population, bit_xor(md5_number(concat_ws(' ', document_id, person, name))) AS digest
FROM hits WHERE name IS NOT NULL
"""


@dataclass(frozen=True)
class Sample:
    audit_id: str
    result_id: str
    seed: int
    filter: dict[str, list[str]]
    population: int
    """The named faces that it was drawn from."""
    items: list[Row]
    """In the order of the draw, so the first of them are a random sample too. Each has its `answer`."""


def draw_sample(selection: Selection, size: int, seed: int) -> Sample:
    """The same result, filter and seed give the same audit. A larger size adds to it."""
    if not 1 <= size <= LARGEST_SIZE or not 0 <= seed < 2**63:
        raise WdwError(f"A sample has 1 to {LARGEST_SIZE:,} faces, and its seed is a whole number from 0.")
    workspace, result_id = selection.catalog.workspace, selection.catalog.result.summary.result_id
    typed = json.dumps(selection.filter.typed(), sort_keys=True)
    [population] = selection.rows(_POPULATION)
    # It starts with a letter, so that no spreadsheet takes it for a number.
    audit_id = "a" + key_of(result_id, seed, typed, population.pop("digest"))[1:ID_DIGITS]
    if not (faces := selection.rows(_DRAWN, salt=f"{result_id} {seed}", size=size)):
        raise WdwError("No named face matches, so there is nothing to audit.")
    draw = {"audit_id": audit_id, "result_id": result_id, "filter": typed, "seed": seed, **population}
    workspace.check_is_writable()
    with workspace.publishing:
        if not selection.catalog.is_current:  # Somebody in the sample may have been forgotten meanwhile.
            raise WdwError("The result was replaced while it was being read. Try again.")
        now = datetime.now(UTC)
        rows = [face | draw | {"item": item, "time": now} for item, face in enumerate(faces, 1)]
        workspace.audit_samples.append(rows)
    return read_sample(workspace, audit_id)


def audit_ids(workspace: Workspace) -> list[str]:
    """The one that was drawn last comes last."""
    draws = workspace.audit_samples.read(columns=["audit_id", "time"]).group_by("audit_id")
    return draws.aggregate([("time", "max")]).sort_by("time_max")["audit_id"].to_pylist()


def read_sample(workspace: Workspace, audit_id: str | None = None) -> Sample:
    """By default the latest. Of several answers on one face, the last counts."""
    ids = audit_ids(workspace)
    if not ids or audit_id not in (None, *ids):
        hint = f"It has {', '.join(ids)}." if ids else "`wdw audit` draws one."
        raise WdwError(
            f"{workspace.root} has no {f'audit {audit_id[:40]!r}' if audit_id else 'audit'}. {hint}"
        )
    audit_id = audit_id or ids[-1]
    given = sorted(workspace.audit_answers.rows("audit_id", [audit_id]), key=lambda row: row["time"])
    answers = {row["item"]: row["answer"] for row in given}
    drawn = {row["item"]: row for row in workspace.audit_samples.rows("audit_id", [audit_id])}
    items: list[Row] = [drawn[item] | {"answer": answers.get(item)} for item in sorted(drawn)]
    result_id, seed, typed, population = (
        items[0][key] for key in ("result_id", "seed", "filter", "population")
    )
    return Sample(audit_id, result_id, seed, json.loads(typed), population, items)
