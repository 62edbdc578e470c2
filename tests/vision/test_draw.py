from itertools import combinations

import numpy as np
from PIL import Image

from wdw_core.vision.draw import contact_sheet, draw_persons, free_place
from wdw_core.vision.persons import JOINTS

BOX = (800, 400, 1000, 600)


def drawn(encode, skeleton=None, label=""):
    black = encode(Image.new("RGB", (2000, 1600)))
    return np.asarray(draw_persons(black, [(BOX, skeleton, label)], 500)).max(axis=2) > 100


def test_a_box_is_drawn_where_the_face_is_at_the_size_asked_for(encode):
    ink = drawn(encode)
    assert ink.shape == (400, 500)
    np.testing.assert_allclose(Image.fromarray(ink).getbbox(), np.divide(BOX, 4), atol=1)


def test_only_bones_that_are_seen_are_drawn(encode):
    skeleton = np.zeros((len(JOINTS), 3), np.float32)
    skeleton[JOINTS.index("left_shoulder")] = (1200, 800, 1)
    skeleton[JOINTS.index("right_shoulder")] = (600, 800, 1)
    skeleton[JOINTS.index("left_elbow")] = (1200, 1200, 0.1)
    ink = drawn(encode, skeleton)
    assert ink[200, 225]
    assert not ink[250, 300]


def test_accented_letters_have_glyphs_of_their_own(encode):
    assert len({drawn(encode, label=letter).tobytes() for letter in "eęěễ"}) == 4


def test_labels_of_a_tight_row_cover_neither_faces_nor_each_other():
    taken = boxes = np.array([[x, 5, x + 50, 65] for x in range(0, 480, 60)], float)
    for box in boxes:
        taken = np.vstack([taken, free_place(box, (200, 24), (500, 400), taken)])
    assert (taken >= 0).all() and (taken[:, 2:] <= (500, 400)).all()
    for a, b in combinations(taken, 2):
        assert (np.minimum(a[2:], b[2:]) <= np.maximum(a[:2], b[:2])).any()


def test_a_sheet_shows_every_picture():
    colours = [(255, 40 * index, 0) for index in range(5)]
    sizes = [(300, 200), (200, 300), (1000, 100), (50, 50), (400, 300)]
    sheet = contact_sheet([Image.new("RGB", *both) for both in zip(sizes, colours, strict=True)], 2)
    assert set(colours) <= {colour for count, colour in sheet.getcolors(10**6) if count > 10_000}
