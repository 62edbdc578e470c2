"""The choices of face model and their files. This module imports no network, so it loads quickly."""

from wdw_core import weights
from wdw_core.weights import PublishedFile

VERSION = 3
"""Raised whenever stored results would change."""

VECTORS_VERSION = 1
"""The same for SigLIP's vectors."""

_FACE_FILES = {
    "sface": (weights.YUNET, weights.SFACE),
    "dlib": (weights.BLAZEFACE, weights.FACE_MESH, weights.DLIB_RESNET),
    "sift": (weights.BLAZEFACE, weights.FACE_MESH),
}
FACE_OPTIONS = tuple(_FACE_FILES)


def model_files(faces: str) -> tuple[PublishedFile, ...]:
    """Every file that looking at photos with this option needs."""
    return (*_FACE_FILES[faces], weights.BLAZEPOSE)


ACTIONS_COST = "It fetches 1.5 GB, and takes 0.1 to 0.3 s of a core for each photo"
