"""Compares the faces of one face model with those of the person to be forgotten."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from wdw_core.corrections.decisions import Decision
from wdw_core.corrections.forgetting.faces import Centre, Place, Rivals, StoredFace, StoredFaces
from wdw_core.corrections.forgetting.found import Finding
from wdw_core.corrections.forgetting.subject import Subject, is_full_name
from wdw_core.text.spellings import fold, full_words
from wdw_core.workspace.rows import Row, box_of, overlapping

_SURE = 0.9
_ENOUGH_PHOTOS = 3
"""With fewer, a person's own photos cannot tell which face a caption means."""
_PHOTOS_OF_A_RIVAL = 60


class Comparison:
    def __init__(self, subject: Subject, stored: StoredFaces) -> None:
        self._subject, self._stored, annotations = subject, stored, subject.result.annotations
        self._rows = annotations.by_photo(subject.photos)
        self._photos = stored.of(subject.photos)
        """The faces of the photos whose caption may name the subject, or that have a face like theirs."""
        named = (face for faces in self._photos.values() for face in faces if self._is_named(face))
        one_of_each_picture = {self.row_of(face).get("copy_group", face): face for face in named}
        self._centre = Centre(list(one_of_each_picture.values()), stored.alike)
        self._photos = stored.of(subject.photos | stored.photos_like(self._centre))
        self._rows |= annotations.by_photo(self._photos.keys() - subject.photos)
        self._others = self._centres_of_others()

    def aliases(self) -> set[str]:
        """The ids of other names of the same face: variants of the spelling, or names often given to it."""
        return set(filter(self._is_alias, self._same_face - self.doubles - self._subject.said_to_be_others))

    @cached_property
    def doubles(self) -> set[str]:
        """The ids that have the same face in so many more photos that the subject's name is the mistake."""
        return set(filter(self._outweighs, self._same_face))

    def findings(self) -> Iterator[tuple[StoredFace, Finding]]:
        subject, centre = self._subject, self._centre
        theirs = self._same_face - self.doubles
        twins = theirs & subject.said_to_be_others
        others = [other for name_id, other in self._others.items() if name_id not in theirs]
        partners = [] if self._is_confirmed() else list(filter(centre.is_always_beside, others))
        rivals = Rivals(others)
        for photo_id, faces in self._photos.items():
            decided = subject.decisions.of_faces(photo_id, [face.box for face in faces])
            for rank, face in enumerate(faces):
                found = self._by_likeness(face, rivals)
                if partners and (found == Finding.THEIRS or any(face in partner for partner in partners)):
                    found = Finding.PROBABLY if found >= Finding.PROBABLY else Finding.PERHAPS
                if self.row_of(face).get("name_id") in twins:
                    found = min(found, Finding.PERHAPS)
                yield face, self._corrected(found, decided[rank], face) if rank in decided else found

    def row_of(self, face: StoredFace) -> Row:
        """The face's annotation, or an empty row. A caption that names the subject is preferred."""
        rows, ids = self._rows[face.photo_id], self._subject.ids
        place = overlapping(face.box, [box_of(row) for row in rows])
        same = [] if place is None else [row for row in rows if row["person"] == rows[place]["person"]]
        return max(same, key=lambda row: (row["name_id"] in ids, bool(row["name"])), default={})

    def _centres_of_others(self) -> dict[str, Centre]:
        """By name_id, the centres of the other people in these photos, and of those who share the surname."""
        subject, surname = self._subject, full_words(self._subject.name)[-1]
        ids = {row["name_id"] for photo_id in self._photos for row in self._rows[photo_id]}
        ids |= {row["name_id"] for row in subject.result.pairs.rows("photo_id", self._photos)}
        ids |= {name_id for name_id, name in subject.names.items() if surname in fold(name)}
        places: dict[str, dict[str, Place]] = defaultdict(dict)
        for row in subject.result.annotations.rows("name_id", ids - subject.ids):
            if len(places[row["name_id"]]) < _PHOTOS_OF_A_RIVAL:
                places[row["name_id"]][row["copy_group"]] = row["photo_id"], box_of(row)
        centres = self._stored.centres([list(pictures.values()) for pictures in places.values()])
        return dict(zip(places, centres, strict=True))

    @cached_property
    def _same_face(self) -> set[str]:
        is_same, alike = self._centre.is_same_person, self._stored.alike
        return {name_id for name_id, other in self._others.items() if is_same(other, alike)}

    def _is_alias(self, name_id: str) -> bool:
        name, other = self._subject.names[name_id], self._others[name_id]
        is_enough = is_full_name(name) if self._subject.is_variant(name) else len(other) >= _ENOUGH_PHOTOS
        return is_enough and other.share > 0.5

    def _outweighs(self, name_id: str) -> bool:
        name, photos, ours = self._subject.names[name_id], len(self._others[name_id]), len(self._centre)
        if self._subject.is_variant(name) or photos <= ours:
            return False
        shares_a_word = bool({*full_words(name)} & {*full_words(self._subject.name)})
        return ours == 1 or not (shares_a_word or photos <= _ENOUGH_PHOTOS * ours)

    def _is_confirmed(self) -> bool:
        rows = (row for photo_id in self._subject.photos for row in self._rows[photo_id])
        return any(row["name_id"] in self._subject.ids and row["labelled_by"] == "correction" for row in rows)

    def _by_likeness(self, face: StoredFace, rivals: Rivals) -> Finding:
        stored, centre, row = self._stored, self._centre, self.row_of(face)
        cosine, is_mentioned = centre.cosine(face), face.photo_id in self._subject.photos
        if rivals.best_cosine(face) > max(stored.alike, stored.plainly_alike if cosine is None else cosine):
            return Finding.OTHER
        if cosine and cosine > (stored.plainly_alike if is_mentioned else stored.unmistakable):
            return Finding.THEIRS
        if cosine and cosine > stored.plainly_alike:
            return Finding.PERHAPS if row.get("name") else Finding.PROBABLY
        if any((centre.cosine(other) or 0) > stored.plainly_alike for other in self._photos[face.photo_id]):
            return Finding.OTHER  # Nobody is in a photo twice.
        is_alike, is_sure = bool(cosine and cosine > stored.alike), row.get("confidence", 0) >= _SURE
        if self._is_named(face):
            return Finding.THEIRS if is_alike or (cosine is None and is_sure) else Finding.PROBABLY
        if is_alike:
            return Finding.PROBABLY if is_mentioned else Finding.PERHAPS
        is_open = len(centre) < _ENOUGH_PHOTOS and face.photo_id in self._subject.captioned and not is_sure
        return Finding.PERHAPS if is_open and face.vector is not None else Finding.OTHER

    def _corrected(self, found: Finding, decision: Decision, face: StoredFace) -> Finding:
        may_be_them = self._subject.may_be_meant_by
        if decision.is_erased:
            return found
        if decision.name and self._is_named(face):
            return Finding.THEIRS
        if any(map(may_be_them, decision.refusals)) or (decision.naming and not may_be_them(decision.naming)):
            return Finding.OTHER
        if decision.is_settled:  # "Nobody", or a bare surname, does not say that it is somebody else.
            return Finding.PROBABLY if found == Finding.THEIRS else Finding.OTHER
        return found

    def _is_named(self, face: StoredFace) -> bool:
        if not self._rows[face.photo_id]:  # Only an earlier face model has seen this photo.
            largest = max(self._photos[face.photo_id], key=lambda other: other.box[3] - other.box[1])
            return face is largest and face.photo_id in self._subject.captioned
        return self.row_of(face).get("name_id") in self._subject.ids
