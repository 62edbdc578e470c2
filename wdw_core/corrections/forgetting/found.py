"""What a search has found of one person, and the tombstones that forget them."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace
from enum import IntEnum

from wdw_core.corrections.forgetting.faces import StoredFace
from wdw_core.corrections.tombstones import Tombstone
from wdw_core.workspace.rows import Row, overlapping


class Finding(IntEnum):
    """How likely a face is to be the person's. Where face models disagree, the highest counts."""

    OTHER = 0
    PERHAPS = 1
    PROBABLY = 2
    THEIRS = 3


@dataclass(frozen=True)
class FoundPerson:
    name: str
    spellings: list[str]
    faces: dict[StoredFace, Finding]
    """Every face that looks like them, or lies under a caption that may name them."""
    mentions: list[Row]
    """The pairs that may mean them, each with the `box` of the face that it was given, or None."""
    namesakes: list[str]
    """Other people whose names are theirs, or could pass for theirs."""
    doubles: list[str]
    """Names with the same face and far more photos. Those photos stay."""

    @property
    def unsure(self) -> list[StoredFace]:
        return [face for face, found in self.faces.items() if found in (Finding.PERHAPS, Finding.PROBABLY)]

    def with_answer(self, theirs: Collection[StoredFace]) -> "FoundPerson":
        """Takes the given unsure faces as the person's, and the other unsure faces as other people's."""
        answers = {face: Finding.THEIRS if face in theirs else Finding.OTHER for face in self.unsure}
        return replace(self, faces=self.faces | answers)

    def tombstones(self) -> list[Tombstone]:
        """Lists what to erase. An unsure face is erased if it is more likely theirs than not."""
        erased: dict[str, list[StoredFace]] = defaultdict(list)
        for face, found in self.faces.items():
            if found >= Finding.PROBABLY:
                erased[face.photo_id].append(face)
        stones = [Tombstone(spelling) for spelling in self.spellings]
        stones += [Tombstone(name, is_spared=True) for name in self.namesakes]
        stones += [
            Tombstone(self.name, face.photo_id, face.box) for faces in erased.values() for face in faces
        ]
        for pair in self.mentions:
            boxes = [face.box for face in erased.get(pair["photo_id"], ())]
            is_kept = pair["box"] and overlapping(pair["box"], boxes) is None
            may_be_anothers = pair["mention"] not in self.spellings or pair["mention"] in self.namesakes
            if is_kept and may_be_anothers:  # "Blair" beside Cherie Blair's face
                stones.append(Tombstone(pair["mention"], pair["photo_id"], pair["box"], is_spared=True))
            else:
                stones.append(Tombstone(pair["mention"], pair["photo_id"]))
        return stones
