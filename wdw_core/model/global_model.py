"""The part of the default model that spans all classes. Its size is bounded, so each shard gets all of it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from wdw_core.model.arrays import unit
from wdw_core.model.centres import Centres
from wdw_core.model.descriptions import Descriptions
from wdw_core.model.face_space import FaceSpace
from wdw_core.model.lookalikes import heaviest, lookalike_evidence, without_borrowed_faces
from wdw_core.model.method import Arrays
from wdw_core.model.neighbours import NeighbourIndex
from wdw_core.model.poses import PoseExamples, VerbModel, fit_verbs
from wdw_core.model.shard import Shard

# With --actions: the weight of the verbs' evidence, and the log-odds for a unit of cosine with a phrase.
_SEEN_VERB_WEIGHT, _PHRASE_WEIGHT = 1.5, 10


@dataclass(frozen=True)
class GlobalModel:
    known: Centres | None = None
    """The faces of the people with the most photos."""
    verbs: VerbModel | None = None
    described: Descriptions | None = None

    @classmethod
    def fit(
        cls,
        known: Iterable[Centres] | None,
        examples: Iterable[PoseExamples] | None,
        described: Descriptions | None,
    ) -> Self:
        """Takes each partition's best-known people and each shard's poses. An unused cue has no parts."""
        return cls(
            heaviest(known) if known else None,
            fit_verbs(examples, described) if examples else None,
            described,
        )

    def lookalikes(
        self, shards: Sequence[Shard], space: FaceSpace
    ) -> tuple[Centres | None, NeighbourIndex | None]:
        """The known faces that the shards' persons are compared with, and their index."""
        if not (self.known and len(self.known.key)):
            return None, None
        known = without_borrowed_faces(self.known, space)
        return known, NeighbourIndex(unit(known.sums), len(shards) * len(shards[0].persons.box))

    def scores(
        self, shard: Shard, space: FaceSpace, known: Centres | None, index: NeighbourIndex | None
    ) -> Arrays:
        """Returns log-odds for the E-step, each (links,). It takes the `lookalikes`."""
        scores = {"pose": self.verbs.evidence(shard)} if self.verbs else {}
        if self.verbs and shard.phrase_fit is not None:
            scores["pose"] = _SEEN_VERB_WEIGHT * scores["pose"] + _PHRASE_WEIGHT * shard.phrase_fit
        if known and index:
            scores |= lookalike_evidence(shard, known, index, space)
        return {name: values.astype(np.float32) for name, values in scores.items()}
