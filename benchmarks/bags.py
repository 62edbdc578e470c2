"""Measures topics and classes for docs/results.md: python benchmarks/bags.py FOLDER [accuracy] [speed]

FOLDER has a subfolder of photos for each class. Times are CPU time on one thread.
"""

import sys
import time
import tracemalloc
import warnings
from pathlib import Path

import cv2
import numpy as np
from PIL import ImageOps
from scipy.optimize import linear_sum_assignment
from sklearn.decomposition import NMF
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

from wdw_core.bags import kmeans, naive_bayes, plsa, sift, topics, words
from wdw_core.keys import key_of_bytes, number_of
from wdw_core.vision.decode import decode_at_least

SEEDS = range(3)


def load(folder):
    """Images, their seeds and their labels, in the order of their ids as in a workspace."""
    found = {key_of_bytes(path.read_bytes()): path for path in Path(folder).glob("*/*")}
    ids = sorted(found)
    images = [decode_at_least(found[key].read_bytes(), sift.DECODED_SIDE).image for key in ids]
    labels = np.unique([found[key].parent.name for key in ids], return_inverse=True)[1]
    return images, [number_of(key) for key in ids], labels


def vocabulary_of(patches, keys, rows, seed):
    sample = [words.sampled(patches[row].descriptors, keys[row]) for row in rows[: words.SAMPLED_PHOTOS]]
    return words.learn_vocabulary(np.vstack(sample).astype(np.float16), seed)


def bags_of(patches, vocabulary):
    return [words.Bag(kmeans.nearest(each.descriptors, vocabulary), each.places) for each in patches]


def matched(mixtures, labels):
    """Accuracy under the best matching of topics to classes."""
    table = np.zeros((mixtures.shape[1], labels.max() + 1))
    np.add.at(table, (mixtures.argmax(axis=1), labels), 1)
    return table[linear_sum_assignment(table, maximize=True)].sum() / len(labels)


def random_start(counts, topic_count, seed):
    random = np.random.default_rng(seed)
    shapes = (topic_count, counts.shape[1]), (counts.shape[0], topic_count)
    return [random.uniform(0.5, 1.5, shape).astype(np.float32) for shape in shapes]


def report(title, patches, keys, labels, rows, seed):
    """Learns from `rows`. The other photos are new to the vocabulary and to both models."""
    vocabulary, classes = vocabulary_of(patches, keys, rows, seed), labels.max() + 1
    everything = bags_of(patches, vocabulary)
    all_counts = words.counts_of([bag.words for bag in everything], len(vocabulary))
    bags, counts, truth = [everything[row] for row in rows], all_counts[rows], labels[rows]
    folds = naive_bayes.folds_of(truth)
    models = naive_bayes.fit_without_each_fold(counts, truth, folds, classes)
    restarts = range(seed * topics.RESTARTS, (seed + 1) * topics.RESTARTS)
    model = topics.likeliest([topics.fit_topics(bags, len(vocabulary), classes, each) for each in restarts])
    by_chance = [plsa.fit(counts, *random_start(counts, classes, each)) for each in restarts]
    figures = {
        "naive Bayes": naive_bayes.held_out_confusion(models, counts, truth, folds).trace() / len(rows),
        "pLSA": matched(model.mixtures(bags), truth),
        "doublets": matched(topics.with_doublets(bags, model).mixtures(bags), truth),
        "random starts": matched(max(by_chance, key=lambda fit: fit.log_likelihoods[-1]).mixtures, truth),
    }
    if len(new := np.setdiff1d(np.arange(len(labels)), rows)):
        predicted = naive_bayes.NaiveBayes.fit(counts, truth, classes).predict(all_counts[new])
        figures["new: naive Bayes"] = np.mean(predicted == labels[new])
        figures["new: folded in"] = matched(model.mixtures([everything[row] for row in new]), labels[new])
    print(f"{title:<14} seed {seed}:", ", ".join(f"{n} {v:.3f}" for n, v in figures.items()), flush=True)


def accuracy(images, keys, labels):
    patches, rows = [sift.describe(image) for image in images], np.arange(len(labels))
    for seed in SEEDS:
        random = np.random.default_rng(seed)
        report("all", patches, keys, labels, rows, seed)
        report("half", patches, keys, labels, np.sort(random.permutation(rows)[::2]), seed)
        even = [random.permutation(rows[labels == label])[:40] for label in np.unique(labels)]
        report("40 a class", patches, keys, labels, np.sort(np.concatenate(even)), seed)
    # Size and shape must not be what tells the classes apart.
    squares = [
        image.resize((side, side))
        for image, side in zip(images, random.integers(160, 400, len(rows)), strict=True)
    ]
    report("stretched", [sift.describe(image) for image in squares], keys, labels, rows, 0)
    mirrored = [ImageOps.mirror(image) if random.random() < 0.5 else image for image in images]
    report("half mirrored", [sift.describe(image) for image in mirrored], keys, labels, rows, 0)


def timed(function, *arguments, **options):
    start = time.process_time()
    result = function(*arguments, **options)
    return result, time.process_time() - start


def nmf(counts, matrix, start):
    """The likelihood at which scikit-learn stops by default, and its seconds."""
    model = NMF(len(start[0]), init="custom", solver="mu", beta_loss="kullback-leibler")
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        weights, seconds = timed(model.fit_transform, matrix, H=start[0].copy(), W=start[1].copy())
    sizes = model.components_.sum(axis=1)
    mixtures = weights * sizes / (weights @ sizes)[:, None]
    return plsa.log_likelihood(counts, model.components_ / sizes[:, None] + 1e-10, mixtures), seconds


def speed(images, keys, labels):
    patches, describing = timed(lambda: [sift.describe(image) for image in images])
    vocabulary, learning = timed(vocabulary_of, patches, keys, range(len(images)), 0)
    bags, naming = timed(bags_of, patches, vocabulary)
    counts = words.counts_of([bag.words for bag in bags], len(vocabulary))
    print(f"SIFT {describing / len(images):.4f} s and words {naming / len(images):.4f} s a photo")
    print(f"vocabulary {learning:.1f} s; counts {counts.shape}, {counts.nnz:,} non-zero")
    for seed in range(5):
        start = random_start(counts, labels.max() + 1, seed)
        target, on_sparse = nmf(counts, counts, start)
        _, on_dense = nmf(counts, counts.toarray(), start)
        history = plsa.fit(counts, *start).log_likelihoods
        needed = min(np.searchsorted(history, target), len(history) - 1)
        _, seconds = timed(plsa.fit, counts, *start, iterations=needed)
        print(
            f"seed {seed}: NMF {target:.4f} in {on_sparse:.2f} s sparse, {on_dense:.2f} s dense; "
            f"pLSA {history[needed]:.4f} in {seconds:.2f} s (ends at {history[-1]:.4f}): "
            f"{on_sparse / seconds:.1f} and {on_dense / seconds:.1f} times as fast"
        )
    for copies, widening in ((1, 1), (8, 1), (1, 8)):
        grown = words.counts_of([bag.words * widening for bag in bags] * copies, len(vocabulary) * widening)
        start = random_start(grown, labels.max() + 1, 0)
        tracemalloc.start()
        plsa.fit(grown, *start, iterations=3)
        print(f"{grown.shape}: peak {tracemalloc.get_traced_memory()[1] / grown.nnz:.0f} bytes a non-zero")
        tracemalloc.stop()


if __name__ == "__main__":
    cv2.setNumThreads(1)
    photos = load(sys.argv[1])
    with threadpool_limits(1):
        for part in sys.argv[2:] or ("accuracy", "speed"):
            {"accuracy": accuracy, "speed": speed}[part](*photos)
