"""What each person is seen doing: the described actions, mixed with the verbs learned from the crawl."""

from collections.abc import Mapping

import numpy as np

from wdw_core.model.arrays import Floats, largest_by, owners_of
from wdw_core.model.descriptions import Descriptions
from wdw_core.model.poses import VerbModel
from wdw_core.model.shard import Shard
from wdw_core.text.actions import ACCOMPANYING, NO_ACTION, OCCASIONS

_CAPTIONED = 0.6
"""About the share of the people who plainly do a thing whose caption says so."""
_EXAMPLES_FOR_HALF = 5
"""With this many examples of a verb, the regression has as much say as the descriptions."""
_LEAST_POSE_CHANCE, _LEAST_LEARNED_CHANCE = 0.42, 0.48
_LEAST_DESCRIBED_CHANCE = 0.28
"""It is lower, as the descriptions divide their probability among many more actions."""
_FOREGROUND = 0.5
"""A vector mostly describes the scene if the face is smaller than this share of the photo's largest."""
_CROWD, _SMALL_IN_THE_FRAME = 5, 1 / 14
_SUREST = 0.95


def seen_actions(
    shard: Shard,
    described: Descriptions | None,
    learned: VerbModel | None,
    classes: Mapping[int, str],
    held_out: bool,
) -> tuple[Floats, Floats]:
    """Returns each person's action or None, and its probability or NaN. `classes` names the verbs' keys.

    With `held_out`, a picture's own caption has no part in its actions.
    """
    chances = _by_descriptions(shard, described) if described else {}
    least = dict.fromkeys(chances, _LEAST_DESCRIBED_CHANCE)
    verbs = _by_verbs(shard, learned, classes, held_out) if learned else {}
    needed = _LEAST_LEARNED_CHANCE if described else _LEAST_POSE_CHANCE
    for action, (chance, examples) in verbs.items():
        share = examples / (examples + _EXAMPLES_FOR_HALF) if action in chances else 1
        chances[action] = share * chance + (1 - share) * chances.get(action, 0)
        least[action] = share * needed + (1 - share) * _LEAST_DESCRIBED_CHANCE
    # Captions say "speaks" of a speaker who points too, so that verb yields to what is only described.
    for other in chances.keys() - verbs.keys() - ACCOMPANYING - {NO_ACTION}:
        for action in ACCOMPANYING & verbs.keys():
            chances[action] = chances[action] * (chances[other] < least[other])
    chances[NO_ACTION], least[NO_ACTION] = np.zeros(len(shard.persons.box)), 1
    table = np.column_stack([column * (column >= least[action]) for action, column in chances.items()])
    best, chance = np.array(list(chances), object)[table.argmax(axis=1)], table.max(axis=1)
    best[chance == 0] = None
    return best, np.where(chance > 0, np.minimum(chance, _SUREST), np.nan)


def _by_descriptions(shard: Shard, described: Descriptions) -> dict[str, Floats]:
    """Each action's probabilities (persons,). Bystanders would otherwise get the action of the scene."""
    persons, counts = shard.persons, shard.documents.person_count
    document = owners_of(counts)
    is_small = persons.size < _SMALL_IN_THE_FRAME * np.sqrt(shard.documents.size.prod(axis=1))[document]
    is_spectator = (counts[document] >= _CROWD) & (is_small | ~persons.is_clear)
    prominence = np.minimum(persons.size / largest_by(document, persons.size) / _FOREGROUND, 1)
    chances = described.chances(described.scores(persons.vectors(np.arange(len(document)))))
    chances *= (prominence * (persons.has_vector & ~is_spectator))[:, None]
    return dict(zip(described.actions.tolist(), chances.T, strict=True))


def _by_verbs(
    shard: Shard, learned: VerbModel, classes: Mapping[int, str], held_out: bool
) -> dict[str, tuple[Floats, float]]:
    """For each verb that is an action, its probabilities (persons,) and its number of examples."""
    judged = np.flatnonzero(shard.persons.shows_action)
    said = np.zeros((len(shard.persons.box), len(learned.verbs)))
    said[judged] = learned.predict(shard, judged, held_out)
    said[said < learned.least_chance] = 0
    listed = learned.described.actions.tolist() if learned.described else []
    return {
        action: (chance / _CAPTIONED, rate * len(learned.exemplars))
        for key, chance, rate in zip(learned.verbs.tolist(), said.T, learned.rate, strict=True)
        if (action := classes.get(key)) and (action in listed or action not in OCCASIONS)
    }
