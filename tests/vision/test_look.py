import json
import subprocess
import sys
from dataclasses import astuple

import numpy as np
import pytest
from PIL import Image, ImageFilter, ImageOps
from PIL.ExifTags import Base

from support.orientations import STORED_AS
from wdw_core.vision.persons import JOINTS


def only_person(vision, data):
    (person,) = vision.look(data).persons
    return person


def centre(person):
    return np.reshape(person.box, (2, 2)).mean(axis=0)


def test_the_same_person_is_nearer_than_another(vision, portraits, encode):
    faces = {name: only_person(vision, encode(image)).face for name, image in portraits.items()}
    np.testing.assert_allclose(np.linalg.norm(list(faces.values()), axis=1), 1, atol=1e-5)
    assert min(faces["obama"] @ faces["obama2"], faces["obama"] @ faces["obama3"]) > 0.6
    assert faces["obama"] @ faces["biden"] < 0.3


def test_sift_knows_a_face_turned_and_shrunk(vision_of, portraits, encode):
    images = portraits["obama"], portraits["obama"].rotate(12).reduce(2), portraits["biden"]
    face, altered, other = (only_person(vision_of("sift"), encode(image)).face for image in images)
    assert face.shape == (256,)
    assert face @ altered > face @ other + 0.15


@pytest.mark.parametrize("side", [200, 1600])
def test_a_face_that_fills_the_frame_is_found_and_has_no_skeleton(vision, portraits, encode, side):
    whole = only_person(vision, encode(portraits["obama"]))
    person = only_person(vision, encode(portraits["obama"].crop(whole.box).resize((side * 3 // 4, side))))
    assert person.box[3] - person.box[1] > 0.7 * side
    assert min(person.box) >= 0 and person.box[3] <= side
    assert person.face @ whole.face > 0.6
    assert person.skeleton is None and person.pose is None


def test_a_100_pixel_face_in_12_megapixels_is_found_and_recognised(vision, portraits, encode):
    portrait = portraits["biden"]
    whole = only_person(vision, encode(portrait))
    scale = 100 / (whole.box[3] - whole.box[1])
    photo = Image.new("RGB", (4000, 3000), "grey")
    photo.paste(ImageOps.scale(portrait, scale), (2900, 1700))
    person = only_person(vision, encode(photo, quality=90))
    np.testing.assert_allclose(centre(person), centre(whole) * scale + (2900, 1700), atol=15)
    assert person.face @ whole.face > 0.85


def test_fifty_people_are_found_from_the_left(vision, portraits, encode):
    photo = Image.new("RGB", (1200, 750))
    for index in range(50):
        tile = portraits[("obama", "obama2")[index % 2]].resize((120, 150))
        photo.paste(tile, (index % 10 * 120, index // 10 * 150))
    places = np.array([centre(person) for person in vision.look(encode(photo)).persons])
    assert len(places) == len(np.unique(places // (120, 150), axis=0)) == 50
    assert (np.diff(places[:, 0]) >= 0).all()


def test_each_of_two_neighbours_has_their_own_skeleton(vision, portraits, encode):
    photo = Image.new("RGB", (600, 500))
    for index, name in enumerate(("obama", "obama2")):
        photo.paste(ImageOps.fit(portraits[name], (300, 500)), (300 * index, 0))
    first, second = vision.look(encode(photo)).persons
    for index, person in enumerate((first, second)):
        joints = dict(zip(JOINTS, person.skeleton, strict=True))
        left, right = joints["left_shoulder"], joints["right_shoulder"]
        assert right[0] < centre(person)[0] < left[0]
        assert (left[0] + right[0]) / 2 // 300 == index
        assert min(left[1], right[1]) > centre(person)[1]
        assert not person.skeleton[person.skeleton[:, 1] > 500, 2].any()
        assert person.pose.shape == (432,)
        np.testing.assert_allclose(person.pose.astype(np.float16), person.pose, atol=0.01)


def test_places_are_in_the_upright_full_size_photo(vision, portraits, encode):
    portrait, exif = portraits["biden"], Image.Exif()
    exif[Base.Orientation] = 6
    turned = ImageOps.scale(portrait, 4).transpose(Image.Transpose.ROTATE_90)
    seen = vision.look(encode(turned, exif=exif))
    assert (seen.width, seen.height) == (4 * portrait.width, 4 * portrait.height)
    small = only_person(vision, encode(portrait))
    np.testing.assert_allclose(np.divide(seen.persons[0].box, 4), small.box, atol=8)
    np.testing.assert_allclose(seen.persons[0].skeleton[0, :2] / 4, small.skeleton[0, :2], atol=8)


def test_blur_lowers_sharpness_and_a_mirror_reverses_yaw(vision, portraits, encode):
    portrait = portraits["biden"]
    images = portrait, portrait.filter(ImageFilter.GaussianBlur(4)), ImageOps.mirror(portrait)
    person, blurred, mirrored = (only_person(vision, encode(image)) for image in images)
    assert blurred.sharpness < person.sharpness - 0.7
    assert person.yaw * mirrored.yaw < 0


def test_a_tiny_face_has_no_descriptor(vision, portraits, encode):
    whole = only_person(vision, encode(portraits["obama"]))
    tiny = ImageOps.scale(portraits["obama"], 22 / (whole.box[3] - whole.box[1]))
    assert only_person(vision, encode(tiny, "PNG")).face is None


def test_a_small_face_has_a_descriptor_unless_it_is_behind_a_large_one(vision, portraits, encode):
    whole = only_person(vision, encode(portraits["obama"]))
    small = ImageOps.scale(portraits["obama"], 48 / (whole.box[3] - whole.box[1]))
    assert only_person(vision, encode(small)).face is not None
    photo = Image.new("RGB", (480, 300))
    photo.paste(portraits["obama"].crop((100, 0, 400, 300)))
    photo.paste(small, (300, 0))
    subject, bystander = vision.look(encode(photo)).persons
    assert subject.face is not None and bystander.face is None


@pytest.mark.usefixtures("sface_files")
@pytest.mark.parametrize("faces", ["sface", "dlib"])
def test_int8_agrees_with_f32(vision_of, portraits, encode, faces):
    data = encode(portraits["biden"])
    exact, fast = (only_person(vision_of(faces, precision), data) for precision in ("f32", "int8"))
    assert exact.face @ fast.face > 0.98
    assert np.corrcoef(exact.pose, fast.pose)[0, 1] > 0.98
    seen = exact.skeleton[:, 2] > 0.5
    assert np.abs(exact.skeleton - fast.skeleton)[seen, :2].mean() < 0.1 * (exact.box[3] - exact.box[1])


@pytest.mark.parametrize("size", [(1, 1), (3, 2), (30_000, 2), (1, 20_000), (640, 480)])
def test_empty_pictures_of_any_shape_have_nobody(vision, encode, size):
    seen = vision.look(encode(Image.new("RGB", size, "tan"), "PNG"))
    assert (seen.width, seen.height, seen.persons) == (*size, [])


def test_the_result_depends_on_the_bytes_alone(vision, portraits, encode):
    first = vision.look(encode(portraits["obama"]))
    kept = astuple(first)  # a deep copy
    vision.look(encode(portraits["biden"]))
    np.testing.assert_equal(astuple(first), kept)
    np.testing.assert_equal(astuple(vision.look(encode(portraits["obama"]))), kept)


def test_news_faces_are_found_and_most_have_skeletons(shared, vision):
    news = shared / "data" / "news"
    found, posed = [], []
    for row in map(json.loads, (news / "actions.truth.jsonl").read_text().splitlines()[::40]):
        persons = vision.look((news / row["file_name"]).read_bytes()).persons
        posed += [person.skeleton is not None for person in persons]
        for x0, y0, x1, y1 in (true["box"] for true in row["people"]):
            found.append(any(x0 < x < x1 and y0 < y < y1 for x, y in map(centre, persons)))
    assert np.mean(found) >= 0.95
    assert np.mean(posed) >= 0.8


@pytest.mark.parametrize(
    ("modules", "unwanted"),
    [(["look"], {"openvino_telemetry"}), (["options", "persons", "copies", "draw"], {"openvino", "cv2"})],
)
def test_imports_bring_no_usage_report_and_light_modules_no_runtime(modules, unwanted):
    code = "".join(f"import wdw_core.vision.{name};" for name in modules) + "import sys; print(*sys.modules)"
    assert not unwanted & set(subprocess.check_output([sys.executable, "-c", code], text=True).split())


@pytest.mark.parametrize("orientation", [3, 6, 8])
def test_a_photo_that_lies_on_its_side_is_turned(vision, portraits, encode, orientation):
    upright = vision.look(encode(portraits["biden"], "BMP"))
    seen = vision.look(encode(portraits["biden"].transpose(STORED_AS[orientation]), "BMP"))
    assert (upright.turn, seen.turn) == (1, orientation)
    np.testing.assert_equal(astuple(seen)[:-1], astuple(upright)[:-1])
