"""One pass over a photo, which gives a vector for the photo and one for each person in it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from wdw_core.vision.decode import Picture, decode_at_least
from wdw_core.vision.persons import Box
from wdw_core.vision.runtime import compiled, ops, ov
from wdw_core.vision.siglip.checkpoint import Checkpoint, open_checkpoint
from wdw_core.vision.siglip.layers import (
    HEAD_SIZE,
    HEADS,
    LAYERS,
    Node,
    attention,
    constant,
    layer_norm,
    linear,
    perceptron,
)
from wdw_core.vision.siglip.merging import merged
from wdw_core.vision.siglip.regions import GRID, patch_weights
from wdw_core.vision.sizes import VECTOR_SIZE
from wdw_core.vision.turns import TurnedPhoto

_PATCH = 16
SIZE = GRID * _PATCH
_MERGED_IN_A_LAYER = 10


class ImageTower:
    """Build it once in a process, and use it from one thread at a time."""

    def __init__(self, precision: str, merges: bool | None = None) -> None:
        """Tokens are merged, unless bf16 is fast enough without that or `merges` says otherwise."""
        merges = precision not in ("bf16", "mixed") if merges is None else merges
        self._weights = open_checkpoint("vision_model")
        self._encoder = compiled(
            _encoder(self._weights, precision == "int8", merges), precision
        ).create_infer_request()
        self._head = compiled(_pooling_head(self._weights.part("head")), "f32").create_infer_request()

    def see(self, photo: bytes | TurnedPhoto, faces: Sequence[Box]) -> NDArray[np.float32]:
        """Returns unit vectors (1 + faces, 768): the photo's, and then each person's.

        Raises UnusableError if the bytes are no photo.
        """
        picture = decode_at_least(photo, 2 * SIZE)
        tokens, patches = self.encode(picture)
        return self.pool(tokens, patches, patch_weights(faces, picture.width, picture.height))

    def encode(self, picture: Picture) -> tuple[NDArray[np.float32], ...]:
        """Returns the tokens (tokens, 768), and which patches each stands for (tokens, 196)."""
        pixels = np.asarray(picture.image.resize((SIZE, SIZE), Image.Resampling.BILINEAR), np.float32)
        patches = pixels.reshape(GRID, _PATCH, GRID, _PATCH, 3).transpose(0, 2, 4, 1, 3)
        return self._encoder.infer(patches.reshape(GRID**2, -1) / 127.5 - 1).to_tuple()

    def pool(
        self, tokens: NDArray[np.float32], patches: NDArray[np.float32], regions: NDArray[np.float32]
    ) -> NDArray[np.float32]:
        """A unit vector for each of the regions, which are weights on the patches: (regions, 196)."""
        vectors = self._head.infer([tokens, np.log(regions @ patches.T)])[0]
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def _encoder(tower: Checkpoint, in_int8: bool, merges: bool) -> ov.Model:
    pixels = ops.parameter([GRID**2, 3 * _PATCH**2], np.float32)
    filters = tower["embeddings.patch_embedding.weight"].reshape(VECTOR_SIZE, -1)
    offsets = tower["embeddings.patch_embedding.bias"] + tower["embeddings.position_embedding.weight"]
    tokens = ops.matmul(pixels, constant(filters), False, True) + constant(offsets)
    patches = constant(np.eye(GRID**2, dtype=np.float32))
    for number in range(LAYERS):
        block = tower.part(f"encoder.layers.{number}")
        # A merged token draws as much attention as its patches would.
        tokens, keys = attention(tokens, block, in_int8, ops.log(ops.reduce_sum(patches, [1])))
        if merges:
            tokens, patches = merged(tokens, patches, keys, _MERGED_IN_A_LAYER)
        tokens = perceptron(tokens, block.part("layer_norm2"), block.part("mlp"), in_int8)
    return ov.Model([layer_norm(tokens, tower.part("post_layernorm")), patches], [pixels])


def _pooling_head(head: Checkpoint) -> ov.Model:
    """SigLIP's attention pooling, run once for each row of a bias (regions, tokens) on its logits."""
    tokens, bias = ops.parameter([-1, VECTOR_SIZE], np.float32), ops.parameter([-1, -1], np.float32)
    to_query, to_keys, to_values = head["attention.in_proj_weight"].reshape(3, HEADS, HEAD_SIZE, VECTOR_SIZE)
    query_bias, _, value_bias = head["attention.in_proj_bias"].reshape(3, HEADS, HEAD_SIZE)
    # The one query is a constant, so no keys need be computed. Their bias cancels in the softmax.
    query = (to_query @ head["probe"].ravel() + query_bias) / HEAD_SIZE**0.5
    logits = ops.matmul(constant(np.einsum("hk,hkd->hd", query, to_keys)), tokens, False, True)
    shares = ops.softmax(ops.unsqueeze(logits, 1) + bias, -1)  # (heads, regions, tokens)
    values = ops.matmul(ops.matmul(shares, tokens, False, False), constant(to_values), False, True)
    joined: Node = ops.reshape(ops.transpose(values, [1, 0, 2]), [-1, VECTOR_SIZE], False)
    pooled = linear(joined + constant(value_bias.ravel()), head.part("attention.out_proj"))
    return ov.Model([perceptron(pooled, head.part("layernorm"), head.part("mlp"))], [tokens, bias])
