import struct
import zlib

import numpy as np
import pytest
from PIL import Image
from PIL.ExifTags import Base

from support.orientations import STORED_AS
from wdw_core.errors import Reason, UnusableError
from wdw_core.vision.decode import FORMATS, decode, decode_at_least


@pytest.fixture
def small(portraits):
    return portraits["obama"].resize((120, 160))


def assert_shows(picture, image):
    assert (picture.width, picture.height) == image.size
    expected = np.asarray(image.convert("RGB").resize(picture.image.size), float)
    assert np.abs(picture.pixels - expected).mean() < 8


def refusal(data):
    with pytest.raises(UnusableError) as caught:
        decode(data)
    return caught.value


@pytest.mark.parametrize("kind", FORMATS)
def test_every_format_gives_the_picture(small, encode, kind):
    assert_shows(decode(encode(small, kind)), small)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "AVIF", "TIFF"])
def test_every_orientation_comes_out_upright(small, encode, kind):
    for orientation, turn in STORED_AS.items():
        exif = Image.Exif()
        exif[Base.Orientation] = orientation
        data = encode(small.transpose(turn), kind, exif=exif)
        assert_shows(decode(data), small)
        assert_shows(decode(data, 80), small)


@pytest.mark.parametrize(("mode", "kind"), [("CMYK", "JPEG"), ("CMYK", "TIFF"), ("L", "JPEG"), ("LA", "PNG")])
def test_other_colour_modes_become_rgb(small, encode, mode, kind):
    assert_shows(decode(encode(small.convert(mode), kind)), small.convert(mode))


@pytest.mark.parametrize(
    ("kind", "factor"), [("PNG", np.uint16(257)), ("TIFF", np.uint16(16)), ("TIFF", np.float32(0.004))]
)
def test_deep_greys_are_scaled_not_clipped(small, encode, kind, factor):
    grey = small.convert("L")
    assert_shows(decode(encode(Image.fromarray(np.asarray(grey) * factor), kind)), grey)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP"])
def test_damaged_metadata_does_not_lose_the_photo(small, encode, kind):
    exif = Image.Exif()
    exif[Base.Orientation], exif[Base.ImageDescription] = 6, "A caption"
    text_as_width = exif.tobytes().replace(
        struct.pack(">H", Base.ImageDescription), struct.pack(">H", Base.ImageWidth)
    )
    assert_shows(decode(encode(small.transpose(STORED_AS[6]), kind, exif=text_as_width)), small)
    assert_shows(decode(encode(small, kind, exif=b"Exif\0\0no header at all")), small)


def test_what_is_transparent_is_not_seen(small, encode):
    small.putalpha(0)
    assert (decode(encode(small, "PNG")).pixels == 255).all()


@pytest.mark.parametrize("kind", ["JPEG", "PNG"])
def test_reduced_decoding_keeps_the_pixels_asked_for(portraits, encode, kind):
    data = encode(portraits["obama"], kind)
    assert 140 <= max(decode_at_least(data, 140).image.size) < 280
    assert max(decode(data, 140).image.size) == 140
    assert decode(data, 5000).image.size == portraits["obama"].size


@pytest.mark.parametrize("kind", FORMATS)
def test_a_file_cut_short_is_unreadable(small, encode, kind):
    data = encode(small, kind)
    error = refusal(data[: len(data) * 2 // 3])
    assert error.reason == Reason.UNREADABLE_PHOTO
    assert "damaged" in error.detail


@pytest.mark.parametrize(("data", "cause"), [(b"", "empty"), (b"<html>Not found</html>", "JPEG")])
def test_other_files_are_unreadable_with_a_cause(data, cause):
    assert refusal(data).reason == Reason.UNREADABLE_PHOTO
    assert cause in refusal(data).detail


@pytest.mark.parametrize("side", [13_000, 100_000])
def test_a_bomb_is_refused_by_its_header(small, encode, side):
    data = encode(small, "PNG")
    header = b"IHDR" + struct.pack(">II", side, side) + data[24:29]
    bomb = data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]
    assert refusal(bomb).reason == Reason.PHOTO_TOO_LARGE
