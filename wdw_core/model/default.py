"""The default model: a learned prior, and leave-one-out evidence from faces and poses."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from wdw_core.model.arrays import Floats, totals_by
from wdw_core.model.assignments import assign
from wdw_core.model.faces import FaceEvidence
from wdw_core.model.method import Arrays, Cue, Method, Posterior
from wdw_core.model.prior import FIRST_WEIGHTS, completed, link_features, newton_step, prior_statistics
from wdw_core.model.shard import Shard

_DOUBT = 0.65
"""The prior's share in a link's weight. Without it, two photos of a couple make each other certain."""
_CIRCULAR = 1.0
"""The log-odds that a link must owe to its company for its document to be doubted."""
PINNED_WEIGHT = 8
"""A link that a correction confirms counts as this many photos."""


class Default(Method):
    initial_prior = FIRST_WEIGHTS
    fewest_iterations = 4
    most_iterations = 8
    fits_global_model_after = (2,)
    # The sum of the scores is overconfident: the cues are not independent, and captions err.
    temperature = 1.75

    def __init__(self, cues: Collection[str]) -> None:
        self.cues = (FaceEvidence(),) if "face" in cues else ()
        self.fits_verb_model = "pose" in cues

    def fixed(self, shard: Shard) -> Arrays:
        return {"features": np.ascontiguousarray(link_features(shard))}

    def initial_weights(self, cue: Cue, shard: Shard) -> Floats:
        return _shares(shard, assign(shard, link_features(shard) @ FIRST_WEIGHTS, with_best=False).marginals)

    def e_step(self, shard: Shard, scores: Arrays, prior: Floats) -> Posterior:
        """A soft E-step. The objective is minus the log-likelihood, relative to a crawl of strangers."""
        face = np.nan_to_num(scores.get("face", np.zeros(shard.link_count)))
        rival = scores.get("rival", 0)
        face = np.maximum(face, scores.get("variant", -np.inf)) - rival
        features = scores["features"]
        expected = np.einsum("ij,j->i", features, completed(prior))
        total = expected + face + scores.get("pose", 0)
        before, after = assign(shard, expected, with_best=False), assign(shard, total)
        # Only faces teach the prior: the evidence of poses is too rough a likelihood.
        by_face = assign(shard, expected + face, with_best=False) if np.any(scores.get("pose")) else after
        # A known person's face must stay out of the centres of the names that are captioned beside it.
        doubtful = assign(shard, expected - rival, with_best=False) if np.any(rival) else before
        return Posterior(
            total,
            after,
            weights=_shares(shard, _DOUBT * doubtful.marginals + (1 - _DOUBT) * after.marginals),
            objective=float((before.log_total - after.log_total).sum()),
            statistics=prior_statistics(shard, features, before.marginals, by_face.marginals),
        )

    def with_independent_scores(self, shard: Shard, posterior: Posterior, scores: Arrays) -> Posterior:
        if (independent := scores.get("independent face")) is None:
            return posterior
        usual, apart = (
            np.maximum(np.nan_to_num(face), scores.get("variant", -np.inf))
            for face in (scores["face"], np.where(np.isnan(independent), scores["face"], independent))
        )
        # Where that matters, the best-known faces were learned from the same photos, and say nothing either.
        is_circular = totals_by(shard.links.document, usual - apart > _CIRCULAR) > 0
        change = is_circular * (apart - usual + scores.get("captioned rival", 0))
        return replace(posterior, independent_scores=posterior.scores + change)

    def update_prior(self, prior: Floats, statistics: Arrays) -> Floats:
        return newton_step(prior, statistics)


def _shares(shard: Shard, weights: Floats) -> Floats:
    """Divides the weights (links,) among the copies of each picture, and raises those of corrections."""
    weights = weights / shard.documents.copies[shard.links.document]
    weights[shard.pinned] *= PINNED_WEIGHT
    return weights.astype(np.float32)
