"""What corrections and tombstones say of each face, matched to detections by overlap."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

from wdw_core.captions.spellings import mention_key
from wdw_core.store.corrections import Action, Correction, history, in_force
from wdw_core.store.rows import Row, box_of
from wdw_core.store.workspace import Workspace
from wdw_core.vision.persons import Box

_LEAST_OVERLAP = 0.3  # Two face models draw one face's box rather differently.


@dataclass
class Verdict:
    """The last word on one face."""

    is_settled: bool = False
    name: str | None = None
    mention: str | None = None
    not_names: set[str] = field(default_factory=set)
    not_mentions: set[int] = field(default_factory=set)
    """As keys."""
    has_verb: bool = False
    verb: str | None = None

    def pair_among(self, mentions: dict[int, str]) -> int | None:
        """The rank of the caption's mention of this name."""
        keys = {mention_key(text) for text in (self.name, self.mention) if text}
        return min((rank for rank, mention in mentions.items() if mention_key(mention) in keys), default=None)


@dataclass(frozen=True)
class Tombstones:
    spellings: set[int]
    """The mention keys of the forgotten."""
    faces: dict[str, list[Box]]
    searched: set[tuple[str, int]]
    """Photos in which a forgotten mention has had its face erased, or was found to have none."""

    @classmethod
    def read(cls, workspace: Workspace) -> Self:
        tombstones = cls(set(), {}, set())
        for row in workspace.tombstones.dataset().to_table().to_pylist():
            key = mention_key(row["spelling"])
            if row["photo_id"] is None:
                tombstones.spellings.add(key)
            else:
                tombstones.searched.add((row["photo_id"], key))
            if row["box"]:
                tombstones.faces.setdefault(row["photo_id"], []).append(tuple(row["box"]))
        return tombstones

    def erased(self, photo_id: str, boxes: Sequence[Box]) -> set[int]:
        return {face for box in self.faces.get(photo_id, ()) if (face := overlapping(box, boxes)) is not None}


@dataclass(frozen=True)
class Rulings:
    """Everything that people have said, at one moment."""

    by_photo: dict[str, list[Correction]]
    merges: list[Correction]
    tombstones: Tombstones

    @classmethod
    def read(cls, workspace: Workspace) -> Self:
        by_photo: dict[str, list[Correction]] = defaultdict(list)
        merges: list[Correction] = []
        for correction in in_force(history(workspace)):
            (merges if correction.action == Action.MERGE else by_photo[str(correction.photo_id)]).append(
                correction
            )
        return cls(dict(by_photo), merges, Tombstones.read(workspace))

    @property
    def names(self) -> set[str]:
        corrections = [*self.merges, *(entry for entries in self.by_photo.values() for entry in entries)]
        return {name for entry in corrections for name in (entry.name, entry.into) if name}

    def verdicts(self, photo_id: str, boxes: Sequence[Box]) -> dict[int, Verdict]:
        """By the face's place in `boxes`."""
        verdicts: dict[int, Verdict] = defaultdict(Verdict)
        for correction in self.by_photo.get(photo_id, ()):
            if correction.box and (face := overlapping(correction.box, boxes)) is not None:
                if correction.action == Action.NAME:  # Nobody is in a photo twice.
                    for other in verdicts.values():
                        if other.name and mention_key(other.name) == mention_key(str(correction.name)):
                            other.is_settled, other.name, other.mention = False, None, None
                _apply(correction, verdicts[face])
        return dict(verdicts)


def without_forgotten(photo: Row, tombstones: Tombstones) -> Row:
    """A row of the photos table, in which the forgotten keep only their box."""
    persons = photo["persons"]
    erased = tombstones.erased(photo["photo_id"], [box_of(person) for person in persons])
    blank = dict.fromkeys(("face", "skeleton", "pose"))
    return photo | {
        "persons": [person | blank if rank in erased else person for rank, person in enumerate(persons)]
    }


def overlapping(box: Box, boxes: Sequence[Box]) -> int | None:
    overlaps = [overlap(box, other) for other in boxes]
    return overlaps.index(max(overlaps)) if max(overlaps, default=0) >= _LEAST_OVERLAP else None


def overlap(a: Box, b: Box) -> float:
    """Intersection over union."""
    shared = max(0, min(a[2], b[2]) - max(a[0], b[0])) * max(0, min(a[3], b[3]) - max(a[1], b[1]))
    return shared / max((a[2] - a[0]) * (a[3] - a[1]) + (b[2] - b[0]) * (b[3] - b[1]) - shared, 1e-9)


def _apply(correction: Correction, verdict: Verdict) -> None:
    if correction.action == Action.VERB:
        verdict.has_verb, verdict.verb = True, correction.verb
    elif correction.action == Action.NOT_NAME:
        verdict.not_names.add(str(correction.name))
        verdict.not_mentions |= {mention_key(text) for text in (correction.name, correction.mention) if text}
        if verdict.name:
            verdict.is_settled, verdict.name, verdict.mention = False, None, None
    else:
        verdict.is_settled, verdict.name, verdict.mention = True, correction.name, correction.mention
