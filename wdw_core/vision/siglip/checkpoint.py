"""SigLIP's weights, memory-mapped: a process reads only those that it uses, and processes share them."""

import json
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wdw_core import weights
from wdw_core.errors import WdwError


@dataclass(frozen=True)
class Checkpoint:
    """The tensors whose names begin with `prefix`."""

    tensors: dict[str, NDArray[np.float32]]
    prefix: str

    def __getitem__(self, name: str) -> NDArray[np.float32]:
        return self.tensors[f"{self.prefix}.{name}"]

    def part(self, name: str) -> "Checkpoint":
        return Checkpoint(self.tensors, f"{self.prefix}.{name}")


def open_checkpoint(tower: str) -> Checkpoint:
    """Maps the safetensors file. The `safetensors` package would copy each tensor."""
    path = weights.SIGLIP.fetch()
    try:
        # OpenVINO shares only writable arrays. With copy-on-write, the file itself is never written.
        content = np.asarray(np.memmap(path, np.uint8, "c"))
        start = 8 + int.from_bytes(content[:8].tobytes(), "little")
        header = json.loads(content[8 : min(start, 1 << 20)].tobytes())
        tensors = {
            name: content[start:][slice(*entry["data_offsets"])].view("<f4").reshape(entry["shape"])
            for name, entry in header.items()
            if name.startswith(tower)
        }
    except (OSError, ValueError) as error:
        raise WdwError(f"{path} cannot be read as SigLIP's weights: {error}") from error
    if not tensors:
        raise WdwError(f"{path} does not hold SigLIP's weights.")
    return Checkpoint(tensors, tower)
