"""Names the persons of one photo by a workspace's model alone. It needs no server or cluster."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from wdw_core.corrections.decisions import Decisions
from wdw_core.errors import WdwError
from wdw_core.ingest.networks import image_tower_for, vision_for
from wdw_core.ingest.photos import photo_id_of
from wdw_core.keys import key_of
from wdw_core.learning.actions import action_columns
from wdw_core.learning.corrected_names import CorrectedNames
from wdw_core.learning.shards import person_arrays
from wdw_core.learning.stored_model import StoredModel
from wdw_core.model.arrays import Floats, Ints
from wdw_core.model.identities import Identity
from wdw_core.model.paper import Exemplars, Faces, Poses
from wdw_core.model.pose_descriptors import describe_poses
from wdw_core.model.recognition import nearest_classes, recognize_verbs
from wdw_core.model.shard import Documents, Pairs, Shard, is_one_word
from wdw_core.text.spellings import mention_key
from wdw_core.vision.options import VERSION
from wdw_core.vision.persons import SeenPhoto
from wdw_core.vision.turns import TurnedPhoto, as_turned
from wdw_core.workspace import schemas
from wdw_core.workspace.layout import Settings, Workspace
from wdw_core.workspace.opening import open_workspace
from wdw_core.workspace.rows import Row, photo_row
from wdw_core.workspace.sql import reader
from wdw_core.workspace.vectors import to_bytes

_LEAST_CHANCE = 0.62
_COMMONEST_SPELLING = """
SELECT DISTINCT ON (verb_class) verb, verb_class FROM pairs WHERE verb IS NOT NULL
GROUP BY verb, verb_class ORDER BY count(*) DESC, verb
"""


class Recognizer:
    def __init__(self, workspace: Workspace | Path | str) -> None:
        workspace = workspace if isinstance(workspace, Workspace) else open_workspace(workspace)
        result = workspace.result
        summary, model = result.summary, StoredModel(result.model_folder)
        decisions = Decisions.read(workspace, for_faces=False)
        self._forgotten = decisions.tombstones.spellings
        self.settings = Settings(**summary.settings)
        if self.settings.vision_version != VERSION:
            raise WdwError(f"{workspace.root} was made with older face descriptors. Run its sources again.")
        self._names = CorrectedNames(decisions, model)
        self._faces = model.face_classifier(self._names.merged)
        self._model = model.global_model()
        # The paper's methods recognise by their own centres.
        cues = [cue for cue in summary.options.build().cues if isinstance(cue, Exemplars)]
        self._centres = {cue.name: model.centres(cue.name) for cue in cues}
        self._people, self._space = model.names() if self._centres else None, model.space()
        with reader(pairs=result.pairs) as database:
            self._verbs = {mention_key(row[1]): row for row in database.sql(_COMMONEST_SPELLING).fetchall()}

    def recognize(self, data: bytes | TurnedPhoto) -> list[Row]:
        """A row of annotations for each person, with their `skeleton` in pixels and the photo's `turn`."""
        photo, seen, vectors = as_turned(data), vision_for(self.settings).look(data), None
        if self.settings.actions and seen.persons:
            boxes = [person.box for person in seen.persons]
            vectors = image_tower_for(self.settings).see(photo._replace(turn=seen.turn), boxes)
        return self.label(photo_id_of(photo), seen, vectors)

    def label(self, photo_id: str, seen: SeenPhoto, vectors: Floats | None = None) -> list[Row]:
        """`vectors` are SigLIP's, of the photo and its persons. A model with --actions needs them."""
        if not seen.persons:
            return []
        shard, rows = _shard_of(seen, str(self.settings.faces)), []
        if vectors is not None:
            shard = shard.with_vectors(*np.split(to_bytes(vectors), [1]))
        found, confidence = self._faces.recognize(
            shard.persons.face, np.zeros(len(seen.persons), int), _LEAST_CHANCE
        )
        labels = [(name, name_id) if name else None for name, name_id in found]
        if "face" in self._centres:
            keys = nearest_classes(shard.persons.face, self._centres["face"], Faces.null_distance)
            labels = self._people_of(keys * shard.persons.has_face, shard.persons.face)
            confidence = np.full(len(labels), 0.5)  # The paper's rule gives no probability.
        labels = [label and self._names.merged.get(label[1], label) for label in labels]
        # If `wdw forget` was cut short, the model still has their centres.
        labels = [None if label and mention_key(label[0]) in self._forgotten else label for label in labels]
        ids = {
            "document_id": key_of(photo_id),
            "photo_id": photo_id,
            "copy_group": photo_id,
            "turn": seen.turn,
        }
        verbs = self._verbs_of(shard)
        classes = {key: verb_class for key, (_, verb_class) in self._verbs.items()}
        actions = action_columns(shard, self._model, classes, held_out=False).to_pylist()
        for rank, person in enumerate(seen.persons):
            row = dict.fromkeys(schemas.ANNOTATIONS.names) | ids | {"person": rank, "labelled_by": "model"}
            name, name_id = labels[rank] or (None, None)
            row |= {"name": name, "name_id": name_id, "outside_id": self._names.outside_id(name_id)}
            row["verb"], row["verb_class"] = self._verbs.get(verbs[rank], (None, None))
            row["x0"], row["y0"], row["x1"], row["y1"] = person.box
            rows.append(
                row | actions[rank] | {"confidence": float(confidence[rank]), "skeleton": person.skeleton}
            )
        return rows

    def _people_of(self, keys: Ints, faces: Floats) -> list[Identity | None]:
        """Whom each face's mention means. Of namesakes, it is the nearest."""
        people = self._people
        assert people
        centres, _ = people.centres.nearest(keys, self._space.whiten(faces))
        labels, is_known = np.full((len(keys), 2), None), np.isin(keys, people.key)
        labels[is_known] = people.usual[np.searchsorted(people.key, keys[is_known])]
        by_face = (centres >= 0) & ~is_one_word(keys)
        labels[by_face] = people.centre_labels[centres[by_face]]
        return [(name, name_id) if name else None for name, name_id in labels]

    def _verbs_of(self, shard: Shard) -> list[int]:
        if self._model.verbs:
            return recognize_verbs(shard, self._model.verbs).tolist()
        if "pose" in self._centres:
            poses = describe_poses(shard.persons.skeleton)
            keys = nearest_classes(poses, self._centres["pose"], Poses.null_distance)
            return (keys * shard.persons.has_skeleton).tolist()
        return [0] * len(shard.persons.box)


def _shard_of(seen: SeenPhoto, faces: str) -> Shard:
    persons = pa.Table.from_pylist(photo_row(seen)["persons"], pa.schema(schemas.PERSON))
    one, none = np.ones(1, int), np.zeros(0, int)
    documents = Documents(one, one, one, np.array([[seen.width, seen.height]]), one * len(persons), one * 0)
    return Shard(documents, person_arrays(persons, faces), Pairs(*[none] * 5), none, none)
