"""The stored face descriptors of one face model, and how alike they are."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wdw_core.model.arrays import Floats, owners_of, unit
from wdw_core.vision.persons import Box
from wdw_core.vision.sizes import FACE_SIZE, STRANGERS_SPREAD
from wdw_core.workspace.columns import lengths, matrix, unnested
from wdw_core.workspace.rows import box_of, overlapping
from wdw_core.workspace.tables import Parts

# In standard deviations of the cosine of two strangers. In news photos about one stranger in a thousand
# passes the first, one in ten thousand the second, and only doubles the third.
_ALIKE, _PLAINLY_ALIKE, _UNMISTAKABLE = 3.7, 4.5, 5.0
_MOST_IN_A_CENTRE = 300
_ONE_PERSON = 0.92
"""Two groups are one person if their faces are this alike across them, as a share of within them."""

Place = tuple[str, Box]
"""A photo_id, and the box of a face in that photo."""


@dataclass(frozen=True, eq=False)
class StoredFace:
    photo_id: str
    box: Box
    vector: Floats | None


class Centre:
    """The mean descriptor of the largest group of alike faces among those given."""

    def __init__(self, faces: Sequence[StoredFace], alike: float) -> None:
        faces = [face for face in faces if face.vector is not None][:_MOST_IN_A_CENTRE]
        self.members: set[StoredFace] = set()
        self._sum = np.zeros(0)
        self.share = 0.0
        """The share of the given faces that are in the group."""
        if faces:
            vectors = np.array([face.vector for face in faces])
            cosines = vectors @ vectors.T
            is_member = cosines[(cosines * (cosines > alike)).sum(axis=1).argmax()] > alike
            self.members = {face for face, member in zip(faces, is_member, strict=True) if member}
            self._sum, self.share = vectors[is_member].sum(axis=0), is_member.mean()

    def __len__(self) -> int:
        return len(self.members)

    def __contains__(self, face: StoredFace) -> bool:
        return face in self.members

    @property
    def direction(self) -> Floats:
        return unit(self._sum)

    @cached_property
    def _photos(self) -> set[str]:
        return {face.photo_id for face in self.members}

    def cosine(self, face: StoredFace) -> float | None:
        """The face's leave-one-out cosine to the centre, or None if there is nothing to compare."""
        is_member = face in self.members
        if face.vector is None or len(self) <= is_member:
            return None
        return float(face.vector @ unit(self._sum - is_member * face.vector))

    def is_always_beside(self, other: "Centre") -> bool:
        """Whether both are made from just the same photos, so that captions cannot say who is who."""
        return len(self._photos) > 1 and self._photos == other._photos

    def is_same_person(self, other: "Centre", alike: float) -> bool:
        if not self or not other:
            return False
        within = [(c._sum @ c._sum - len(c)) / (len(c) * (len(c) - 1)) for c in (self, other) if len(c) > 1]
        across = self._sum @ other._sum / (len(self) * len(other))
        return bool(across > _ONE_PERSON * max(alike, min(within, default=0)))


class Rivals:
    """Many centres, for finding the one that a face is most like."""

    def __init__(self, centres: Sequence[Centre]) -> None:
        self._centres = [centre for centre in centres if centre]
        self._directions = np.array([centre.direction for centre in self._centres])
        self._holding: dict[StoredFace, list[int]] = defaultdict(list)
        for place, centre in enumerate(self._centres):
            for face in centre.members:
                self._holding[face].append(place)

    def best_cosine(self, face: StoredFace) -> float:
        """The highest of `Centre.cosine`, and at least zero."""
        if face.vector is None or not self._centres:
            return 0
        cosines = self._directions @ face.vector
        for place in self._holding.get(face, ()):
            cosines[place] = self._centres[place].cosine(face) or 0
        return float(cosines.max(initial=0))


class StoredFaces:
    """Compares raw descriptors, because only the current face model has a learned whitening."""

    def __init__(self, vision_key: str, photos: Parts) -> None:
        model = vision_key.partition("-")[0]
        self._photos, self._size = photos, FACE_SIZE[model]
        self._read: dict[str, list[StoredFace]] = {}
        self.alike = _ALIKE * STRANGERS_SPREAD[model]
        # The more faces are searched, the more alike one must be for it not to be chance.
        growth = 0.25 * max(0, np.log10(max(photos.dataset().count_rows(), 1)) - 4)
        self.plainly_alike = (_PLAINLY_ALIKE + growth) * STRANGERS_SPREAD[model]
        self.unmistakable = (_UNMISTAKABLE + growth) * STRANGERS_SPREAD[model]

    def of(self, photo_ids: Collection[str]) -> dict[str, list[StoredFace]]:
        """The faces of those photos that this model has seen. A face is the same object each time."""
        for photo in self._photos.rows("photo_id", set(photo_ids) - self._read.keys()):
            self._read[photo["photo_id"]] = [
                StoredFace(
                    photo["photo_id"], box_of(face), face["face"] and np.array(face["face"], np.float32)
                )
                for face in photo["persons"]
            ]
        return {photo_id: self._read[photo_id] for photo_id in sorted(photo_ids) if photo_id in self._read}

    def at(self, places: Sequence[Place]) -> dict[Place, StoredFace]:
        """This model's face at each place where it found one."""
        photos, found = self.of({photo_id for photo_id, _ in places}), {}
        for photo_id, box in places:
            faces = photos.get(photo_id, [])
            if (rank := overlapping(box, [face.box for face in faces])) is not None:
                found[photo_id, box] = faces[rank]
        return found

    def centres(self, groups: Sequence[Sequence[Place]]) -> list[Centre]:
        faces = self.at([place for places in groups for place in places[:_MOST_IN_A_CENTRE]])
        return [Centre([faces[place] for place in places if place in faces], self.alike) for places in groups]

    def photos_like(self, centre: Centre) -> set[str]:
        found: set[str] = set()
        batches = self._photos.dataset().to_batches(["photo_id", "persons"]) if centre else ()
        for batch in filter(len, batches):
            vectors = matrix(unnested(batch["persons"])["face"], self._size).astype(np.float32)
            photos = owners_of(lengths(batch["persons"]))[vectors @ centre.direction > self.alike]
            found.update(batch["photo_id"].take(photos).to_pylist())
        return found
