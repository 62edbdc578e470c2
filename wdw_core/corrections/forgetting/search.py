"""Finds one person's spellings, mentions and faces in a workspace, so that they can be forgotten."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property

from wdw_core.corrections.decisions import Decision, Decisions
from wdw_core.corrections.forgetting.faces import Centre, Place, StoredFace, StoredFaces
from wdw_core.corrections.log import Correction
from wdw_core.corrections.tombstones import Tombstone
from wdw_core.text.named import Named
from wdw_core.text.spellings import fold, full_words, is_variant_of, mention_key
from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.rows import Row, box_of, overlapping

_SURE = 0.9
_ENOUGH_PHOTOS = 3
"""With fewer, a person's own photos cannot tell which face a caption means."""
_PHOTOS_OF_A_RIVAL = 60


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


def find_person(workspace: Workspace, typed: str, known_person: Callable[[str], Named]) -> FoundPerson | None:
    """`known_person` gives whom the typed name means in the result.

    Returns None if they have been forgotten before, and no other name of theirs is left.
    """
    decisions, result = Decisions.read(workspace), workspace.result
    listed = result.annotations.read(columns=["name_id", "name"]).group_by(["name_id", "name"]).aggregate([])
    names = dict(zip(*listed.drop_null().to_pydict().values(), strict=True))
    name, _, digits = typed.partition("#")
    if digits and decisions.tombstones.may_mean(name) and not any(one.startswith(digits) for one in names):
        return None
    if mention_key(typed) in decisions.tombstones.spellings:
        left = {
            name_id: name for name_id, name in names.items() if _is_variant(name, typed) and " " in fold(name)
        }
        ids = {name_id for name_id, name in left.items() if not decisions.tombstones.is_namesake(name)}
    else:
        person = known_person(typed)
        typed, ids, names[person.name_id] = person.name, {person.name_id}, person.name
    if not ids:
        return None
    search = _Search(workspace, decisions, typed, ids, names)
    if aliases := search.aliases():
        search = _Search(workspace, decisions, typed, ids | aliases, names)
    return search.run()


@dataclass(frozen=True)
class _Comparison:
    """The person's centre under one face model, and the faces and names to compare with it."""

    stored: StoredFaces
    centre: Centre
    photos: dict[str, list[StoredFace]]
    """The faces of the photos whose caption may name the person, or that have a face like theirs."""
    others: dict[str, Centre]
    """By name_id, the centres of the other people in these photos, and of those who share the surname."""

    @cached_property
    def same_face(self) -> dict[str, Centre]:
        is_same, alike = self.centre.is_same_person, self.stored.alike
        return {name_id: other for name_id, other in self.others.items() if is_same(other, alike)}


class _Search:
    def __init__(
        self, workspace: Workspace, decisions: Decisions, name: str, ids: set[str], names: dict[str, str]
    ) -> None:
        """`ids` are those that mean the person. `names` has the name of every id with a face."""
        self._workspace, self._decisions, self._name = workspace, decisions, name
        self._result, self._ids, self._names = workspace.result, ids, names
        theirs = [*self._result.annotations.rows("name_id", ids), *self._result.pairs.rows("name_id", ids)]
        self._spellings = self._spellings_of(theirs)
        variants = filter(self._is_variant, self._result.pairs.distinct("mention"))
        self._mentions = self._result.pairs.rows("mention", {*variants, *(row["mention"] for row in theirs)})
        self._captioned = {row["photo_id"] for row in self._mentions if row["name_id"] in self._ids}
        self._photos = {row["photo_id"] for row in (*theirs, *self._mentions)}
        self._annotations: dict[str, list[Row]] = {}
        self._comparisons = [
            self._compare(StoredFaces(*model)) for model in workspace.photos_by_model().items()
        ]

    def aliases(self) -> set[str]:
        """The ids of other names of the same face: variants of the spelling, or names often given to it."""
        return {
            name_id
            for seen in self._comparisons
            for name_id, other in seen.same_face.items()
            if (
                " " in fold(name)
                if self._is_variant(name := self._names[name_id])
                else len(other) >= _ENOUGH_PHOTOS
            )
            and other.share > 0.5
            and not self._outweighs(name, other, seen.centre)
        }

    def run(self) -> FoundPerson:
        faces: dict[str, dict[StoredFace, Finding]] = defaultdict(dict)
        for seen in self._comparisons:
            earlier = {photo_id: list(found) for photo_id, found in faces.items()}
            for face, found in self._judge_all(seen):
                known = earlier.get(face.photo_id, [])
                if (same := overlapping(face.box, [other.box for other in known])) is not None:
                    face = known[same]
                faces[face.photo_id][face] = max(found, faces[face.photo_id].get(face, found))
        findings = {face: found for photo_id in sorted(faces) for face, found in faces[photo_id].items()}
        others = {
            row["name_id"]: row["name"] for row in self._mentions if row["name"] and row["person"] is not None
        }
        others |= {name_id: name for name_id, name in self._names.items() if name in self._spellings}
        namesakes = {
            name_id: name
            for name_id, name in others.items()
            if name_id not in self._ids and self._is_namesake(name)
        }
        # The faces of somebody with the very same name are recorded, so that later ones can be told apart.
        mentions = [
            self._with_face(pair)
            for pair in self._mentions
            if pair["name_id"] not in namesakes
            or (pair["name"] in self._spellings and pair["person"] is not None)
        ]
        # A wrong name on their face must not pass to a bystander, unless it was swapped with theirs.
        for face, found in findings.items():
            row = self._row_of(face)
            if found == Finding.THEIRS and face.photo_id not in self._photos and row and row["mention"]:
                mentions.append(row | {"box": None})
        doubles = {self._names[name_id] for seen in self._comparisons for name_id in self._doubles(seen)}
        words = {word for text in self._spellings if " " in fold(text) for word in full_words(text)}
        shared = {*namesakes.values(), *(text for text in self._spellings if fold(text) in words)}  # "Tony"
        return FoundPerson(
            self._name,
            sorted(self._spellings),
            findings,
            mentions,
            sorted(shared),
            sorted(doubles),
        )

    def _compare(self, stored: StoredFaces) -> _Comparison:
        self._load(self._photos)
        listed = stored.of(self._photos).values()
        named = [face for faces in listed for face in faces if self._is_named(face, faces)]
        centre = Centre(self._one_of_each_picture(named), stored.alike)
        photos = stored.of(self._photos | stored.photos_like(centre))
        self._load(photos)
        surname = full_words(self._name)[-1]
        ids = {row["name_id"] for photo_id in photos for row in self._annotations[photo_id]}
        ids |= {row["name_id"] for row in self._result.pairs.rows("photo_id", photos)}
        ids |= {name_id for name_id, name in self._names.items() if surname in fold(name)}
        places: dict[str, dict[str, Place]] = defaultdict(dict)
        for row in self._result.annotations.rows("name_id", ids - self._ids):
            if len(places[row["name_id"]]) < _PHOTOS_OF_A_RIVAL:
                places[row["name_id"]][row["copy_group"]] = row["photo_id"], box_of(row)
        centres = stored.centres([list(pictures.values()) for pictures in places.values()])
        return _Comparison(stored, centre, photos, dict(zip(places, centres, strict=True)))

    def _doubles(self, seen: _Comparison) -> set[str]:
        return {
            name_id
            for name_id, other in seen.same_face.items()
            if self._outweighs(self._names[name_id], other, seen.centre)
        }

    def _outweighs(self, name: str, other: Centre, centre: Centre) -> bool:
        """Whether another name on the same face has so many more photos that ours is the mistake."""
        if self._is_variant(name) or len(other) <= len(centre):
            return False
        shares_a_word = bool({*full_words(name)} & {*full_words(self._name)})
        return len(centre) == 1 or not (shares_a_word or len(other) <= _ENOUGH_PHOTOS * len(centre))

    def _judge_all(self, seen: _Comparison) -> Iterator[tuple[StoredFace, Finding]]:
        theirs = seen.same_face.keys() - self._doubles(seen)
        rivals = [other for name_id, other in seen.others.items() if name_id not in theirs]
        rows = (row for photo_id in self._photos for row in self._annotations[photo_id])
        is_confirmed = any(row["name_id"] in self._ids and row["labelled_by"] == "correction" for row in rows)
        partners = [] if is_confirmed else list(filter(seen.centre.is_always_beside, rivals))
        for photo_id, faces in seen.photos.items():
            decided = self._decisions.of_faces(photo_id, [face.box for face in faces])
            for rank, face in enumerate(faces):
                found = self._by_likeness(face, seen, rivals)
                if partners and (found == Finding.THEIRS or any(face in partner for partner in partners)):
                    found = Finding.PROBABLY if found >= Finding.PROBABLY else Finding.PERHAPS
                yield face, self._corrected(found, decided[rank], face, seen) if rank in decided else found

    def _by_likeness(self, face: StoredFace, seen: _Comparison, rivals: list[Centre]) -> Finding:
        stored, cosine, row = seen.stored, seen.centre.cosine(face), self._row_of(face) or {}
        beside, is_mentioned = seen.photos[face.photo_id], face.photo_id in self._photos
        rival = max((other.cosine(face) or 0 for other in rivals), default=0)
        if rival > max(stored.alike, stored.plainly_alike if cosine is None else cosine):
            return Finding.OTHER
        if cosine and cosine > (stored.plainly_alike if is_mentioned else stored.unmistakable):
            return Finding.THEIRS
        if cosine and cosine > stored.plainly_alike:
            return Finding.PERHAPS if row.get("name") else Finding.PROBABLY
        if any((seen.centre.cosine(other) or 0) > stored.plainly_alike for other in beside):
            return Finding.OTHER  # Nobody is in a photo twice.
        is_alike, is_sure = bool(cosine and cosine > stored.alike), row.get("confidence", 0) >= _SURE
        if self._is_named(face, beside):
            return Finding.THEIRS if is_alike or (cosine is None and is_sure) else Finding.PROBABLY
        if is_alike:
            return Finding.PROBABLY if is_mentioned else Finding.PERHAPS
        is_open = len(seen.centre) < _ENOUGH_PHOTOS and face.photo_id in self._captioned and not is_sure
        return Finding.PERHAPS if is_open and face.vector is not None else Finding.OTHER

    def _corrected(self, found: Finding, decision: Decision, face: StoredFace, seen: _Comparison) -> Finding:
        if decision.is_erased:
            return found
        if decision.name and self._is_named(face, seen.photos[face.photo_id]):
            return Finding.THEIRS
        if any(map(self._may_be_them, decision.refusals)) or (
            decision.naming and not self._may_be_them(decision.naming)
        ):
            return Finding.OTHER
        if decision.is_settled:  # "Nobody", or a bare surname, does not say that it is somebody else.
            return Finding.PROBABLY if found == Finding.THEIRS else Finding.OTHER
        return found

    def _spellings_of(self, theirs: list[Row]) -> set[str]:
        spellings = {self._name, *(row[key] for row in theirs for key in ("name", "mention"))} - {None}
        for merge in reversed(self._decisions.merges):
            if fold(str(merge.into)) in map(fold, spellings):
                spellings.add(str(merge.name))
        for row in self._result.roster.rows("name_id", self._ids):
            spellings.update(text for text in (row["name"], *row["aliases"]) if " " in fold(text))
        # A bare surname may be anyone's. Their full name stands for it, face by face.
        surnames = {full_words(text)[-1] for text in spellings if " " in fold(text)}
        return {text for text in spellings if fold(text) not in surnames}

    def _is_variant(self, text: str) -> bool:
        return any(_is_variant(text, spelling) for spelling in self._spellings)

    def _is_namesake(self, name: str) -> bool:
        return name in self._spellings or (" " in fold(name) and self._is_variant(name))

    def _may_be_them(self, correction: Correction) -> bool:
        return (
            correction.name_id in self._ids if correction.name_id else self._is_variant(str(correction.name))
        )

    def _is_named(self, face: StoredFace, beside: list[StoredFace]) -> bool:
        if not self._annotations[face.photo_id]:  # Only an earlier face model has seen this photo.
            largest = max(beside, key=lambda other: other.box[3] - other.box[1])
            return face is largest and face.photo_id in self._captioned
        return (row := self._row_of(face)) is not None and row["name_id"] in self._ids

    def _row_of(self, face: StoredFace) -> Row | None:
        """The face's annotation. Of a photo's several captions, one that names the person is preferred."""
        rows = self._annotations[face.photo_id]
        place = overlapping(face.box, [box_of(row) for row in rows])
        same = [] if place is None else [row for row in rows if row["person"] == rows[place]["person"]]
        return max(same, key=lambda row: (row["name_id"] in self._ids, bool(row["name"])), default=None)

    def _one_of_each_picture(self, faces: list[StoredFace]) -> list[StoredFace]:
        return list({(self._row_of(face) or {}).get("copy_group", face): face for face in faces}.values())

    def _with_face(self, pair: Row) -> Row:
        key = pair["document_id"], pair["person"]
        rows = (
            row for row in self._annotations[pair["photo_id"]] if (row["document_id"], row["person"]) == key
        )
        return pair | {"box": next(map(box_of, rows), None)}

    def _load(self, photo_ids: Collection[str]) -> None:
        missing = set(photo_ids) - self._annotations.keys()
        self._annotations |= {photo_id: [] for photo_id in missing} | self._result.annotations.by_photo(
            missing
        )


def _is_variant(text: str, name: str) -> bool:
    """Whether the text is a variant of the name, or its beginning: "Donald H."."""
    return is_variant_of(text, name) or (" " in fold(text) and full_words(text) == full_words(name)[:-1])
