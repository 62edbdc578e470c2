import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from wdw_core.vision.crops import Pyramid, fitted_frame, square_frame, to_crop, to_photo
from wdw_core.vision.decode import Picture
from wdw_core.vision.detection import Face, merge
from wdw_core.vision.persons import JOINTS
from wdw_core.vision.pose import SIZE, belongs_to, pooled

places = st.tuples(st.floats(100, 150), st.floats(100, 150))
angles = st.floats(-3, 3)
CORNERS = np.array([[0.0, 0], [16, 0], [3, 16]])


@given(places, st.floats(5, 500), angles)
def test_a_frame_is_recovered_from_where_it_puts_points(centre, side, angle):
    frame = square_frame(centre, side, 16, angle)
    np.testing.assert_allclose(to_photo(frame, np.array([8, 8])), centre)
    np.testing.assert_allclose(fitted_frame(CORNERS, to_photo(frame, CORNERS)), frame, atol=1e-8)
    np.testing.assert_allclose(to_crop(frame, to_photo(frame, CORNERS)), CORNERS, atol=1e-8)


@given(places, st.floats(8, 120), angles, st.sampled_from([1, 3]))
def test_a_crop_shows_the_place_that_its_frame_names(centre, side, angle, reduction):
    rows, columns = np.mgrid[:256, :256].astype(np.uint8)
    ramps = Image.fromarray(np.dstack([columns, rows, rows]))  # each pixel's colour is its place
    frame = square_frame(centre, side, 16, angle)
    crop = Pyramid(Picture(ramps, 256 * reduction, 256 * reduction)).crop(frame * reduction, 16)
    expected = to_photo(frame, np.dstack(np.meshgrid(np.arange(16), np.arange(16))) + 0.5) - 0.5
    assert np.abs(crop[..., :2] - expected).max() < 1.6


def test_candidates_merge_into_one_face_a_heap():
    boxes = np.array([[0, 0, 10, 10], [1, 1, 11, 11], [2, 2, 5, 5], [9, 0, 19, 10]], float)
    faces = merge(np.array([0.9, 0.9, 0.5, 0.6]), boxes.reshape(-1, 2, 2))
    np.testing.assert_allclose([face.box for face in faces], [[0.5, 0.5, 10.5, 10.5], [9, 0, 19, 10]])


def test_a_skeleton_that_misses_its_face_is_not_its_own():
    face = Face(np.array([0.0, 0, 80, 100]), 1, np.array([[20.0, 40], [60, 40], [40, 60]]))
    own = np.tile([40.0, 140], (len(JOINTS), 1))
    own[0] = (45, 62)
    assert belongs_to(face, own)
    assert not belongs_to(face, own + np.array([80, 0]))


@given(st.lists(st.tuples(st.floats(-50, 300), st.floats(-50, 300)), min_size=4, max_size=4))
def test_pooling_treats_left_and_right_alike(hands):
    features = np.random.default_rng(0).normal(size=(144, 8, 8))
    mirrored = [(SIZE - x, y) for x, y in hands]
    np.testing.assert_allclose(
        pooled(features, np.array(hands)), pooled(features[..., ::-1], np.array(mirrored)), atol=1e-6
    )
