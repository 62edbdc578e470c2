"""Cuts crops out of photos and saves them, on all cores. Each photo is decoded once."""

import math
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from wdw_core.capacity import default_threads
from wdw_core.errors import UnusableError
from wdw_core.ingest.photos import read_known_photo
from wdw_core.sources.files.locations import split_location
from wdw_core.store.cropping import PixelBox
from wdw_core.store.exports.batches import in_batches
from wdw_core.store.exports.dataset.persons import ChosenPhoto
from wdw_core.vision.decode import Picture, decode_at_least
from wdw_core.vision.turns import TurnedPhoto

_QUALITY = 95
_PHOTOS_A_THREAD = 16


@dataclass(frozen=True)
class CropJob:
    photo: ChosenPhoto
    boxes: dict[Path, PixelBox]
    """By the file to write."""


def save_crops(jobs: Iterable[CropJob], size: int | None) -> Iterator[str]:
    """Yields the ids of the photos that could still be read. Pillow releases the GIL, so threads suffice."""
    workers = default_threads()
    with ThreadPoolExecutor(workers) as threads:
        for batch in in_batches(
            sorted(jobs, key=lambda job: job.photo.locations), _PHOTOS_A_THREAD * workers
        ):
            # Only this thread reads archives, in order, since seeking back can mean unpacking anew.
            saving = [
                threads.submit(_save, job, size, _read(job.photo))
                if any(map(split_location, job.photo.locations))
                else threads.submit(_read_and_save, job, size)
                for job in batch
            ]
            yield from (job.photo.photo_id for job, done in zip(batch, saving, strict=True) if done.result())


def _read(photo: ChosenPhoto) -> TurnedPhoto | None:
    with suppress(UnusableError):
        return read_known_photo(photo.photo_id, photo.locations)._replace(turn=photo.frame.turn)
    return None


def _read_and_save(job: CropJob, size: int | None) -> bool:
    return _save(job, size, _read(job.photo))


def _save(job: CropJob, size: int | None, file: TurnedPhoto | None) -> bool:
    if file is None:
        return False
    # A JPEG decodes far faster at a fraction of its size, which may be all that the smallest crop needs.
    frame, smallest = job.photo.frame, min(x1 - x0 for x0, _, x1, _ in job.boxes.values())
    try:
        picture = decode_at_least(file, size and math.ceil(max(frame.width, frame.height) * size / smallest))
    except UnusableError:
        return False
    picture.image.info.clear()  # The photo's comment could name anybody.
    for path, box in job.boxes.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        (_square(picture, box, size) if size else picture.image.crop(box)).save(
            path, "JPEG", quality=_QUALITY
        )
    return True


def _square(picture: Picture, box: PixelBox, size: int) -> Image.Image:
    """The box is in pixels of the whole photo. What lies outside the photo is black."""
    across, down = picture.image.width / picture.width, picture.image.height / picture.height
    x0, y0, x1, y1 = box[0] * across, box[1] * down, box[2] * across, box[3] * down
    left, top = math.floor(x0), math.floor(y0)
    around = picture.image.crop((left, top, math.ceil(x1), math.ceil(y1)))
    return around.resize((size, size), Image.Resampling.LANCZOS, (x0 - left, y0 - top, x1 - left, y1 - top))
