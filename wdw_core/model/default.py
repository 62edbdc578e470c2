"""The default model: a learned prior, and evidence from faces and poses that cannot confirm itself."""

from collections.abc import Collection

import numpy as np

from wdw_core.model.arrays import Floats
from wdw_core.model.assignments import assign
from wdw_core.model.face_space import FaceSpace
from wdw_core.model.faces import FaceEvidence
from wdw_core.model.lookalikes import best_known, heaviest, lookalike_evidence
from wdw_core.model.method import Arrays, Belief, Cue, GlobalModel, Method
from wdw_core.model.poses import Examples, examples_of, fit_verbs
from wdw_core.model.prior import FIRST_WEIGHTS, link_features, next_prior, prior_sums
from wdw_core.model.shard import Shard
from wdw_core.pool import Handle, Pool

_DOUBT = 0.65
"""The prior's share in a link's weight. Else two photos of a couple talk each other into certainty."""
_PINNED_WEIGHT = 8
"""A person's word counts for this many photos."""


class Default(Method):
    first_prior = FIRST_WEIGHTS
    fewest_iterations = 4
    most_iterations = 8
    fits_global_model_after = (2,)
    # The cues are not independent, as their sum pretends, and captions themselves err.
    temperature = 1.75

    def __init__(self, cues: Collection[str]) -> None:
        self.cues = (FaceEvidence(),) if "face" in cues else ()
        self.uses_poses = "pose" in cues

    def start(self, cue: Cue, shard: Shard) -> Floats:
        return _shares(shard, assign(shard, link_features(shard) @ FIRST_WEIGHTS, with_best=False).marginals)

    def expect(self, shard: Shard, scores: Arrays, prior: Floats) -> Belief:
        """The objective is minus the log-likelihood, beside that of a crawl of strangers."""
        face = np.nan_to_num(scores.get("face", np.zeros(shard.link_count)))
        rival = scores.get("rival", 0)
        face = np.maximum(face, scores.get("kindred", -np.inf)) - rival
        features = link_features(shard)
        expected = features @ prior
        total = expected + face + scores.get("pose", 0)
        before, after = assign(shard, expected, with_best=False), assign(shard, total)
        # Only faces teach the prior: the evidence of poses is too rough a likelihood.
        by_face = assign(shard, expected + face, with_best=False) if np.any(scores.get("pose")) else after
        # A known person's face must stay out of the centres of the names that are captioned beside it.
        doubtful = assign(shard, expected - rival, with_best=False) if np.any(rival) else before
        return Belief(
            total,
            after,
            weights=_shares(shard, _DOUBT * doubtful.marginals + (1 - _DOUBT) * after.marginals),
            objective=float((before.log_total - after.log_total).sum()),
            sums=prior_sums(shard, features, before.marginals, by_face.marginals),
        )

    def next_prior(self, prior: Floats, sums: Arrays) -> Floats:
        return next_prior(prior, sums)

    def global_model(
        self, pool: Pool, shards: list[Handle], beliefs: list[Handle], fits: dict[str, list[Handle]]
    ) -> Handle:
        known = verbs = None
        if self.cues:
            known = pool.submit(heaviest, [pool.submit(best_known, fit) for fit in fits["face"]])
        if self.uses_poses:
            verbs = pool.submit(
                fit_verbs, [pool.submit(_examples, *pair) for pair in zip(shards, beliefs, strict=True)]
            )
        return pool.submit(GlobalModel, known, verbs)

    def global_scores(self, shard: Shard, global_model: GlobalModel, space: FaceSpace) -> Arrays:
        scores = {"pose": global_model.verbs.evidence(shard)} if global_model.verbs else {}
        if global_model.known:
            scores["kindred"], scores["rival"] = lookalike_evidence(shard, global_model.known, space)
        return {name: values.astype(np.float32) for name, values in scores.items()}


def _examples(shard: Shard, belief: Belief) -> Examples:
    return examples_of(shard, belief.assignments.marginals)


def _shares(shard: Shard, weights: Floats) -> Floats:
    weights = weights / shard.documents.copies[shard.links.document]
    weights[shard.pinned] *= _PINNED_WEIGHT
    return weights.astype(np.float32)
