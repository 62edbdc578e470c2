import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image, PngImagePlugin
from PIL.ExifTags import Base

from support.heic import HEIC, RED_CORNER
from support.orientations import STORED_AS
from wdw_core.errors import Reason, UnusableError
from wdw_core.vision.decode import decode, decode_at_least
from wdw_core.vision.turns import TURNS, TurnedPhoto, combined, turn_between

FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "TIFF", "GIF", "BMP")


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


def test_a_heic_is_turned_once():
    picture = decode(HEIC)
    assert (picture.width, picture.height) == (64, 96)
    assert picture.image.getpixel(RED_CORNER) == pytest.approx((255, 0, 0), abs=20)


def test_an_mpo_gives_its_first_frame(small, encode):
    assert_shows(decode(encode(small, "MPO", save_all=True, append_images=[small.rotate(180)])), small)


@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"restart_marker_rows": 1}])
def test_a_jpeg_may_lack_its_end_marker_but_no_pixels(small, encode, options):
    data = encode(small, **options)
    for cut in (1, 2):
        assert decode(data[:-cut]).image.tobytes() == decode(data).image.tobytes()
    for length in range(len(data) // 10, len(data) - 20, 97):
        assert refusal(data[:length]).reason == Reason.UNREADABLE_PHOTO


def test_a_png_may_have_a_large_profile_and_large_text(small, encode):
    (text := PngImagePlugin.PngInfo()).add_text("History", "x" * 3_000_000, zip=True)
    assert_shows(decode(encode(small, "PNG", icc_profile=bytes(3_000_000), pnginfo=text)), small)


def test_camera_raw_is_not_taken_for_its_thumbnail(small, encode):
    dng = encode(small, "TIFF", tiffinfo={Base.DNGVersion: b"\1\4\0\0"})
    # As in a NEF or an ARW, the sensor's data is a subimage of the thumbnail.
    size = len(encode(small, "TIFF", tiffinfo={Base.SubIFDs: 0}))
    sensor = struct.pack("<HHHIII", 1, Base.PhotometricInterpretation, 3, 1, 32803, 0)
    nef = encode(small, "TIFF", tiffinfo={Base.SubIFDs: size}) + sensor
    assert Image.open(io.BytesIO(nef)).size == small.size
    for data in (dng, nef, b"II*\0\x10\0\0\0CR\2\0", b"\0\0\0\x18ftypcrx \0", b"FUJIFILMCCD-RAW 0201"):
        assert refusal(data).reason == Reason.CAMERA_RAW


@pytest.mark.parametrize("stated", TURNS)
def test_a_turn_corrects_any_orientation_to_any_other(small, encode, stated):
    (exif := Image.Exif())[Base.Orientation] = stated
    for right, stored_as in STORED_AS.items():
        turn = turn_between(stated, right)
        assert combined(stated, turn) == right
        assert_shows(decode(TurnedPhoto(encode(small.transpose(stored_as), exif=exif), turn)), small)
