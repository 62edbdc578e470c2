"""Forgetting a person. The tombstones are written first, and any later learning finishes the job."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from wdw_core.captions.spellings import fold, full_words, mention_key
from wdw_core.store.columns import mapped
from wdw_core.store.drafts import uncorrected
from wdw_core.store.person_search import FoundPerson
from wdw_core.store.publishing import drop_earlier_results, publish, republish
from wdw_core.store.results import Summary
from wdw_core.store.rows import BOX, Row, box_of, overlapping
from wdw_core.store.stored_faces import Place, StoredFaces
from wdw_core.store.tombstones import Tombstone, Tombstones, add_tombstones
from wdw_core.store.verdicts import Rulings
from wdw_core.store.workspace import Workspace

_COLUMNS = ["document_id", "photo_id", "mention", "name"]


def bury(workspace: Workspace, person: FoundPerson) -> None:
    """Writes the person's tombstones, and takes their name out of the result at once."""
    with workspace.publishing:
        workspace.erasure_mark.touch()
        add_tombstones(workspace, person.tombstones())
        republish(workspace)


def publish_unless_forgotten(workspace: Workspace, draft: Path, learning: dict[str, Any]) -> Summary | None:
    """If the draft gives new faces a forgotten name, buries them instead, and it must be made again."""
    with workspace.publishing:
        rulings = Rulings.read(workspace)
    if rulings.tombstones.count and (stones := _new_tombstones(workspace, draft, rulings)):
        add_tombstones(workspace, stones)
        return None
    summary = publish(workspace, draft, learning)
    if workspace.erasure_mark.exists():
        drop_earlier_results(workspace)
        workspace.erasure_mark.unlink()
    return summary


def _new_tombstones(workspace: Workspace, draft: Path, rulings: Rulings) -> list[Tombstone]:
    """For the faces to which a later caption gives a forgotten name."""
    tombstones = rulings.tombstones
    free, bound = (
        pq.read_table(uncorrected(draft, t), columns=[*_COLUMNS, *BOX]) for t in ("annotations", "bound")
    )
    rows = pa.concat_tables(
        [free.filter(pc.invert(pc.is_in(free["document_id"], bound["document_id"]))), bound]
    )
    suspects = [
        row
        for row in rows.filter(mapped(rows["name"], tombstones.may_mean, pa.bool_())).to_pylist()
        if (row["photo_id"], mention_key(row["mention"])) not in tombstones.mentions
        and overlapping(box_of(row), tombstones.spared.get(row["photo_id"], [])) is None
        and not _is_corrected(row, rulings)
    ]
    bare = [row for row in suspects if " " not in fold(row["name"])]
    relatives = _faces_of_relatives(workspace, rows, tombstones, bare) if bare else set()
    return [Tombstone(row["mention"], *_place(row)) for row in suspects if _place(row) not in relatives]


def _is_corrected(row: Row, rulings: Rulings) -> bool:
    verdict = rulings.verdicts(row["photo_id"], [box_of(row)]).get(0)
    return bool(verdict and (verdict.is_settled or any(map(rulings.tombstones.may_mean, verdict.not_names))))


def _faces_of_relatives(
    workspace: Workspace, annotations: pa.Table, tombstones: Tombstones, bare: list[Row]
) -> set[Place]:
    """Those of the faces under a bare surname that look like somebody else who bears it."""
    surnames = {full_words(row["name"])[-1] for row in bare}

    def is_relative(name: str) -> bool:
        return full_words(name)[-1] in surnames and not tombstones.may_mean(name)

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
