"""Finds one person's spellings, mentions and faces in a workspace, so that they can be forgotten."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from enum import IntEnum

import pyarrow as pa
import pyarrow.compute as pc

from wdw_core.captions.spellings import fold, full_words, is_variant_of
from wdw_core.store.correcting import names_like
from wdw_core.store.parts import dataset
from wdw_core.store.results import TABLES, current_result
from wdw_core.store.rows import Row, box_of, overlapping
from wdw_core.store.stored_faces import Centre, Face, Place, StoredFaces
from wdw_core.store.tombstones import Tombstone
from wdw_core.store.verdicts import Rulings
from wdw_core.store.workspace import Workspace

_SURE = 0.9
_ENOUGH_PHOTOS = 3
"""With fewer, a person's own photos cannot tell which face a caption means."""
_PHOTOS_OF_A_RIVAL = 60


class Finding(IntEnum):
    """What one face is taken for. Where face models disagree, the highest counts."""

    OTHER = 0
    PERHAPS = 1
    PROBABLY = 2
    THEIRS = 3


@dataclass(frozen=True)
class FoundPerson:
    name: str
    spellings: list[str]
    faces: dict[Face, Finding]
    """Every face that looks like them, or lies under a caption that may name them."""
    mentions: list[Row]
    """The pairs that may mean them, each with the `box` of the face that it was given, or None."""
    namesakes: list[str]
    """Other people whose names could pass for theirs."""

    @property
    def unsure(self) -> list[Face]:
        return [face for face, found in self.faces.items() if found in (Finding.PERHAPS, Finding.PROBABLY)]

    def with_answer(self, theirs: Collection[Face]) -> "FoundPerson":
        """With these of the unsure faces taken as theirs, and the rest as other people's."""
        answers = {face: Finding.THEIRS if face in theirs else Finding.OTHER for face in self.unsure}
        return replace(self, faces=self.faces | answers)

    def tombstones(self) -> list[Tombstone]:
        """An unsure face goes if it is more likely theirs than not."""
        erased: dict[str, list[Face]] = defaultdict(list)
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
            if is_kept and pair["mention"] not in self.spellings:  # "Blair" beside Cherie Blair's face
                stones.append(Tombstone(pair["mention"], pair["photo_id"], pair["box"], is_spared=True))
            else:
                stones.append(Tombstone(pair["mention"], pair["photo_id"]))
        return stones


def find_person(workspace: Workspace, name: str) -> FoundPerson:
    return _Search(workspace, name).run()


class _Search:
    def __init__(self, workspace: Workspace, name: str) -> None:
        self._workspace, self._rulings = workspace, Rulings.read(workspace)
        self._result, self._ids = current_result(workspace), names_like(workspace, name)
        theirs = [
            row for table in ("annotations", "pairs") for row in self._rows(table, "name_id", self._ids)
        ]
        self._name = theirs[0]["name"]
        self._spellings = self._spellings_of(theirs)
        self._all_names = self._distinct("annotations", "name")
        variants = [text for text in self._distinct("pairs", "mention") if self._is_akin(text)]
        self._mentions = self._rows("pairs", "mention", {*variants, *(row["mention"] for row in theirs)})
        self._captioned = {row["photo_id"] for row in self._mentions if row["name_id"] in self._ids}
        self._photos = {row["photo_id"] for row in (*theirs, *self._mentions)}
        self._annotations: dict[str, list[Row]] = {}

    def run(self) -> FoundPerson:
        faces: dict[str, dict[Face, Finding]] = defaultdict(dict)
        for model, photos in self._workspace.photos_by_model().items():
            earlier = {photo_id: list(found) for photo_id, found in faces.items()}
            for face, found in self._judge_all(StoredFaces(model, photos)):
                known = earlier.get(face.photo_id, [])
                if (same := overlapping(face.box, [other.box for other in known])) is not None:
                    face = known[same]
                faces[face.photo_id][face] = max(found, faces[face.photo_id].get(face, found))
        findings = {face: found for photo_id in sorted(faces) for face, found in faces[photo_id].items()}
        aliases, namesakes = self._sort_similar_names(findings)
        spellings = self._spellings | aliases
        mentions = [self._with_face(pair) for pair in self._mentions if pair["name"] not in namesakes]
        return FoundPerson(self._name, sorted(spellings), findings, mentions, sorted(namesakes))

    def _judge_all(self, stored: StoredFaces) -> Iterator[tuple[Face, Finding]]:
        self._load(self._photos)
        named = [
            face
            for faces in stored.of(self._photos).values()
            for face in faces
            if self._is_named(face, faces)
        ]
        centre = Centre(self._one_of_each_picture(named), stored.alike)
        photos = stored.of(self._photos | stored.photos_like(centre))
        self._load(photos)
        rivals = self._rivals(stored, centre, photos)
        is_confirmed = any((self._row_of(face) or {}).get("labelled_by") == "correction" for face in named)
        partners = [] if is_confirmed else [rival for rival in rivals if centre.is_always_beside(rival)]
        for faces in photos.values():
            for face in faces:
                found = self._judge(face, faces, stored, centre, rivals)
                if partners and (found == Finding.THEIRS or any(face in partner for partner in partners)):
                    found = Finding.PROBABLY if found >= Finding.PROBABLY else Finding.PERHAPS
                yield face, found

    def _judge(
        self, face: Face, beside: list[Face], stored: StoredFaces, centre: Centre, rivals: list[Centre]
    ) -> Finding:
        verdict = self._rulings.verdicts(face.photo_id, [other.box for other in beside]).get(
            beside.index(face)
        )
        row, is_named = self._row_of(face), self._is_named(face, beside)
        if verdict and verdict.name and (is_named or not self._is_akin(verdict.name)):
            return Finding.THEIRS if is_named else Finding.OTHER
        if verdict and any(map(self._is_akin, verdict.not_names)):
            return Finding.OTHER
        cosine = centre.cosine(face)
        rival = max((other.cosine(face) or 0 for other in rivals), default=0)
        if rival > max(stored.alike, stored.plainly_alike if cosine is None else cosine):
            return Finding.OTHER
        if cosine is not None and cosine > stored.plainly_alike:
            if face.photo_id not in self._photos and cosine < stored.unmistakable:
                return Finding.PERHAPS if row and row["name"] else Finding.PROBABLY
            return Finding.PROBABLY if verdict and verdict.is_settled else Finding.THEIRS
        if verdict and verdict.is_settled:
            return Finding.OTHER
        if any((centre.cosine(other) or 0) > stored.plainly_alike for other in beside):
            return Finding.OTHER  # Nobody is in a photo twice.
        is_alike = cosine is not None and cosine > stored.alike
        if is_named:
            is_sure = is_alike or (cosine is None and row is not None and row["confidence"] >= _SURE)
            return Finding.THEIRS if is_sure else Finding.PROBABLY
        if is_alike:
            return Finding.PROBABLY if face.photo_id in self._photos else Finding.PERHAPS
        is_open = (
            len(centre) < _ENOUGH_PHOTOS and face.photo_id in self._captioned and face.vector is not None
        )
        is_settled = verdict or (row and row["confidence"] >= _SURE)
        return Finding.PERHAPS if is_open and not is_settled else Finding.OTHER

    def _rivals(self, stored: StoredFaces, centre: Centre, photos: Collection[str]) -> list[Centre]:
        """The centres of the other people who are named in these photos, or share the surname."""
        names = {row["name"] for photo_id in photos for row in self._annotations[photo_id]}
        names |= {row["name"] for row in self._rows("pairs", "photo_id", photos)}
        names |= {name for name in self._all_names if full_words(name)[-1] == full_words(self._name)[-1]}
        places: dict[str, dict[str, Place]] = defaultdict(dict)
        for row in self._rows("annotations", "name", names):
            if row["name_id"] not in self._ids and len(places[row["name"]]) < _PHOTOS_OF_A_RIVAL:
                places[row["name"]][row["copy_group"]] = row["photo_id"], box_of(row)
        centres, rivals = stored.centres([list(pictures.values()) for pictures in places.values()]), []
        for name, rival in zip(places, centres, strict=True):
            # A name on their face is theirs too, unless its photos say that our name was the mistake.
            could_be_alias = self._is_akin(name) or len(rival) <= len(centre)
            if not (could_be_alias and centre.is_same_person(rival, stored.alike)):
                rivals.append(rival)
        return rivals

    def _sort_similar_names(self, findings: dict[Face, Finding]) -> tuple[set[str], set[str]]:
        """The full names like theirs: those whose faces are mostly theirs, and the others."""
        outcomes: dict[str, list[bool]] = defaultdict(list)
        for face, found in findings.items():
            row = self._row_of(face)
            if row and row["name"] and row["name_id"] not in self._ids and " " in fold(row["name"]):
                outcomes[row["name"]].append(found >= Finding.PROBABLY)
        similar = {name: theirs for name, theirs in outcomes.items() if self._is_akin(name)}
        aliases = {name for name, theirs in similar.items() if 2 * sum(theirs) > len(theirs)}
        return aliases, similar.keys() - aliases

    def _spellings_of(self, theirs: list[Row]) -> set[str]:
        spellings = {row[key] for row in theirs for key in ("name", "mention")} - {None}
        for merge in reversed(self._rulings.merges):
            if fold(str(merge.into)) in map(fold, spellings):
                spellings.add(str(merge.name))
        # A bare surname may be anyone's. Their full name stands for it, face by face.
        surnames = {full_words(text)[-1] for text in spellings if " " in fold(text)}
        return {text for text in spellings if fold(text) not in surnames}

    def _is_akin(self, text: str) -> bool:
        """Whether the text is a variant of their name, or its beginning: "Donald H."."""
        words = fold(text).split()
        return any(
            is_variant_of(text, spelling)
            or (len(words) > 1 and full_words(text) == full_words(spelling)[:-1])
            for spelling in self._spellings
        )

    def _is_named(self, face: Face, beside: list[Face]) -> bool:
        if not self._annotations[face.photo_id]:  # Only an earlier face model has seen this photo.
            largest = max(beside, key=lambda other: other.box[3] - other.box[1])
            return face is largest and face.photo_id in self._captioned
        return (row := self._row_of(face)) is not None and row["name_id"] in self._ids

    def _row_of(self, face: Face) -> Row | None:
        """The face's annotation. Of several captions, one that names them counts."""
        rows = self._annotations[face.photo_id]
        place = overlapping(face.box, [box_of(row) for row in rows])
        same = [] if place is None else [row for row in rows if row["person"] == rows[place]["person"]]
        return max(same, key=lambda row: (row["name_id"] in self._ids, bool(row["name"])), default=None)

    def _one_of_each_picture(self, faces: list[Face]) -> list[Face]:
        return list({(self._row_of(face) or {}).get("copy_group", face): face for face in faces}.values())

    def _with_face(self, pair: Row) -> Row:
        key = pair["document_id"], pair["person"]
        rows = (
            row for row in self._annotations[pair["photo_id"]] if (row["document_id"], row["person"]) == key
        )
        return pair | {"box": next(map(box_of, rows), None)}

    def _load(self, photo_ids: Collection[str]) -> None:
        missing = set(photo_ids) - self._annotations.keys()
        self._annotations |= {photo_id: [] for photo_id in missing}
        for row in self._rows("annotations", "photo_id", missing):
            self._annotations[row["photo_id"]].append(row)

    def _rows(self, table: str, column: str, values: Collection[str | None]) -> list[Row]:
        wanted = pc.field(column).isin(pa.array(set(values) - {None}, pa.string()))
        columns = [name for name in TABLES[table].names if name != "caption"]
        return (
            dataset(self._result / f"{table}.parquet", TABLES[table])
            .to_table(columns, filter=wanted)
            .to_pylist()
        )

    def _distinct(self, table: str, column: str) -> list[str]:
        values = dataset(self._result / f"{table}.parquet", TABLES[table]).to_table([column])[column]
        return pc.unique(values).drop_null().to_pylist()
