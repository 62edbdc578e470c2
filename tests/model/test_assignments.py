from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from support.shards import Photo, shard_of
from wdw_core.model import assignments
from wdw_core.model.assignments import assign, log_count

SCORES = arrays(
    float,
    array_shapes(min_dims=2, max_dims=2, min_side=0, max_side=4),
    elements=st.floats(-12, 12) | st.just(-np.inf),
)


def shard_for(*matrices, **rules):
    return shard_of([Photo([1] * len(scores), [1] * scores.shape[1]) for scores in matrices], **rules)


def every_assignment(persons, pairs):
    for labels in product(range(-1, pairs), repeat=persons):
        links = [(person, pair) for person, pair in enumerate(labels) if pair >= 0]
        if len({pair for _, pair in links}) == len(links):
            yield links


@given(st.lists(SCORES, min_size=1, max_size=5))
def test_assignments_and_weights_agree_with_enumeration(matrices):
    shard = shard_for(*matrices)
    scores = np.concatenate([matrix.ravel() for matrix in matrices])
    found = assign(shard, scores)

    for document, matrix in enumerate(matrices):
        options = list(every_assignment(*matrix.shape))
        odds = np.exp([sum(matrix[link] for link in links) for links in options])
        marginals = np.zeros(matrix.shape)
        for links, probability in zip(options, odds / odds.sum(), strict=True):
            for link in links:
                marginals[link] += probability
        own = shard.links.document == document
        assert scores[found.best[own[found.best]]].sum() == pytest.approx(np.log(odds.max()), abs=1e-9)
        assert found.best_probability[document] == pytest.approx(odds.max() / odds.sum())
        assert found.marginals[own] == pytest.approx(marginals.ravel(), abs=1e-9)
        assert log_count(*matrix.shape) == pytest.approx(np.log(len(options)))
    assert (
        len(set(shard.links.person[found.best])) == len(set(shard.links.pair[found.best])) == len(found.best)
    )


@pytest.mark.parametrize("seed", range(3))
def test_belief_propagation_is_close_to_the_exact_sums(seed, monkeypatch):
    scores = np.random.default_rng(seed).normal(-1.5, 2, (12, 9))
    exact = assign(shard_for(scores), scores.ravel())
    monkeypatch.setattr(assignments, "MOST_EXACT", 2)
    rough = assign(shard_for(scores), scores.ravel())

    assert 0 < np.abs(rough.marginals - exact.marginals).max() < 0.15
    assert rough.log_total == pytest.approx(exact.log_total, rel=0.08)


def test_fifty_people_and_twenty_names_are_solved():
    scores = np.random.default_rng(0).normal(-5, 1, (50, 20))
    planted = (np.arange(20) * 2, np.arange(20))
    scores[planted] = 500
    found = assign(shard_for(scores), scores.ravel())

    assert found.best.tolist() == np.ravel_multi_index(planted, scores.shape).tolist()
    assert found.marginals[found.best] == pytest.approx(1)
    assert found.best_probability == pytest.approx(1)


@pytest.mark.parametrize("size", [3, 12])
def test_pinned_and_forbidden_links_overrule_any_score(size):
    scores = 100 * np.eye(size) - 1
    found = assign(shard_for(scores, pinned=[1], forbidden=[2 * size + 2]), scores.ravel())

    assert found.marginals[[0, 1, size + 1, 2 * size + 2]] == pytest.approx([0, 1, 0, 0])
    assert found.best[found.best < 3 * size].tolist() == [1]
