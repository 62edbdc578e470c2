"""The reference libraries' half of check_networks.py, which runs it in their own environment."""

import sys

import cv2
import dlib
import mediapipe
import numpy as np
from google.protobuf import text_format
from mediapipe.framework.calculator_pb2 import CalculatorGraphConfig
from mediapipe.framework.formats.rect_pb2 import NormalizedRect
from mediapipe.python.solution_base import SolutionBase

WHOLE_IMAGE = NormalizedRect(x_center=0.5, y_center=0.5, width=1, height=1)


def mediapipe_landmarks(subgraph: str, crops: np.ndarray, count: int) -> np.ndarray:
    """(crops, count, 3): x, y and visibility from MediaPipe's own graph; NaN where it sees nobody."""
    config = f"""
        input_stream: "image" input_stream: "roi" output_stream: "landmarks"
        node {{
            calculator: "{subgraph}"
            input_stream: "IMAGE:image" input_stream: "ROI:roi" output_stream: "LANDMARKS:landmarks"
        }}"""
    results = np.full((len(crops), count, 3), np.nan)
    with SolutionBase(graph_config=text_format.Parse(config, CalculatorGraphConfig())) as graph:
        for crop, result in zip(crops, results, strict=True):
            if found := graph.process({"image": crop, "roi": WHOLE_IMAGE}).landmarks:
                result[:] = [(p.x * len(crop), p.y * len(crop), p.visibility) for p in found.landmark[:count]]
    return results


def blazeface(images: np.ndarray) -> np.ndarray:
    """(images, 17): the best face's score, corners and points."""
    results = np.full((len(images), 17), np.nan)
    with mediapipe.solutions.face_detection.FaceDetection(model_selection=1) as detector:
        for image, result in zip(images, results, strict=True):
            for face in (detector.process(image).detections or [])[:1]:
                box = face.location_data.relative_bounding_box
                points = [(point.x, point.y) for point in face.location_data.relative_keypoints]
                places = [(box.xmin, box.ymin), (box.xmin + box.width, box.ymin + box.height), *points]
                result[:] = [face.score[0], *np.ravel(places) * len(image)]
    return results


def yunet(path: str, images: np.ndarray) -> np.ndarray:
    """(images, 15): the best face's score, corners and points."""
    detector = cv2.FaceDetectorYN.create(path, "", images[0].shape[1::-1], 0.5)
    results = np.full((len(images), 15), np.nan)
    for image, result in zip(images, results, strict=True):
        if (faces := detector.detect(image[..., ::-1].copy())[1]) is not None:
            result[:] = [faces[0, 14], *faces[0, :2], *faces[0, :2] + faces[0, 2:4], *faces[0, 4:14]]
    return results


def main(given: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    sface = cv2.FaceRecognizerSF.create(str(given["sface_file"]), "")
    resnet = dlib.face_recognition_model_v1(str(given["dlib_file"]))
    sface_aligned, dlib_aligned = [], []
    for image, five, corners in zip(
        given["portrait"], given["sface_points"], given["dlib_points"], strict=True
    ):
        face = np.r_[np.zeros(4), five.ravel(), 1].astype(np.float32)
        sface_aligned.append(sface.feature(sface.alignCrop(image[..., ::-1].copy(), face))[0])
        shape = dlib.full_object_detection(
            dlib.rectangle(), [dlib.point(*p) for p in corners.round().astype(int)]
        )
        dlib_aligned.append(resnet.compute_face_descriptor(image, shape))
    return {
        "yunet": yunet(str(given["yunet_file"]), given["scene"]),
        "blazeface": blazeface(given["square"]),
        "mesh": mediapipe_landmarks("FaceLandmarkCpu", given["face"], 468)[..., :2],
        "pose": mediapipe_landmarks("PoseLandmarkByRoiCpu", given["body"], 25),
        "sface": np.array([sface.feature(chip[..., ::-1].copy())[0] for chip in given["sface_chip"]]),
        "dlib": np.array([resnet.compute_face_descriptor(chip) for chip in given["dlib_chip"]]),
        "sface_aligned": np.array(sface_aligned),
        "dlib_aligned": np.array(dlib_aligned),
    }


if __name__ == "__main__":
    np.savez(sys.argv[2], **main(dict(np.load(sys.argv[1]))))
