"""What the gallery keeps between requests."""

import io
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path

from cachetools import TTLCache
from starlette.requests import Request

import wdw
from wdw_core.corrections.log import Correction, history
from wdw_core.store.queries import Catalog
from wdw_core.vision.decode import Picture, decode

_PREVIEW_BYTES, _PREVIEW_SECONDS = 128_000_000, 600
_DECODED_AT_ONCE = 4
_MOST_SECONDS_FOR_A_WRITER = 3

_Key = tuple[str, int] | str
"""A photo with the size of its preview, or the token of a recognition."""


class GalleryState:
    def __init__(self, root: Path, author: str) -> None:
        self.opened, self.author = wdw.open(root), author
        self.vision_thread = ThreadPoolExecutor(1)
        """Dropped photos share one thread, because each thread would load networks of its own."""
        # Previews and recognitions are never written to disk, and go with the result that they were made for.
        self._previewed = self.opened.catalog
        self._previews: TTLCache[_Key, bytes] = TTLCache(_PREVIEW_BYTES, _PREVIEW_SECONDS, getsizeof=len)
        self._lock, self._decoding = threading.Lock(), threading.Semaphore(_DECODED_AT_ONCE)

    @property
    def catalog(self) -> Catalog:
        with self._lock:
            if (catalog := self.opened.catalog) is not self._previewed:
                self._previewed = catalog
                self._previews.clear()
            return catalog

    def catalog_and_log(self) -> tuple[Catalog, list[Correction]]:
        """Reads both under the lock, because a correction is in the log before it is in the result."""
        workspace = self.opened.storage
        with ExitStack() as stack:
            with suppress(OSError):  # A workspace that is read-only or long busy is shown all the same.
                stack.enter_context(workspace.publishing.acquire(_MOST_SECONDS_FOR_A_WRITER))
            log = history(workspace)
            return self.catalog, log

    def preview(self, photo_id: str, size: int) -> bytes:
        catalog = self.catalog
        if (jpeg := self.kept((photo_id, size))) is None:
            with self._decoding:
                jpeg = as_jpeg(decode(catalog.photos.read(photo_id), size))
            self.keep((photo_id, size), jpeg, catalog)
        return jpeg

    def kept(self, key: _Key) -> bytes | None:
        catalog = self.catalog
        with self._lock:
            return self._previews.get(key) if catalog is self._previewed else None

    def keep(self, key: _Key, data: bytes, made_for: Catalog) -> None:
        with self._lock:
            if made_for is self._previewed:
                self._previews[key] = data


def state_of(request: Request) -> GalleryState:
    return request.app.state.gallery


def catalog_of(request: Request) -> Catalog:
    return state_of(request).catalog


def as_jpeg(picture: Picture) -> bytes:
    """Encodes only the pixels, so that nothing else in a stranger's file reaches the browser."""
    picture.image.info.clear()
    picture.image.save(jpeg := io.BytesIO(), "JPEG", quality=84)
    return jpeg.getvalue()
