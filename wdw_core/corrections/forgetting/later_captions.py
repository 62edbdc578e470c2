"""Finds the faces to which a later caption gives a forgotten name, so that they are erased too."""

from collections import defaultdict

import pyarrow as pa

from wdw_core.corrections.decisions import Decisions
from wdw_core.corrections.forgetting.faces import Place, StoredFaces
from wdw_core.corrections.tombstones import Tombstone, Tombstones
from wdw_core.text.spellings import full_words
from wdw_core.workspace.columns import mapped, without
from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.results import Result
from wdw_core.workspace.rows import BOX, Row, box_of, overlapping

_COLUMNS = ["document_id", "photo_id", "mention", "name", *BOX]


def new_tombstones(workspace: Workspace, draft: Result) -> list[Tombstone]:
    decisions = Decisions.read(workspace)
    if not (tombstones := decisions.tombstones).count:
        return []
    corrected, free = (
        table.read(columns=_COLUMNS) for table in (draft.constrained, draft.uncorrected.annotations)
    )
    rows = pa.concat_tables([without(free, "document_id", corrected["document_id"]), corrected])
    suspects = [
        row
        for row in rows.filter(mapped(rows["name"], tombstones.may_mean, pa.bool_())).to_pylist()
        if row["mention"]
        and not tombstones.covers(row["photo_id"], row["mention"])
        and overlapping(box_of(row), tombstones.spared.get(row["photo_id"], [])) is None
        and not _is_corrected(row, decisions)
    ]
    bare = [row for row in suspects if tombstones.may_be_anothers(row["name"])]
    relatives = _faces_of_relatives(workspace, rows, tombstones, bare) if bare else set()
    return [Tombstone(row["mention"], *_place(row)) for row in suspects if _place(row) not in relatives]


def _is_corrected(row: Row, decisions: Decisions) -> bool:
    decision = decisions.of_faces(row["photo_id"], [box_of(row)]).get(0)
    return bool(
        decision and (decision.is_settled or any(map(decisions.tombstones.may_mean, decision.refused_names)))
    )


def _faces_of_relatives(
    workspace: Workspace, annotations: pa.Table, tombstones: Tombstones, bare: list[Row]
) -> set[Place]:
    """Those of the faces under a surname or a shared name that look like somebody else who bears it."""
    surnames = {full_words(row["name"])[-1] for row in bare}

    def is_relative(name: str) -> bool:
        return not surnames.isdisjoint(full_words(name)) and not tombstones.may_mean(name)

    by_name: dict[str, list[Place]] = defaultdict(list)
    for row in annotations.filter(mapped(annotations["name"], is_relative, pa.bool_())).to_pylist():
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
