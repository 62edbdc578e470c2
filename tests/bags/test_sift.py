import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from wdw_core.bags import kmeans, sift, words


def stripes(degrees, size=(240, 240)):
    y, x = np.mgrid[: size[1], : size[0]] / size[0]
    across = x * np.cos(np.radians(degrees)) + y * np.sin(np.radians(degrees))
    return Image.fromarray((128 + 80 * np.sin(across * 60)).astype(np.uint8))


def noise(width, height):
    return Image.fromarray(np.random.default_rng(0).integers(0, 256, (12, 12), np.uint8)).resize(
        (width, height)
    )


@pytest.mark.parametrize("grey", [0, 77, 255])
def test_a_blank_photo_has_no_patches(grey):
    assert sift.describe(Image.new("L", (300, 200), grey)).descriptors.shape == (0, sift.WIDTH)


@pytest.mark.parametrize(("degrees", "directions"), [(0, {0, 4}), (45, {1, 5}), (90, {2, 6})])
def test_gradients_vote_for_their_direction(degrees, directions):
    votes = sift.describe(stripes(degrees)).descriptors[:, :128].reshape(-1, 8).sum(axis=0)
    assert set(np.argsort(votes)[-2:]) == directions


def test_patches_lie_where_the_edges_are():
    image = Image.new("L", (400, 300), 128)
    image.paste(255, (230, 110, 250, 130))
    assert sift.describe(image).places.mean(axis=0) == pytest.approx((0.6, 0.4), abs=0.02)


def test_descriptors_ignore_size_brightness_and_contrast():
    image = noise(600, 400)
    changed = image.resize((300, 200), Image.Resampling.LANCZOS).point(lambda grey: 60 + grey * 0.7)
    before, after = sift.describe(image).descriptors, sift.describe(changed).descriptors
    assert np.linalg.norm(before - after, axis=1).mean() < 0.05


@settings(max_examples=20)
@given(st.integers(2, 3000), st.integers(2, 3000))
def test_any_shape_gives_a_bounded_number_of_patches_inside_the_photo(width, height):
    patches = sift.describe(noise(width, height))
    assert len(patches.places) == len(patches.descriptors) < 1600
    assert np.isfinite(patches.descriptors).all()
    assert ((patches.places > 0) & (patches.places < 1)).all()


def test_a_word_is_the_nearest_centre():
    random = np.random.default_rng(0)
    points, centres = random.normal(size=(200, 5)), random.normal(size=(30, 5))
    distances = np.linalg.norm(points[:, None] - centres, axis=2)
    assert (kmeans.nearest(points, centres) == distances.argmin(axis=1)).all()


def test_k_means_finds_separate_groups():
    random = np.random.default_rng(0)
    points = np.repeat(np.eye(4), 50, axis=0) + random.normal(0, 0.01, (200, 4))
    centres = kmeans.refined(points, kmeans.spread_out(points, 4, random), 5)
    assert centres[centres.argmax(axis=0)] == pytest.approx(points.reshape(4, 50, 4).mean(axis=1), abs=1e-5)


def test_counts_hold_each_word_once():
    counts = words.counts_of([np.array([2, 0, 2]), np.array([], int), np.array([1])], 4)
    assert counts.toarray().tolist() == [[1, 0, 2, 0], [0, 0, 0, 0], [0, 1, 0, 0]]
    assert counts.nnz == 3
