"""What the server keeps between requests. All of it is dropped when a new result appears."""

import io
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import cached_property
from typing import TYPE_CHECKING

from cachetools import TTLCache
from starlette.requests import Request

from wdw_core.corrections.log import Correction, history
from wdw_core.store.queries import Catalog
from wdw_core.vision.decode import Picture, decode
from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.opening import open_workspace

if TYPE_CHECKING:
    from wdw_core.store.recognizer import Recognizer

_PREVIEW_BYTES, _PREVIEW_SECONDS = 128_000_000, 600
_DECODED_AT_ONCE = 4
_MOST_SECONDS_FOR_A_WRITER = 3


class Edition:
    """One result, with what was made from it. Previews are never written to disk."""

    def __init__(self, workspace: Workspace) -> None:
        self.catalog = Catalog(workspace)
        self._previews: TTLCache[tuple[str, int], bytes] = TTLCache(
            _PREVIEW_BYTES, _PREVIEW_SECONDS, getsizeof=len
        )
        self._lock, self._decoding = threading.Lock(), threading.Semaphore(_DECODED_AT_ONCE)

    def preview(self, photo_id: str, size: int) -> bytes:
        with self._lock:
            jpeg = self._previews.get((photo_id, size))
        if jpeg is None:
            with self._decoding:
                jpeg = as_jpeg(decode(self.catalog.photos.read(photo_id), size))
            with self._lock:
                self._previews[photo_id, size] = jpeg
        return jpeg

    @cached_property
    def recognizer(self) -> "Recognizer":
        from wdw_core.store.recognizer import Recognizer

        return Recognizer(self.catalog.workspace)


class Site:
    def __init__(self, workspace: Workspace, author: str) -> None:
        self.workspace, self.author = workspace, author
        self.vision_thread = ThreadPoolExecutor(1)
        """Each thread that looks at photos loads networks of its own."""
        self._edition, self._lock = Edition(workspace), threading.Lock()

    @property
    def edition(self) -> Edition:
        with self._lock:
            if not self._edition.catalog.is_current:
                # Its settings may have changed too.
                self._edition = Edition(open_workspace(self._edition.catalog.workspace.root))
            return self._edition

    def edition_and_log(self) -> tuple[Edition, list[Correction]]:
        """Reads both under the lock, because a correction is in the log before it is in the result."""
        with ExitStack() as stack:
            with suppress(OSError):  # A workspace that is read-only or long busy is shown all the same.
                stack.enter_context(self.workspace.publishing.acquire(_MOST_SECONDS_FOR_A_WRITER))
            log = history(self.workspace)
            return self.edition, log


def site_of(request: Request) -> Site:
    return request.app.state.site


def catalog_of(request: Request) -> Catalog:
    return site_of(request).edition.catalog


def as_jpeg(picture: Picture) -> bytes:
    """Only the pixels, so that nothing else in a stranger's file reaches the browser."""
    picture.image.info.clear()
    picture.image.save(jpeg := io.BytesIO(), "JPEG", quality=84)
    return jpeg.getvalue()
