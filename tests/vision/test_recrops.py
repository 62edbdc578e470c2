"""Crops of real photos, from the pixels to the annotations."""

import pytest
from PIL import Image

from support import workspaces
from support.commands import table
from support.workspaces import DEFAULT, Shot, add, label

NAMES = ["Tony Blair", "Jacques Chirac", "Colin Powell", "Kofi Annan", "Hu Jintao", "Ariel Sharon"]
CROPS = [(0.15, 0, 1, 0.8), (0, 0.03, 0.85, 0.7), (0.1, 0, 0.9, 1), (0, 0, 1, 0.75), (0.07, 0.04, 0.93, 0.9)]


@pytest.fixture
def run(tmp_path, monkeypatch, vision_of, encode):
    """Learns from (image, names) pairs. Returns each one's annotations."""

    def run(captioned, faces="dlib", options=DEFAULT):
        seen = [vision_of(faces).look(encode(image, quality=85)) for image, _ in captioned]
        monkeypatch.setattr(workspaces, "seen_in", lambda shot, _: seen[int(shot.file_name)])
        shots = [Shot(str(number), [], names) for number, (_, names) in enumerate(captioned)]
        for shot in shots + shots[:1]:  # one part each, and a retried task stores a photo twice
            workspace = add(tmp_path, [shot], faces)
        rows = table(label(workspace, options).root)
        return [[row for row in rows if row["file_name"] == shot.file_name] for shot in shots]

    return run


def cropped(image, shares):
    return image.crop([share * side for share, side in zip(shares, image.size * 2, strict=True)])


def groups_of(annotations):
    groups = [rows[0]["copy_group"] for rows in annotations]
    return [groups.index(group) for group in groups]


@pytest.mark.parametrize("faces", ["sface", "dlib"])
def test_crops_join_their_original(run, portraits, faces, request):
    if faces == "sface":
        request.getfixturevalue("sface_files")
    images = [cropped(image, crop) for image in portraits.values() for crop in [(0, 0, 1, 1), *CROPS[:2]]]
    assert groups_of(run([(image, []) for image in images], faces)) == [0] * 3 + [3] * 3 + [6] * 3 + [9] * 3


def test_crops_join_their_stored_original_without_learning(run, portraits):
    originals = [(image, []) for image in portraits.values()]
    run(originals)
    crops = [(cropped(image, CROPS[0]), []) for image in portraits.values()]
    assert groups_of(run(originals + crops, options=None)) == [0, 1, 2, 3] * 2


def test_the_same_face_in_other_surroundings_is_no_crop(run, portraits, vision_of, encode):
    image, *others = portraits.values()
    x0, y0, x1, y1 = vision_of("dlib").look(encode(image)).persons[0].box
    head = [round(edge) for edge in (x0 - 25, y0 - 25, x1 + 25, y1 + 25)]
    scenes = [other.resize(image.size).rotate(180) for other in others]
    for scene in scenes:
        scene.paste(image.crop(head), head[:2])
    assert groups_of(run([(photo, []) for photo in (image, *scenes)])) == [0, 1, 2, 3]


def test_two_frames_from_a_fixed_camera_are_no_crops(run, portraits):
    image, other, *_ = portraits.values()
    later = image.copy()
    later.paste(other.rotate(180).resize((image.width // 2, 150)), (0, image.height - 150))
    assert groups_of(run([(image, []), (later, [])])) == [0, 1]


def test_crops_of_a_stock_photo_get_none_of_its_names(run, portraits):
    image = next(iter(portraits.values()))
    annotations = run([(cropped(image, crop), [name]) for crop, name in zip(CROPS, NAMES, strict=False)])
    assert [row["name"] for rows in annotations for row in rows] == [None] * len(CROPS)


def test_a_photo_of_two_and_a_crop_of_each_keep_their_names(run, portraits):
    both = Image.new("RGB", (800, 500))
    for place, image in enumerate(list(portraits.values())[:2]):
        both.paste(image.resize((400, 500)), (400 * place, 0))
    left, right = cropped(both, (0, 0, 0.55, 1)), cropped(both, (0.45, 0, 1, 1))
    annotations = run([(both, NAMES[2:3]), (left, NAMES[:1]), (right, NAMES[1:2])])
    assert groups_of(annotations) == [0, 0, 0]
    assert [rows[0]["name"] for rows in annotations[1:]] == NAMES[:2]
