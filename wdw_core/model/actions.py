"""What each person is seen doing: the described actions, mixed with the verbs learned from the crawl."""

from collections.abc import Mapping

import numpy as np

from wdw_core.model.arrays import Floats, largest_by, owners_of
from wdw_core.model.descriptions import Descriptions
from wdw_core.model.poses import VerbModel
from wdw_core.model.shard import Shard
from wdw_core.text.actions import NO_ACTION, OCCASIONS

_CAPTIONED = 0.6
"""About the share of the people who plainly do a thing whose caption says so."""
_LEARNED_SHARE = 0.85
_LEAST_CHANCE = 0.44
_LEAST_DESCRIBED_CHANCE = 0.28
"""The descriptions divide their probability among many more actions."""
_FOREGROUND = 0.5
"""A vector mostly describes the scene if the face is smaller than this share of the photo's largest."""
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
    persons, everyone = shard.persons, np.arange(len(shard.persons.box))
    chances: dict[str, Floats] = {}
    if described:
        by_words = described.chances(described.scores(persons.vectors(everyone)))
        sizes = persons.size / largest_by(owners_of(shard.documents.person_count), persons.size)
        by_words *= (persons.has_vector * np.minimum(sizes / _FOREGROUND, 1))[:, None]
        chances = dict(zip(described.actions.tolist(), by_words.T, strict=True))
    least = dict.fromkeys(chances, _LEAST_DESCRIBED_CHANCE)
    if learned:
        judged, by_verbs = np.flatnonzero(persons.shows_action), np.zeros((len(everyone), len(learned.verbs)))
        by_verbs[judged] = learned.predict(shard, judged, held_out)
        for key, column, lowest in zip(learned.verbs.tolist(), by_verbs.T, learned.least_chance, strict=True):
            if (action := classes.get(key)) and (action in chances or action not in OCCASIONS):
                chance = column * (column >= lowest) / _CAPTIONED
                chances[action] = _LEARNED_SHARE * chance + (1 - _LEARNED_SHARE) * chances.get(action, chance)
                least[action] = _LEAST_CHANCE
    chances[NO_ACTION], least[NO_ACTION] = np.zeros(len(everyone)), 1
    table = np.column_stack([column * (column >= least[action]) for action, column in chances.items()])
    best, chance = np.array(list(chances), object)[table.argmax(axis=1)], table.max(axis=1)
    best[chance == 0] = None
    return best, np.where(chance > 0, np.minimum(chance, _SUREST), np.nan)
