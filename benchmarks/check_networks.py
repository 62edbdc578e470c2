"""Checks each network, as we run and decode it, against its reference library on real photos.

    python benchmarks/check_networks.py FOLDER --reference-python ENVIRONMENT/bin/python

That environment holds `mediapipe==0.10.21` (which brings OpenCV) and `dlib-bin`.
"""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from wdw_core import weights
from wdw_core.vision import blazeface, descriptors, dlib_resnet, pose
from wdw_core.vision.crops import Pyramid, square_frame, to_crop
from wdw_core.vision.decode import Picture, decode
from wdw_core.vision.detection import Detector, Face
from wdw_core.vision.yunet import YuNet

Arrays = dict[str, np.ndarray]
PORTRAIT = 256
DLIB_ORDER = ("right_eye_outer", "right_eye_inner", "left_eye_outer", "left_eye_inner", "nose_base")


def best_candidate(detector: Detector, image: np.ndarray) -> np.ndarray:
    scores, places = detector.detect(image)
    return np.r_[scores.max(), places[scores.argmax()].ravel()]


def our_side(paths: list[Path], precision: str) -> Iterator[tuple[Arrays, Arrays]]:
    """For the largest face of each photo: the networks' inputs, and our outputs."""
    yunet, blaze, body = YuNet(precision), blazeface.BlazeFace(precision), pose.Pose(precision)
    sface, resnet = descriptors.SFace(precision), descriptors.Dlib(precision)
    for path in paths:
        photo = Pyramid(decode(path.read_bytes()))
        if not (faces := [face for face in yunet.find(photo) if face.score > 0.9]):
            continue
        face = max(faces, key=lambda face: face.height)

        def around(heights: float, size: int, photo: Pyramid = photo, face: Face = face) -> np.ndarray:
            return photo.crop(square_frame(face.centre, heights * face.height, size), size)

        portrait = Pyramid(Picture(Image.fromarray(around(2.2, PORTRAIT)), PORTRAIT, PORTRAIT))
        if not (meshed := blaze.find(portrait)):
            continue
        by_mesh = max(meshed, key=lambda face: face.score)
        frame = square_frame(face.centre, 2.2 * face.height, PORTRAIT)
        by_yunet = Face(face.box, face.score, to_crop(frame, face.points))
        given = {
            "scene": photo.resized(320, 256),
            "square": around(3, 192),
            "face": around(1.4, blazeface.MESH_SIZE),
            "body": photo.crop(pose.body_frame(face), pose.SIZE),
            "sface_chip": around(1.1, descriptors.SFACE_SIZE),
            "dlib_chip": around(1.2, dlib_resnet.SIZE),
            "portrait": portrait.resized(PORTRAIT, PORTRAIT),
            # Both libraries count from the centres of pixels.
            "sface_points": by_yunet.points - 0.5,
            "dlib_points": by_mesh.points[[blazeface.POINTS.index(name) for name in DLIB_ORDER]] - 0.5,
        }
        ours = {
            "yunet": best_candidate(yunet, given["scene"]),
            "blazeface": best_candidate(blaze, given["square"]),
            "mesh": blaze.mesh(given["face"])[1],
            "pose": body.network(given["body"])[0],
            "sface": sface.network(given["sface_chip"])[0][0],
            "dlib": resnet.network(given["dlib_chip"])[0][0],
            "sface_aligned": sface.describe(portrait, by_yunet),
            "dlib_aligned": resnet.describe(portrait, by_mesh) + descriptors.DLIB_MEAN,
        }
        yield given, ours


def reference_side(python: Path, given: Arrays) -> Arrays:
    files = {"yunet_file": weights.YUNET, "sface_file": weights.SFACE, "dlib_file": weights.DLIB_RESNET}
    with tempfile.TemporaryDirectory() as scratch:
        inputs, outputs = Path(scratch, "in.npz"), Path(scratch, "out.npz")
        np.savez(inputs, **given, **{name: str(file.fetch()) for name, file in files.items()})
        subprocess.run([python, Path(__file__).with_name("vision_reference.py"), inputs, outputs], check=True)
        return dict(np.load(outputs))


def differences(ours: Arrays, theirs: Arrays) -> Iterator[tuple[str, np.ndarray, float]]:
    """What is compared, its difference in each photo, and the tolerance of the worst photo."""
    gap = {name: np.abs(ours[name] - theirs[name]) for name in ours}

    def cosine_distance(name: str, mean: np.ndarray | float = 0) -> np.ndarray:
        a, b = ours[name] - mean, theirs[name] - mean
        return 1 - (a * b).sum(axis=1) / np.linalg.norm(a, axis=1) / np.linalg.norm(b, axis=1)

    yield "YuNet: score", gap["yunet"][:, 0], 1e-3
    yield "YuNet: box and points, px", gap["yunet"][:, 1:].max(axis=1), 0.01
    yield "SFace: descriptor", gap["sface"].max(axis=1), 1e-3
    yield "SFace with alignment: 1 - cosine", cosine_distance("sface_aligned"), 0.001
    yield "BlazeFace: score", gap["blazeface"][:, 0], 1e-3
    # MediaPipe gives the mean of a face's candidates, where this takes the best one.
    yield "BlazeFace: box and points, mean px", gap["blazeface"][:, 1:].mean(axis=1), 2
    yield "face mesh: points, px", gap["mesh"].max(axis=(1, 2)), 0.01
    yield "dlib: descriptor", gap["dlib"].max(axis=1), 1e-4
    # dlib takes its points in whole pixels.
    yield "dlib with alignment: 1 - cosine", cosine_distance("dlib_aligned", descriptors.DLIB_MEAN), 0.05
    yield "BlazePose: visibility", gap["pose"][..., 2].max(axis=1), 1e-3
    # MediaPipe nudges the joints by the heat maps, which we do not compute.
    yield "BlazePose: joints, mean px", gap["pose"][..., :2].mean(axis=(1, 2)), 3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--reference-python", type=Path, required=True)
    parser.add_argument("--limit", type=int, default=100)
    args = parser.parse_args()
    rows = list(our_side(sorted(args.folder.glob("*.jp*g"))[: args.limit], "f32"))
    if not rows:
        sys.exit(f"{args.folder} holds no JPEG with a clear face")
    given, ours = (
        {name: np.array([row[side][name] for row in rows]) for name in rows[0][side]} for side in (0, 1)
    )

    theirs, failed = reference_side(args.reference_python, given), False
    print(f"{'':<36}{'photos':>7}{'median':>10}{'worst':>10}{'tolerance':>10}")
    for what, gaps, tolerance in differences(ours, theirs):
        gaps = gaps[~np.isnan(gaps)]  # where the reference saw nobody
        good = len(gaps) >= 0.8 * len(rows) and gaps.max() <= tolerance
        figures = "".join(f"{value:>10.2g}" for value in (np.median(gaps), gaps.max(initial=0), tolerance))
        print(f"{what:<36}{len(gaps):>7}{figures}{'' if good else '  FAILED'}")
        failed |= not good
    sys.exit(int(failed))


if __name__ == "__main__":
    main()
