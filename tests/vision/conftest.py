import io
from functools import cache

import pytest
from PIL import Image

from wdw_core import weights
from wdw_core.vision.look import Vision
from wdw_core.vision.precision import best_precision


@pytest.fixture(scope="session")
def portraits():
    """The demo photos, 600 pixels on their longer side. Tests must not alter them."""
    images = {
        name: Image.open(io.BytesIO(file.fetch().read_bytes())) for name, file in weights.DEMO_PHOTOS.items()
    }
    for image in images.values():
        image.thumbnail((600, 600))
    return images


@pytest.fixture(scope="session")
def encode():
    def encode(image, kind="JPEG", **options):
        buffer = io.BytesIO()
        image.save(buffer, kind, **options)
        return buffer.getvalue()

    return encode


@pytest.fixture(scope="session")
def vision_of():
    return cache(lambda faces, precision=None: Vision(faces, precision or best_precision()))


@pytest.fixture(params=["sface", "dlib"])
def vision(request, vision_of):
    if request.param == "sface":
        request.getfixturevalue("sface_files")
    return vision_of(request.param)
