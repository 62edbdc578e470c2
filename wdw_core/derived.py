"""Keeps in the user's cache what is slow to derive from the model files, such as compiled networks.

Each file starts with a checksum of its content and of all that it was made from. So a damaged or outdated one
is made again, and replaced.
"""

from collections.abc import Callable
from contextlib import suppress

from wdw_core.atomic import replacing
from wdw_core.keys import KEY_DIGITS, key_of, key_of_bytes
from wdw_core.weights import cache_folder


def derived(name: str, origin: object, make: Callable[[], bytes]) -> bytes:
    """Returns what `make` gives. It is called only if the cache has no such file from the same `origin`."""

    def checksum(content: bytes) -> bytes:
        return key_of(name, origin, key_of_bytes(content)).encode()

    path = cache_folder() / "derived" / name
    with suppress(OSError), path.open("rb", buffering=0) as stored:
        expected, content = stored.read(KEY_DIGITS), stored.readall()
        if checksum(content) == expected:
            return content
    content = make()
    with suppress(OSError), replacing(path) as draft:  # The cache may be read-only.
        draft.write_bytes(checksum(content) + content)
    return content
