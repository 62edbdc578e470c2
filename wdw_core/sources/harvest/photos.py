"""Whether downloaded bytes are a photo worth keeping."""

import io
import warnings

from PIL import Image

from wdw_core.errors import Reason, UnusableError
from wdw_core.sources.embedded import read_embedded
from wdw_core.vision.decode import decode

_SMALLEST_SIDE = 48


def checked_suffix(data: bytes) -> str:
    """Decodes the photo, since servers also send error pages and half files with status 200."""
    try:
        picture = decode(data, longest=_SMALLEST_SIDE)
    except UnusableError as error:
        reason = Reason.TOO_LARGE if error.reason is Reason.PHOTO_TOO_LARGE else Reason.NOT_A_PHOTO
        raise UnusableError(reason, error.detail) from error
    if min(picture.width, picture.height) < _SMALLEST_SIDE:
        raise UnusableError(Reason.PHOTO_TOO_SMALL, f"only {picture.width} × {picture.height} pixels")
    if (embedded := read_embedded(data)).mining_forbidden:
        raise UnusableError(Reason.MINING_FORBIDDEN, f"the photo's metadata says: {embedded.rights}")
    with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(data)) as image:
        return ".jpg" if image.format in ("JPEG", "MPO") else f".{image.format}".lower()
