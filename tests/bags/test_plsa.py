import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.decomposition import NMF

from wdw_core.bags import plsa, topics
from wdw_core.bags.doublets import Doublets
from wdw_core.bags.words import Bag, Counts, counts_of

seeds = st.integers(0, 2**32)


def corpus(seed, photos=40, words=60):
    """Counts drawn from the model, its parameters, and others to start from."""
    random = np.random.default_rng(seed)
    truth = random.dirichlet([0.2] * words, 3), random.dirichlet([0.5] * 3, photos)
    start = random.dirichlet([5] * words, 3), random.dirichlet([5] * 3, photos)
    return Counts(random.multinomial(2000, truth[1] @ truth[0]).astype(np.float32)), truth, start


def dense_likelihood(counts, chances):
    return (counts.toarray() * np.log(chances + 1e-30)).sum() / counts.sum()


@given(seeds)
def test_the_first_step_is_the_textbook_one(seed):
    counts, _, (words, mixtures) = corpus(seed)
    joint = mixtures[:, :, None] * words
    expected = counts.toarray()[:, None] * joint / joint.sum(axis=1, keepdims=True)
    fitted = plsa.fit(counts, words, mixtures, iterations=1)
    assert fitted.topics == pytest.approx(expected.sum(0) / expected.sum((0, 2))[:, None], abs=1e-6)
    assert fitted.mixtures == pytest.approx(expected.sum(2) / expected.sum((1, 2))[:, None], abs=1e-6)


@settings(max_examples=8)
@given(seeds)
def test_the_likelihood_never_falls(seed):
    counts, _, start = corpus(seed)
    steps = [plsa.fit(counts, *start, iterations=count) for count in range(25)]
    likelihoods = [dense_likelihood(counts, step.mixtures @ step.topics) for step in steps]
    assert np.diff(likelihoods).min() > -1e-6
    assert [step.log_likelihoods[-1] for step in steps] == pytest.approx(likelihoods, abs=1e-5)


@pytest.mark.parametrize("seed", range(3))
def test_the_likelihood_reaches_that_of_scikit_learns_nmf(seed):
    counts, _, start = corpus(seed, photos=100, words=1500)  # more than one block
    nmf = NMF(3, init="random", solver="mu", beta_loss="kullback-leibler", max_iter=2000, random_state=0)
    product = nmf.fit_transform(counts.toarray()) @ nmf.components_
    fitted = plsa.fit(counts, *start)
    theirs = dense_likelihood(counts, product / product.sum(axis=1, keepdims=True))
    assert dense_likelihood(counts, fitted.mixtures @ fitted.topics) > theirs - 1e-3


def test_folding_in_recovers_each_photos_mixture_whatever_its_company():
    counts, (words, mixtures), _ = corpus(0)
    together = plsa.fold_in(counts, words)
    assert together == pytest.approx(mixtures, abs=0.05)
    assert plsa.fold_in(counts[7:8], words) == pytest.approx(together[7:8], abs=1e-5)


def test_a_shared_words_topic_depends_on_the_photo():
    words = np.array([[0.6, 0.4, 0.0], [0.0, 0.4, 0.6]])
    assert plsa.topics_of_words(np.arange(3), words, np.array([0.8, 0.2])).tolist() == [0, 0, 1]
    assert plsa.topics_of_words(np.arange(3), words, np.array([0.2, 0.8])).tolist() == [0, 1, 1]


def test_memory_follows_the_non_zero_counts():
    random = np.random.default_rng(0)
    counts = counts_of(list(random.integers(0, 10_000, (3000, 20))), 10_000)
    tracemalloc.start()
    plsa.fit(counts, random.random((3, 10_000)), random.random((3000, 3)), iterations=2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100 * counts.nnz  # The dense counts would take 2,000 bytes for each.


def bags_of_kinds(sizes):
    random = np.random.default_rng(0)
    kinds = np.repeat(np.arange(len(sizes)), sizes)
    words = random.dirichlet([0.3] * 80, len(sizes))
    return [Bag(random.choice(80, 100, p=words[kind]), random.random((100, 2))) for kind in kinds], kinds


def test_topics_are_the_kinds_of_photo_with_the_commonest_first():
    bags, kinds = bags_of_kinds([60, 30, 8])
    model = topics.likeliest([topics.fit_topics(bags, 80, 3, seed) for seed in range(2)])
    assert (model.mixtures(bags).argmax(axis=1) == kinds).all()
    second = topics.with_doublets(bags, model)
    assert second.topics.shape[1] > 80
    assert (second.mixtures(bags).argmax(axis=1) == kinds).all()


def test_the_likeliest_restart_wins():
    restarts = [topics.TopicModel(np.ones((1, 1)), likelihood) for likelihood in (-3.0, -1.0, -2.0)]
    assert topics.likeliest(restarts) is restarts[1]


@pytest.mark.parametrize(("photos", "topic_count"), [(1, 1), (2, 2), (5, 5), (9, 1), (9, 4)])
@pytest.mark.parametrize("identical", [False, True])
def test_few_photos_still_give_probabilities(photos, topic_count, identical):
    bags = bags_of_kinds([1])[0] * photos if identical else bags_of_kinds([photos])[0]
    model = topics.with_doublets(bags, topics.fit_topics(bags, 80, topic_count, 0))
    assert model.mixtures(bags).sum(axis=1) == pytest.approx(1, abs=1e-5)


def test_doublets_are_neighbouring_top_words_in_either_order():
    doublets = Doublets(np.array([True, True, True, False]), np.array([0 * 4 + 1, 0 * 4 + 2]))

    def added(words, distance):
        bag = doublets.added_to(Bag(np.array(words), np.array([[0.2, 0.5], [0.2 + distance, 0.5]])))
        return list(zip(bag.words[2:].tolist(), bag.places[2:, 0].round(3).tolist(), strict=True))

    assert added([0, 2], 0.2) == added([2, 0], 0.2) == [(5, 0.3)]
    assert added([0, 2], 0.6) == added([0, 2], 0.01) == added([0, 3], 0.2) == added([1, 2], 0.2) == []
    assert added([3, 3], 0.2) == []
