"""What is kept of forgotten people, so that no run stores their faces again."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import chain

import pyarrow as pa

from wdw_core.corrections.log import Action, Correction
from wdw_core.corrections.picture_index import PictureIndex
from wdw_core.corrections.sound_filter import with_a_sound
from wdw_core.keys import key_of
from wdw_core.text.spellings import fold, full_words, is_variant_of, mention_key, sound
from wdw_core.vision.persons import Box
from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.pictures import pictures_of
from wdw_core.workspace.rows import Row, box_of, overlapping

_LONG_AGO = datetime.min.replace(tzinfo=UTC)


@dataclass(frozen=True)
class Tombstone:
    """A forgotten spelling; with a photo, a caption's mention of it; with a box too, a face."""

    spelling: str
    photo_id: str | None = None
    box: Box | None = None
    is_spared: bool = False
    """Marks instead a name that is or is like theirs, or a face under it, that is somebody else's."""


def add_tombstones(workspace: Workspace, tombstones: Sequence[Tombstone]) -> None:
    pictures = pictures_of(workspace, {stone.photo_id for stone in tombstones if stone.photo_id})
    now = datetime.now(UTC)
    rows: list[Row] = [vars(stone) | {"time": now} for stone in dict.fromkeys(tombstones)]
    workspace.tombstones.append([row | {"picture": pictures.get(row["photo_id"])} for row in rows])


class Tombstones:
    """Answers whether a name, a mention or a face has been forgotten."""

    def __init__(
        self, rows: list[Row], versions: Mapping[str, set[str]], corrections: Mapping[str, list[Correction]]
    ) -> None:
        """`versions` gives the recorded photos that show each stored photo's picture."""
        self.count, self._index = len(rows), PictureIndex(row for row in rows if row["box"])
        names = [row for row in rows if row["photo_id"] is None]
        forgotten = [row["spelling"] for row in names if not row["is_spared"]]
        self.shared = _shared_keys(names)
        """The keys of forgotten names that a namesake still has."""
        self.spellings = set(map(mention_key, forgotten)) - self.shared
        self._by_surname: dict[str, list[str]] = defaultdict(list)
        for spelling in forgotten:
            self._by_surname[sound(full_words(spelling)[-1])].append(spelling)
        given = (str(entry.name) for entry in chain(*corrections.values()) if entry.action == Action.NAME)
        namesakes = [row["spelling"] for row in names if row["is_spared"]]
        namesakes += [name for name in given if " " in name]
        self._namesakes = set(map(mention_key, set(namesakes)))
        alike = sorted({name for name in namesakes if forgotten and self._like(name)})
        self.key = key_of(sorted(forgotten), sorted(self.shared), alike) if forgotten else ""
        """Changes with anything that changes which names are forgotten."""

        self.faces: dict[str, dict[Box, str]] = defaultdict(dict)
        """By photo: the erased faces, each with whose it was taken to be."""
        self.restored: dict[str, list[Box]] = defaultdict(list)
        """The faces that were erased, and that a correction has since shown to be somebody else's."""
        self.spared: dict[str, list[Box]] = defaultdict(list)
        self._mentions: set[tuple[str, int]] = set()
        """Photos, each with the key of a mention that means a forgotten person and is given to no face."""
        by_photo = defaultdict(list)
        for row in rows:
            by_photo[row["photo_id"]].append(row)
        for photo_id in (by_photo.keys() | versions.keys()) - {None}:
            for version in (photo_id, *versions.get(photo_id, ())):
                for row in by_photo.get(version, ()):
                    self._add(photo_id, row, corrections.get(photo_id, []))

    def _add(self, photo_id: str, row: Row, corrections: list[Correction]) -> None:
        box = row["box"] and tuple(row["box"])
        if row["is_spared"]:
            self.spared[photo_id].append(box)
            return
        self._mentions.add((photo_id, mention_key(row["spelling"])))
        later = [entry for entry in corrections if row["time"] is None or entry.time > row["time"]]
        lifted = [entry.box for entry in later if entry.box and self.is_lifted_by(entry)]
        if box and overlapping(box, lifted) is not None:
            self.restored[photo_id].append(box)
        elif box:
            self.faces[photo_id][box] = row["spelling"]

    def is_lifted_by(self, change: Correction) -> bool:
        """Whether the correction says that its face is not a forgotten person's."""
        if change.action == Action.NOT_NAME:
            return self.may_mean(str(change.name))
        return change.action == Action.NAME and (
            " " in fold(name := str(change.name)) or not self.may_mean(name)
        )

    def may_mean(self, mention: str) -> bool:
        """Whether this is a forgotten spelling, or a variant of one."""
        is_variant = any(is_variant_of(mention, name) for name in self._like(mention))
        key = mention_key(mention)
        return key in self.spellings or key in self.shared or (is_variant and not self.is_namesake(mention))

    def meant_among(self, names: pa.Array | pa.ChunkedArray) -> list[str]:
        """The distinct names in a column for which `may_mean` holds."""
        near = with_a_sound(names.unique().drop_null(), self._by_surname).to_pylist() if self.key else []
        return [name for name in near if self._like(name) and self.may_mean(name)]

    def _like(self, mention: str) -> list[str]:
        """The forgotten spellings whose surname sounds like this one's."""
        words = full_words(mention)  # The surname may come first: "Blair, Tony".
        return [name for word in (words[-1], words[0]) for name in self._by_surname.get(sound(word), ())]

    def may_be_anothers(self, name: str) -> bool:
        """Whether only its face can tell that the name means a forgotten person."""
        return " " not in fold(name) or mention_key(name) in self.shared

    @property
    def photo_ids(self) -> set[str]:
        return {photo_id for photo_id, _ in self._mentions}

    def photo_keys(self) -> dict[str, str]:
        """For each photo, a key of what is forgotten and restored in it."""
        mentions = defaultdict(list)
        for photo_id, mention in sorted(self._mentions):
            mentions[photo_id].append(mention)
        return {
            photo: key_of(keys, sorted(self.faces.get(photo, ())), sorted(self.restored.get(photo, ())))
            for photo, keys in mentions.items()
        }

    def covers(self, photo_id: str, mention: str | None) -> bool:
        """Whether this mention, in a caption of this photo, means a forgotten person."""
        return (photo_id, mention_key(mention or "")) in self._mentions

    def is_namesake(self, name: str) -> bool:
        """Whether this name is known to be somebody else's, however like a forgotten one it is."""
        return mention_key(name) in self._namesakes

    def erased(self, photo_id: str, boxes: Sequence[Box]) -> set[int]:
        """The places in `boxes` of the photo's forgotten faces."""
        return _matched(list(self.faces.get(photo_id, ())), boxes)

    def without_forgotten(self, photo: Row) -> Row:
        """A row of a stage's table, new or stored, in which the forgotten keep only their box."""
        photo_id, boxes = photo["photo_id"], [box_of(person) for person in photo["persons"]]
        # A later stage's rows have no fingerprint. Their photo is stored by then, so `faces` has it.
        versions = {photo_id, *(self._index.versions_of(photo) if "fingerprint" in photo else ())}
        erased = set().union(*(self.erased(version, boxes) for version in versions))
        erased -= _matched(self.restored.get(photo_id, []), boxes)
        persons = [blanked(face) if rank in erased else face for rank, face in enumerate(photo["persons"])]
        # The photo shows them even if this face model has missed their face.
        shows_them = erased or self.faces.get(photo_id)
        return (blanked(photo) if shows_them else photo) | {"persons": persons}

    def lacks_restored(self, photo: Row) -> bool:
        """Whether a row of a stage's table has a face that is no longer forgotten, but still blank."""
        persons = photo["persons"]
        restored = _matched(self.restored.get(photo["photo_id"], []), [box_of(face) for face in persons])
        return any(persons[rank] == blanked(persons[rank]) for rank in restored)


def blanked(row: Row) -> Row:
    """A photo's or a person's row without the fields that describe people."""
    from wdw_core.ingest.stages import personal_fields  # A correction starts sooner without the stages.

    return row | dict.fromkeys(personal_fields() & row.keys())


def _shared_keys(names: list[Row]) -> set[int]:
    """The spellings that their latest forgetting has both erased and spared."""
    stones = sorted(names, key=lambda row: (row["time"] or _LONG_AGO, row["is_spared"]))
    last_forgotten = {mention_key(row["spelling"]): row["time"] for row in stones if not row["is_spared"]}
    spared = {(mention_key(row["spelling"]), row["time"]) for row in stones if row["is_spared"]}
    return {key for key, _ in spared & last_forgotten.items()}


def _matched(recorded: Sequence[Box], boxes: Sequence[Box]) -> set[int]:
    return {face for box in recorded if (face := overlapping(box, boxes)) is not None}
