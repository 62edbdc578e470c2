"""What corrections and tombstones say of each face, matched to detections by overlap."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

from wdw_core.captions.spellings import is_variant_of, may_be_one, mention_key
from wdw_core.store.corrections import Action, Correction, history, in_force
from wdw_core.store.rows import overlapping
from wdw_core.store.same_picture import PictureIndex
from wdw_core.store.tombstones import Tombstones
from wdw_core.store.workspace import Workspace
from wdw_core.vision.persons import Box


@dataclass
class Verdict:
    """The last word on one face."""

    is_settled: bool = False
    naming: Correction | None = None
    """The correction that names the face."""
    not_names: set[str] = field(default_factory=set)
    not_mentions: set[int] = field(default_factory=set)
    """As keys."""
    has_verb: bool = False
    verb: str | None = None

    @property
    def name(self) -> str | None:
        return self.naming.name if self.naming else None

    def pair_among(self, mentions: dict[int, str]) -> int | None:
        """The rank of the caption's mention of this name."""
        if not self.naming or not (name := self.naming.name):
            return None
        keys = {mention_key(text) for text in (name, *self.naming.mentions)}
        if spelt := [rank for rank, mention in mentions.items() if mention_key(mention) in keys]:
            return min(spelt)
        # A caption that came after the correction may write the name in another way.
        others = [other for other in self.naming.companions if mention_key(other) not in keys]
        akin = [
            rank
            for rank, mention in mentions.items()
            if is_variant_of(mention, name) and not any(may_be_one(mention, other) for other in others)
        ]
        return akin[0] if len(akin) == 1 else None


@dataclass(frozen=True)
class Rulings:
    """Everything that people have said, at one moment."""

    by_photo: dict[str, list[Correction]]
    merges: list[Correction]
    tombstones: Tombstones

    @classmethod
    def read(cls, workspace: Workspace, for_faces: bool = True) -> Self:
        """Without `for_faces`, only what is said of names is complete, and no photos are read."""
        standing, stones = in_force(history(workspace)), workspace.tombstones.dataset().to_table().to_pylist()
        recorded: dict[str, list[Correction]] = defaultdict(list)
        for correction in standing:
            if correction.photo_id:
                recorded[correction.photo_id].append(correction)
        versions = PictureIndex([*map(vars, standing), *stones]).versions_in(workspace) if for_faces else {}
        by_photo = dict(recorded)
        for photo_id, others in versions.items():
            if found := [entry for version in (photo_id, *others) for entry in recorded.get(version, ())]:
                by_photo[photo_id] = sorted(found, key=lambda entry: (entry.time, entry.correction_id))
        merges = [correction for correction in standing if correction.action == Action.MERGE]
        return cls(by_photo, merges, Tombstones(stones, versions, by_photo))

    @cached_property
    def merged_keys(self) -> dict[int, int]:
        """For each merged name's key, the key that it ends up under."""
        keys: dict[int, int] = {}
        for merge in self.merges:
            both = [mention_key(str(name)) for name in (merge.name, merge.into)]
            old, new = (keys.get(key, key) for key in both)
            keys = {key: new if target == old else target for key, target in keys.items()} | {old: new}
        return keys

    @property
    def photo_ids(self) -> set[str]:
        """The photos that a correction or a tombstone is about."""
        return {*self.by_photo, *(photo_id for photo_id, _ in self.tombstones.mentions)}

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
                            other.is_settled, other.naming = False, None
                self._apply(correction, verdicts[face])
        return dict(verdicts)

    def _apply(self, correction: Correction, verdict: Verdict) -> None:
        if correction.action == Action.VERB:
            verdict.has_verb, verdict.verb = True, correction.verb
        elif correction.action == Action.NOT_NAME:
            verdict.not_names.add(str(correction.name))
            verdict.not_mentions |= {
                mention_key(text) for text in (str(correction.name), *correction.mentions)
            }
            if verdict.naming and self._is_one_name(verdict.naming, correction):
                verdict.is_settled, verdict.naming = False, None
        else:
            verdict.is_settled, verdict.naming = True, correction if correction.name else None

    def _is_one_name(self, first: Correction, second: Correction) -> bool:
        keys = [mention_key(str(correction.name)) for correction in (first, second)]
        return (
            len({self.merged_keys.get(key, key) for key in keys}) == 1
            or bool({*first.mentions} & {*second.mentions})
            or may_be_one(str(first.name), str(second.name))
        )
