"""A caption's subject may wear a helmet or turn away. The faces that are left must not take the name."""

from dataclasses import replace

import numpy as np
import pytest

from support.shards import Photo, shard_of
from wdw_core.model.default import Default
from wdw_core.model.prior import FIRST_WEIGHTS
from wdw_core.model.shard import CENTRE


def is_named(prior=FIRST_WEIGHTS, share=0.15, sharpness=-1.0, score=0.92, has_body=True, position=0):
    """Whether a photo's only face gets its caption's only name. `share` is its size beside the photo's."""
    shard = shard_of([Photo([1], [1], verbs=[1], positions=[position])])
    half = share * np.sqrt(shard.documents.size.prod()) / 2
    persons = replace(
        shard.persons,
        box=np.array([[500 - half, 100 - half, 500 + half, 100 + half]]),
        sharpness=np.array([sharpness]),
        score=np.array([score]),
        skeleton=shard.persons.skeleton * has_body,
        clear_score=0.88,
    )
    method, shard = Default(["face"]), replace(shard, persons=persons)
    return len(method.e_step(shard, method.fixed(shard), prior).assignments.best) == 1


SPECTATOR, BALL = {"share": 0.04, "sharpness": -2.5}, {"share": 0.05, "score": 0.6, "has_body": False}


@pytest.mark.parametrize("face", [SPECTATOR, BALL], ids=["spectator", "ball"])
def test_the_only_face_is_not_always_the_subject(face):
    assert not is_named(**face)


@pytest.mark.parametrize(
    "face",
    [{"share": 0.04}, {"share": 0.3, "sharpness": -2.8}, {"share": 0.05, "score": 0.6}, {"has_body": False}],
    ids=["far but sharp", "a soft portrait", "half hidden, on a body", "a close-up"],
)
def test_one_weakness_alone_does_not_cost_the_name(face):
    assert is_named(**face)


def test_a_small_blurred_face_is_named_if_the_caption_gives_its_place():
    assert is_named(share=0.03, sharpness=-2.8, position=CENTRE)


def test_a_model_that_was_stored_with_fewer_features_still_applies():
    assert is_named(FIRST_WEIGHTS[:21])
    assert not is_named(FIRST_WEIGHTS[:21], **SPECTATOR)
