from dataclasses import replace

import numpy as np
import pytest

from support.shards import (
    ATTEND,
    STAND,
    WAVE,
    Photo,
    accuracy,
    crawl,
    learn,
    names_given,
    shard_of,
    skeleton_of,
)
from wdw_core.model.baselines import Mixture, Random
from wdw_core.model.default import Default
from wdw_core.model.pose_features import pose_features
from wdw_core.model.prior import FEATURES, FIRST_WEIGHTS
from wdw_core.model.shard import CENTRE
from wdw_core.vision.persons import JOINTS

BOTH = Default(("face", "pose"))
CLAP = 4


def confidences(photos):
    shard = shard_of(photos)
    return BOTH.calibrated(shard, learn(BOTH, shard).posteriors[0]).marginals


def wavers(count=120):
    """Everyone is seen once. Those who attend may be doing anything."""
    scenes = [(WAVE, WAVE), (CLAP, CLAP), (STAND, 0), (STAND, 0), (STAND, ATTEND), (STAND, ATTEND)]
    scenes += [(WAVE, ATTEND), (CLAP, ATTEND)]
    return [Photo([100 + n], [100 + n], *([part] for part in scenes[n % 8])) for n in range(count)]


def test_the_methods_rank_as_they_should():
    photos = crawl(300)
    default, mixture, chance = (
        accuracy(photos, learn(method, shard_of(photos))) for method in (BOTH, Mixture(), Random())
    )
    assert default > 0.98
    assert mixture > 0.9 > 0.6 > chance > 0.2


def test_sharding_does_not_change_the_answer():
    photos = crawl(200)
    parts = learn(BOTH, shard_of(photos[:70]), shard_of([]), shard_of(photos[70:], first_number=70))
    assert names_given(parts) == names_given(learn(BOTH, shard_of(photos)))


def test_a_person_seen_once_is_named():
    assert names_given(learn(BOTH, shard_of([Photo([1], [1, 2])]))) == [[1]]


@pytest.mark.parametrize(
    ("positions", "names"),
    [([-1, 0, 0], 2), ([1, 0, 0], 0), ([CENTRE, 0, 0], 1), ([2, 1, 3], 1), ([-3, 0, 0], 0)],
)
def test_the_captions_cues_place_a_name(positions, names):
    [given] = names_given(learn(BOTH, shard_of([Photo([1, 2, 3], [7, 8, 9], positions=positions)])))
    assert given.index(7) == names


def test_one_who_is_said_not_to_be_pictured_gets_no_face():
    assert names_given(learn(BOTH, shard_of([Photo([1], [2, 1], not_pictured=[2])]))) == [[1]]


def test_the_prior_learns_a_crawls_habits_for_the_names_seen_once():
    chance = np.random.default_rng(0)
    # In this crawl it is always the second name that is pictured.
    regulars = [
        Photo([n], [1000 + number, n]) for number, n in enumerate(chance.integers(1, 40, 400).tolist())
    ]
    learning = learn(BOTH, shard_of([*regulars, Photo([77], [78, 77])]))

    first_name = list(FEATURES).index("first_name")
    assert learning.prior[first_name] < 0 < FIRST_WEIGHTS[first_name]
    assert names_given(learning)[-1] == [77]


@pytest.mark.parametrize("copy_group_known", [True, False])
def test_copies_do_not_confirm_each_other(copy_group_known):
    photo = Photo([1, 2], [1, 2], copy_of=0)
    alone, copies = shard_of([photo]), shard_of([photo] * (5 if copy_group_known else 2))
    if not copy_group_known:
        copies = replace(
            copies, documents=replace(copies.documents, copy_group=np.arange(2), copies=np.ones(2))
        )
    once, often = (
        BOTH.calibrated(shard, learn(BOTH, shard).posteriors[0]).marginals[:4] for shard in (alone, copies)
    )
    assert often == pytest.approx(once, abs=0.01)


def test_a_second_photo_raises_confidence():
    assert confidences([Photo([1], [1, 2]), Photo([1], [1])])[0] > confidences([Photo([1], [1, 2])])[0] + 0.1


def test_a_known_face_does_not_get_anothers_name():
    known = [Photo([1], [1])] * 30
    assert names_given(learn(BOTH, shard_of([*known, Photo([1], [2]), Photo([3], [3])])))[-2:] == [
        [None],
        [3],
    ]


def test_pose_tells_two_newcomers_apart():
    newcomers = [
        Photo([1, 2], [1, 2], [STAND, WAVE], [WAVE, 0]),
        Photo([3, 4], [3, 4], [WAVE, STAND], [WAVE, 0]),
    ]
    assert names_given(learn(BOTH, shard_of(wavers() + newcomers)))[-2:] == [[2, 1], [3, 4]]


def test_missing_data_and_verbs_that_show_in_no_pose_carry_no_weight():
    shard = shard_of(
        [*wavers(), Photo([1], [1, 2, 3], [WAVE], [WAVE, ATTEND, 0]), Photo([4], [4], [STAND], [WAVE])]
    )
    shard.persons.skeleton[-1] = 0
    verbs = learn(BOTH, shard).global_model.load().verbs

    assert verbs.verbs.tolist() == [WAVE, CLAP]
    waving, *others = verbs.evidence(shard)[-4:]
    assert waving > 1
    assert others == [0, 0, 0]


def test_an_action_looks_the_same_with_either_hand_and_unseen_limbs_count_nowhere():
    shard = shard_of([Photo([n], [n]) for n in range(4)])
    shard.persons.pose[:] = 0
    shard.persons.skeleton[:] = [
        skeleton_of(action, side) for action in (WAVE, STAND) for side in (False, True)
    ]
    shard.persons.skeleton[2:, JOINTS.index("left_wrist")] = [(2, -1, 0), (0, 3, 0)]
    left, right, unseen_up, unseen_down = pose_features(shard, np.arange(4))

    assert left == pytest.approx(right, abs=1e-3)
    assert unseen_up == pytest.approx(unseen_down)
    assert np.abs(left - unseen_up).max() > 0.5
