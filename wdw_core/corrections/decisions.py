"""Resolves the log into one decision for each face. EM and publishing both work from these decisions."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Self

from wdw_core.corrections.log import Action, Correction, history, in_force
from wdw_core.corrections.merges import followed, merges_that_hold, pools_faces
from wdw_core.corrections.picture_index import PictureIndex
from wdw_core.corrections.roster import Roster
from wdw_core.corrections.tombstones import Tombstones
from wdw_core.text.spellings import is_variant_of, may_be_one, mention_key
from wdw_core.vision.persons import Box
from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.rows import overlapping


@dataclass
class Decision:
    """What the corrections and tombstones in force say of one face."""

    is_erased: bool = False
    is_settled: bool = False
    """Whether a correction has given it a name, or said that it has none."""
    naming: Correction | None = None
    pair: int | None = None
    """The rank of the caption's pair that has the given name, if one has."""
    refusals: list[Correction] = field(default_factory=list)
    verb_correction: Correction | None = None
    action_correction: Correction | None = None

    @property
    def name(self) -> str | None:
        return self.naming.name if self.naming else None

    @property
    def refused_names(self) -> list[str]:
        return [str(refusal.name) for refusal in self.refusals]

    def allows(self, mention: str) -> bool:
        """Whether the model may still give the face this mention."""
        is_refused = any(mention_key(mention) in _keys(refusal) for refusal in self.refusals)
        return not (self.is_erased or self.is_settled or is_refused)


@dataclass(frozen=True)
class Decisions:
    """The corrections, tombstones and roster that are in force at one moment."""

    by_photo: dict[str, list[Correction]]
    """Oldest first. A photo also has those that were made on other files of its picture."""
    merges: list[Correction]
    """Without those that a later split has taken back."""
    splits: list[Correction]
    tombstones: Tombstones
    roster: Roster

    @classmethod
    def read(cls, workspace: Workspace, for_faces: bool = True) -> Self:
        """Without `for_faces`, only what is said of names is complete, and no photos are read."""
        standing, stones = in_force(history(workspace)), workspace.tombstones.read().to_pylist()
        recorded: dict[str, list[Correction]] = defaultdict(list)
        for correction in standing:
            if correction.photo_id:
                recorded[correction.photo_id].append(correction)
        index = PictureIndex([*map(vars, standing), *stones] if for_faces else ())
        versions = index.versions_in(workspace, "corrected-pictures")
        by_photo = dict(recorded)
        for photo_id, others in versions.items():
            if found := [entry for version in (photo_id, *others) for entry in recorded.get(version, ())]:
                by_photo[photo_id] = sorted(found, key=lambda entry: (entry.time, entry.correction_id))
        splits = [correction for correction in standing if correction.action == Action.SPLIT]
        tombstones = Tombstones(stones, versions, by_photo)
        return cls(by_photo, merges_that_hold(standing), splits, tombstones, Roster.of(workspace))

    @property
    def photo_ids(self) -> set[str]:
        """The photos that a correction or a tombstone is about."""
        return {*self.by_photo, *self.tombstones.photo_ids}

    @property
    def namings(self) -> list[Correction]:
        return [entry for entry in chain(*self.by_photo.values()) if entry.action == Action.NAME]

    @property
    def about_names(self) -> list[Correction]:
        return [
            *self.merges,
            *self.splits,
            *(entry for entry in chain(*self.by_photo.values()) if entry.name),
        ]

    def of_faces(
        self, photo_id: str, boxes: Sequence[Box], mentions: Sequence[str] = ()
    ) -> dict[int, Decision]:
        """The decisions on a document's faces, by their place in `boxes`. `mentions` are its caption's."""
        decided: dict[int, Decision] = defaultdict(Decision)
        for correction in self.by_photo.get(photo_id, ()):
            if correction.box and (face := overlapping(correction.box, boxes)) is not None:
                self._apply(correction, decided[face], decided.values())
        decided |= {face: Decision(is_erased=True) for face in self.tombstones.erased(photo_id, boxes)}
        free = dict(enumerate(mentions))
        for decision in decided.values():
            if decision.naming and (pair := _pair_named(decision.naming, free)) is not None:
                decision.pair = pair
                del free[pair]
        return dict(decided)

    @cached_property
    def merged_keys(self) -> dict[int, int]:
        """For the mention key of each merged name and alias, the key under which EM pools its faces."""
        return self._keys_after(filter(pools_faces, self.merges))

    @cached_property
    def _final_keys(self) -> dict[int, int]:
        return self._keys_after(self.merges)

    def _keys_after(self, merges: Iterable[Correction]) -> dict[int, int]:
        pooled = self.roster.pooled_keys

        def key_of(name: str | None) -> int:
            return pooled.get(key := mention_key(str(name)), key)

        merged = followed((key_of(merge.name), key_of(merge.into), "", False) for merge in merges)
        targets = {key: target for key, (_, target) in merged.items()}
        return {key: targets.get(into, into) for key, into in pooled.items()} | targets

    def _apply(self, correction: Correction, decision: Decision, in_photo: Iterable[Decision]) -> None:
        if correction.action == Action.VERB:
            decision.verb_correction = correction
        elif correction.action == Action.SEEN:
            decision.action_correction = correction
        elif correction.action == Action.NOT_NAME:
            decision.refusals.append(correction)
            if decision.naming and self._is_one_name(decision.naming, correction):
                decision.is_settled, decision.naming = False, None
        else:
            for other in in_photo:  # Nobody is in a photo twice.
                if other.naming and _is_one_person(other.naming, correction):
                    other.is_settled, other.naming = False, None
            decision.is_settled, decision.naming = True, correction if correction.name else None

    def _is_one_name(self, first: Correction, second: Correction) -> bool:
        keys = [mention_key(str(correction.name)) for correction in (first, second)]
        return not _are_namesakes(first, second) and (
            len({self._final_keys.get(key, key) for key in keys}) == 1
            or bool({*first.mentions} & {*second.mentions})
            or may_be_one(str(first.name), str(second.name))
        )


def _are_namesakes(first: Correction, second: Correction) -> bool:
    return len({first.name_id, second.name_id} - {None}) > 1


def _is_one_person(first: Correction, second: Correction) -> bool:
    is_one_name = second.name is not None and mention_key(str(first.name)) == mention_key(second.name)
    return is_one_name and not _are_namesakes(first, second)


def _keys(correction: Correction) -> set[int]:
    return {mention_key(text) for text in (str(correction.name), *correction.mentions)}


def _pair_named(naming: Correction, mentions: dict[int, str]) -> int | None:
    """The rank of the caption's mention of the given name."""
    keys = _keys(naming)
    if spelt := [rank for rank, mention in mentions.items() if mention_key(mention) in keys]:
        return min(spelt)
    # A caption that came after the correction may write the name in another way.
    others = [other for other in naming.companions if mention_key(other) not in keys]
    variants = [rank for rank, mention in mentions.items() if is_variant_of(mention, str(naming.name))]
    variants = [rank for rank in variants if not any(may_be_one(mentions[rank], other) for other in others)]
    return variants[0] if len(variants) == 1 else None
