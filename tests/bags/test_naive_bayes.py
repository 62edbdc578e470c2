import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import confusion_matrix
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.naive_bayes import MultinomialNB

from wdw_core.bags import naive_bayes
from wdw_core.bags.naive_bayes import NaiveBayes
from wdw_core.bags.words import Counts

seeds = st.integers(0, 2**32)


def examples(seed, length=1.0):
    random = np.random.default_rng(seed)
    labels = random.permutation(np.repeat([0, 1, 2], [7, 13, 30]))
    return Counts(random.poisson(length * random.gamma(2, 0.2, (3, 25))[labels]).astype(np.float32)), labels


@given(seeds, st.sampled_from([1, 10_000]))
def test_posteriors_agree_with_scikit_learn_however_long_the_bags(seed, length):
    counts, labels = examples(seed, length)
    exact = counts.astype(float)
    expected = MultinomialNB(alpha=1).fit(exact, labels).predict_log_proba(exact)
    assert NaiveBayes.fit(counts, labels, 3).log_posteriors(counts) == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize("seed", range(3))
def test_cross_validation_agrees_with_scikit_learn(seed):
    counts, labels = examples(seed)
    folds = naive_bayes.folds_of(labels)
    predicted = cross_val_predict(MultinomialNB(), counts, labels, cv=PredefinedSplit(folds))
    models = naive_bayes.fit_without_each_fold(counts, labels, folds, 3)
    confusion = naive_bayes.held_out_confusion(models, counts, labels, folds)
    assert (confusion == confusion_matrix(labels, predicted)).all()


@given(seeds, st.integers(0, 50))
def test_models_of_shards_add_up_to_the_whole(seed, cut):
    counts, labels = examples(seed)
    added = NaiveBayes.fit(counts[:cut], labels[:cut], 3) + NaiveBayes.fit(counts[cut:], labels[cut:], 3)
    assert (added.log_posteriors(counts) == NaiveBayes.fit(counts, labels, 3).log_posteriors(counts)).all()


@given(st.lists(st.integers(0, 3), min_size=1))
def test_folds_share_each_class_evenly(labels):
    table = np.zeros((4, naive_bayes.FOLDS), int)
    np.add.at(table, (labels, naive_bayes.folds_of(np.array(labels))), 1)
    assert np.ptp(table, axis=1).max() <= 1


def test_a_class_without_photos_is_never_chosen():
    counts, labels = examples(0)
    assert 3 not in NaiveBayes.fit(counts, labels, 4).predict(Counts(np.eye(25, dtype=np.float32) * 50))
