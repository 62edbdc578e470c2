import numpy as np
from PIL import Image, ImageDraw, ImageEnhance

from wdw_core.vision.copies import FINGERPRINT_BYTES, THUMBNAIL, copy_groups, fingerprint
from wdw_core.vision.crops import Pyramid
from wdw_core.vision.decode import decode


def groups_of(files):
    prints = [fingerprint(Pyramid(decode(data)).resized(THUMBNAIL, THUMBNAIL)) for data in files]
    return copy_groups(np.array([list(mark) for mark in prints], np.uint8)).tolist()


def test_copies_are_joined_and_different_shots_are_not(portraits, encode):
    files = []
    for image in portraits.values():
        marked = image.copy()
        ImageDraw.Draw(marked).text((10, image.height - 30), "An agency", font_size=18)
        brighter = ImageEnhance.Brightness(image).enhance(1.15)
        files += [
            encode(image),
            encode(image.reduce(2), quality=40),
            encode(marked),
            encode(brighter, "WEBP"),
        ]
    assert groups_of(files) == [0] * 4 + [4] * 4 + [8] * 4 + [12] * 4


def test_flat_and_dark_pictures_stay_apart(portraits, encode):
    images = [Image.new("RGB", (400, 400), colour) for colour in ("black", "white", "navy")]
    images += [Image.linear_gradient("L"), Image.linear_gradient("L").point(lambda grey: grey // 2)]
    for portrait in portraits.values():
        images.append(Image.new("RGB", (400, 400)))
        images[-1].paste(portrait.resize((30, 30)), (180, 180))
    assert groups_of(map(encode, images)) == list(range(len(images)))


def test_copies_are_found_among_many_in_any_order():
    random = np.random.default_rng(0)
    originals = random.integers(0, 256, (20_000, FINGERPRINT_BYTES), np.uint8)
    prints = np.vstack([originals, originals[:500] ^ np.packbits(random.random((500, 256)) < 0.03, axis=1)])
    groups = copy_groups(prints)
    assert groups.tolist() == [*range(20_000), *range(500)]
    order = random.permutation(len(prints))
    shuffled = copy_groups(prints[order])
    assert (groups[order][shuffled] == groups[order]).all()
    assert len(set(shuffled)) == 20_000


def test_no_photos_and_one_photo():
    assert copy_groups(np.zeros((0, FINGERPRINT_BYTES), np.uint8)).tolist() == []
    assert copy_groups(np.ones((1, FINGERPRINT_BYTES), np.uint8)).tolist() == [0]
