"""Files of pickled values. Arrays lie beside the pickle, so reading a value copies none of them."""

import hmac
import mmap
import os
import pickle
import struct
import uuid
import weakref
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any, Self

_ALIGNMENT = 64
_WORTH_MAPPING = 2_000_000
_HEAD = struct.Struct("<32sQ")
"""A record begins with its pickle's signature and length."""
_PLACE = struct.Struct("<QQ")


@dataclass(frozen=True)
class RecordFile:
    path: Path
    secret: bytes
    """Signs the pickles. Whoever may write to a shared folder could otherwise make its readers run code."""

    def write(self, values: Sequence[Any]) -> None:
        """The file appears whole. It is not synced, since it is of no use after a crash."""
        records = [self._encoded(value) for value in values]
        sizes = (sum(map(len, record)) for record in records)
        edges = accumulate(sizes, initial=_aligned(_PLACE.size * len(records)))
        places = b"".join(_PLACE.pack(start, stop - start) for start, stop in pairwise(edges))
        draft = self.path.with_name(uuid.uuid4().hex)
        with draft.open("wb") as file:
            file.writelines(chunk for chunks in (_padded(places), *records) for chunk in chunks)
        draft.replace(self.path)

    def read(self, number: int) -> Any:
        with self.path.open("rb", buffering=0) as file:
            start, size = _PLACE.unpack(os.pread(file.fileno(), _PLACE.size, number * _PLACE.size))
            return self._decoded(memoryview(os.pread(file.fileno(), size, start)))

    def mapped(self) -> Any:
        """The first value. Only the parts of its arrays that are used take any memory."""
        with self.path.open("rb", buffering=0) as file:
            # A map keeps its file open, and a reduce may hold thousands of small values.
            is_small = os.fstat(file.fileno()).st_size < _WORTH_MAPPING
            content = memoryview(
                file.readall() if is_small else mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
            )
        return self._decoded(content[_PLACE.unpack_from(content)[0] :])

    def _encoded(self, value: Any) -> list[bytes | memoryview]:
        buffers: list[pickle.PickleBuffer] = []
        stream = pickle.dumps(value, 5, buffer_callback=buffers.append)
        arrays = [buffer.raw() for buffer in buffers]
        signed = pickle.dumps((stream, [len(array) for array in arrays]))
        head = _HEAD.pack(hmac.digest(self.secret, signed, "sha256"), len(signed))
        return [*_padded(head + signed), *(chunk for array in arrays for chunk in _padded(array))]

    def _decoded(self, record: memoryview) -> Any:
        signature, length = _HEAD.unpack_from(record)
        signed = record[_HEAD.size : _HEAD.size + length]
        if not hmac.compare_digest(signature, hmac.digest(self.secret, signed, "sha256")):
            raise OSError(f"{self.path} was damaged or changed during the run")
        stream, sizes = pickle.loads(signed)
        starts = accumulate(map(_aligned, sizes), initial=_aligned(_HEAD.size + length))
        return pickle.loads(stream, buffers=[record[a : a + n] for a, n in zip(starts, sizes, strict=False)])


@dataclass(frozen=True)
class Output:
    """A file from each task."""

    stem: str
    secret: bytes

    def numbered(self, place: int | str) -> "Output":
        return Output(f"{self.stem}-{place}", self.secret)

    def owned(self, tasks: int) -> Self:
        """The files go with this object. Its copies on the workers delete nothing."""
        weakref.finalize(self, _delete, self.stem, tasks)
        return self

    def write(self, task: int, values: list[Any]) -> None:
        self.file(task).write(values)

    def value(self, task: int) -> Any:
        return self.file(task).mapped()

    def file(self, task: int) -> RecordFile:
        return RecordFile(Path(f"{self.stem}-{task}"), self.secret)


def _delete(stem: str, tasks: int) -> None:
    for task in range(tasks):
        Path(f"{stem}-{task}").unlink(missing_ok=True)


def _aligned(size: int) -> int:
    return size + -size % _ALIGNMENT


def _padded(data: bytes | memoryview) -> tuple[bytes | memoryview, bytes]:
    return data, bytes(-len(data) % _ALIGNMENT)
