import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.shards import STAND, WAVE, face_of, skeleton_of
from wdw_core.model.arrays import unit
from wdw_core.model.centres import MOST_CENTRES, kernel_distances, neighbour_slots, sum_into_centres
from wdw_core.model.pose_descriptors import describe_poses, three_descriptors

SEEDS = st.integers(0, 10_000)


@given(SEEDS, st.integers(1, 12))
def test_distance_to_a_centre_is_equation_6(seed, size):
    chance = np.random.default_rng(seed)
    members, point, weights = (
        unit(chance.normal(size=(size, 8))),
        unit(chance.normal(size=8)),
        chance.random(size),
    )
    centres, _ = sum_into_centres(np.ones(size, int), np.zeros(size, int), members, weights)

    kernel = members @ members.T
    expected = (
        1 - 2 * weights @ (members @ point) / weights.sum() + weights @ kernel @ weights / weights.sum() ** 2
    )
    assert kernel_distances(np.array([1]), point[None], centres) == pytest.approx([expected], abs=2e-3)


def test_each_look_of_a_class_gets_its_own_centre():
    looks = np.repeat([1, 2, 3], 7)
    faces = np.array([face_of(look, shot) for shot, look in enumerate(looks)])
    slots = neighbour_slots(np.ones(len(faces), int), faces, neighbours=5)

    assert len(set(slots)) == len(set(zip(slots, looks, strict=True))) == 3


def test_a_large_class_has_a_bounded_number_of_centres():
    faces = unit(np.random.default_rng(0).normal(size=(3000, 16)))
    assert 1 < len(set(neighbour_slots(np.ones(3000, int), faces, neighbours=5))) <= MOST_CENTRES


def test_a_class_with_no_centre_is_infinitely_far():
    centres, _ = sum_into_centres(np.array([1]), np.array([0]), np.ones((1, 4)), np.ones(1))
    assert kernel_distances(np.array([2]), np.ones((1, 4)), centres) == [np.inf]


@given(SEEDS)
def test_pose_similarity_is_the_mean_of_three_in_zero_to_one(seed):
    chance = np.random.default_rng(seed)
    skeletons = np.dstack([chance.normal(0, 4, (2, 25, 2)), chance.random((2, 25))])
    similarities = [a @ b for a, b in three_descriptors(skeletons)]
    a, b = describe_poses(skeletons)

    assert all(0 <= similarity <= 1 for similarity in similarities)
    assert (a @ b, a @ a) == pytest.approx((np.mean(similarities), 1), abs=1e-5)


def test_each_pose_descriptor_tells_waving_from_standing():
    shifted = skeleton_of(WAVE) + np.array([0.15, 0.1, 0])
    for wave, other_wave, stand in three_descriptors(
        np.array([skeleton_of(WAVE), shifted, skeleton_of(STAND)])
    ):
        assert wave @ other_wave > wave @ stand + 0.1
