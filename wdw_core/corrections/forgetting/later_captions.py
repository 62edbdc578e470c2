"""Finds the faces to which a later caption gives a forgotten name, so that they are erased too."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa

from wdw_core.corrections.decisions import Decisions
from wdw_core.corrections.forgetting.faces import Place, StoredFaces
from wdw_core.corrections.log import history
from wdw_core.corrections.sound_filter import with_a_sound
from wdw_core.corrections.tombstones import Tombstone, Tombstones
from wdw_core.keys import key_of
from wdw_core.text.spellings import full_words, sound
from wdw_core.workspace.columns import without
from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.progress import Progress
from wdw_core.workspace.results import Result
from wdw_core.workspace.rows import BOX, Row, box_of, overlapping
from wdw_core.workspace.tables import dataset, is_among

_COLUMNS = ["document_id", "photo_id", "mention", "name", *BOX]


def new_tombstones(workspace: Workspace, draft: Result) -> list[Tombstone]:
    decisions = Decisions.read(workspace)
    if not (tombstones := decisions.tombstones).count:
        return []
    progress = Progress(
        workspace, "later-captions", [draft.uncorrected.annotations], _basis(workspace, decisions)
    )
    suspects = [
        row
        for rows in _rows(draft, progress.new_parts(draft.uncorrected.annotations))
        for row in rows.filter(is_among("name", tombstones.meant_among(rows["name"]))).to_pylist()
        if row["mention"]
        and not tombstones.covers(row["photo_id"], row["mention"])
        and overlapping(box_of(row), tombstones.spared.get(row["photo_id"], [])) is None
        and not _is_corrected(row, decisions)
    ]
    bare = [row for row in suspects if tombstones.may_be_anothers(row["name"])]
    relatives = _faces_of_relatives(workspace, draft, tombstones, bare) if bare else set()
    found = [Tombstone(row["mention"], *_place(row)) for row in suspects if _place(row) not in relatives]
    if not found:
        progress.mark_done()
    return found


def _basis(workspace: Workspace, decisions: Decisions) -> str:
    """An undo, or a later correction of its photo, may bring a forgotten name back to a corrected face."""
    later = sorted(entry.correction_id for entries in decisions.by_photo.values() for entry in entries[1:])
    return key_of(decisions.tombstones.key, later, [one.undoes for one in history(workspace) if one.undoes])


def _rows(draft: Result, parts: list[Path]) -> Iterator[pa.Table]:
    """The annotations of each part, as EM gave them under the corrections."""
    for part in parts:
        corrected, free = (
            dataset(table.path / part.name, table.schema).to_table(_COLUMNS)
            for table in (draft.constrained, draft.uncorrected.annotations)
        )
        yield pa.concat_tables([without(free, "document_id", corrected["document_id"]), corrected])


def _is_corrected(row: Row, decisions: Decisions) -> bool:
    decision = decisions.of_faces(row["photo_id"], [box_of(row)]).get(0)
    return bool(
        decision and (decision.is_settled or any(map(decisions.tombstones.may_mean, decision.refused_names)))
    )


def _faces_of_relatives(
    workspace: Workspace, draft: Result, tombstones: Tombstones, bare: list[Row]
) -> set[Place]:
    """Those of the faces under a surname or a shared name that look like somebody else who bears it."""
    surnames = {full_words(row["name"])[-1] for row in bare}

    def is_relative(name: str) -> bool:
        return not surnames.isdisjoint(full_words(name)) and not tombstones.may_mean(name)

    by_name: dict[str, list[Place]] = defaultdict(list)
    for rows in _rows(draft, draft.uncorrected.annotations.files()):
        near = with_a_sound(rows["name"].unique().drop_null(), set(map(sound, surnames))).to_pylist()
        for row in rows.filter(is_among("name", [name for name in near if is_relative(name)])).to_pylist():
            by_name[row["name"]].append(_place(row))
    spared = [[(photo_id, box)] for photo_id, boxes in tombstones.spared.items() for box in boxes]
    stored = StoredFaces(workspace.settings.vision_key, workspace.photos)
    centres = stored.centres([*by_name.values(), *spared])
    return {
        place
        for place, face in stored.at([*map(_place, bare)]).items()
        if any((centre.cosine(face) or 0) > stored.alike for centre in centres)
    }


def _place(row: Row) -> Place:
    return row["photo_id"], box_of(row)
