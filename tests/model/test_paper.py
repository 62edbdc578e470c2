import numpy as np
import pytest

from support.shards import (
    STAND,
    WAVE,
    Photo,
    accuracy,
    crawl,
    key_for,
    learn,
    names_given,
    shard_of,
    spread,
    steps,
)
from wdw_core.model.em import Learning
from wdw_core.model.paper import Paper

BOTH = Paper(("face", "pose"))


def test_em_finds_who_is_who_and_lowers_the_objective():
    photos = crawl(300)
    learning = learn(BOTH, shard_of(photos))

    assert learning.has_converged
    assert accuracy(photos, learning) > 0.97
    assert learning.history[-1].objective < learning.history[0].objective


def test_sharding_does_not_change_the_answer():
    photos = crawl(200)
    whole = learn(BOTH, shard_of(photos))
    parts = learn(BOTH, shard_of(photos[:70]), shard_of([]), shard_of(photos[70:], first_number=70))

    assert names_given(parts) == names_given(whole)
    assert parts.history[-1].objective == pytest.approx(whole.history[-1].objective)


def test_a_name_starts_from_its_unambiguous_photos_alone():
    photos = [Photo([1], [1]), Photo([1, 2], [1, 2]), Photo([1, 3], [1, 2])]
    learning = Learning(steps(), Paper(["face"]), spread([shard_of(photos)]))
    [[fit]] = learning.clusterings.values()

    assert dict(zip(fit.centres.key, fit.centres.weight, strict=True)) == {key_for(1): 1, key_for(2): 2}


def test_a_stranger_stays_null_beside_a_known_name():
    photos = [Photo([1], [1])] * 4 + [Photo([7, 8], [1])]
    assert names_given(learn(BOTH, shard_of(photos)))[-1] == [None, None]


def test_crowded_photos_weigh_less():
    shard = shard_of([Photo([1], [1]), Photo([1], [1]), Photo([1, 7, 8, 9], [1])])
    [posterior] = learn(BOTH, shard).posteriors

    assert 0 < posterior.weights[2] < posterior.weights[0] < 1


def test_pose_names_the_waver_where_faces_cannot():
    singles = [Photo([n], [n], [verb], [verb]) for n, verb in enumerate([WAVE, STAND] * 10, 10)]
    # Both names go with both faces equally often.
    mixed = [Photo([person], [name]) for person in (1, 2) for name in (1, 2) for _ in range(6)]
    pairs = [Photo([1, 2], [1, 2], actions, [WAVE, STAND]) for actions in ([WAVE, STAND], [STAND, WAVE])]

    assert names_given(learn(BOTH, shard_of(singles + mixed + pairs)))[-2:] == [[1, 2], [2, 1]]


def test_a_crowd_does_not_blow_up():
    crowd = Photo(list(range(1, 51)), list(range(1, 21)), verbs=[WAVE] * 20)
    learning = learn(BOTH, shard_of([Photo([n], [n]) for n in range(1, 21)] * 2 + [crowd]))

    assert names_given(learning)[-1] == [*range(1, 21), *[None] * 30]
    assert np.isfinite(learning.history[-1].objective)
