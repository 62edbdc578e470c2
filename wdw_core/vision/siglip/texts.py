"""Texts to unit vectors, to compare with those of photos and persons by their dot product."""

import threading
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray
from sentencepiece import SentencePieceProcessor

from wdw_core import weights
from wdw_core.vision.runtime import compiled, ops, ov
from wdw_core.vision.siglip.checkpoint import open_checkpoint
from wdw_core.vision.siglip.layers import LAYERS, attention, layer_norm, linear, perceptron
from wdw_core.vision.sizes import VECTOR_SIZE

_LENGTH, _END, _PADDING = 64, 1, 0
_one_caller = threading.Lock()


def text_vectors(texts: Sequence[str], precision: str = "f32") -> NDArray[np.float32]:
    """Returns (texts, 768), of unit length. A text may be in any language, and is cut after 63 tokens.

    The first call loads the text tower. Any thread may call. Never pass a person's name.
    """
    with _one_caller:
        vectors = [_tower(precision).embed(text) for text in texts]
    return np.array(vectors, np.float32).reshape(len(texts), VECTOR_SIZE)


class _TextTower:
    def __init__(self, precision: str) -> None:
        self._tokenizer = SentencePieceProcessor(str(weights.SIGLIP_TOKENIZER.fetch()))
        self._weights = tower = open_checkpoint("text_model")
        tokens = embedded = ops.parameter([_LENGTH, VECTOR_SIZE], np.float32)
        for number in range(LAYERS):
            block = tower.part(f"encoder.layers.{number}")
            tokens, _ = attention(tokens, block, in_int8=False)
            if number == LAYERS - 1:  # The text's vector comes from the last position alone.
                tokens = ops.gather(tokens, [_LENGTH - 1], 0)
            tokens = perceptron(tokens, block.part("layer_norm2"), block.part("mlp"))
        vector = linear(layer_norm(tokens, tower.part("final_layer_norm")), tower.part("head"))
        self._request = compiled(ov.Model([vector], [embedded]), precision).create_infer_request()

    def embed(self, text: str) -> NDArray[np.float32]:
        pieces = self._tokenizer.encode(" ".join(text.lower().split()).encode(errors="replace"))
        ids = [*pieces[: _LENGTH - 1], _END, *[_PADDING] * _LENGTH][:_LENGTH]
        # The table of tokens is half of the checkpoint, so it stays out of the network.
        embedded = self._weights["embeddings.token_embedding.weight"][ids]
        vector = self._request.infer(embedded + self._weights["embeddings.position_embedding.weight"])[0][0]
        return vector / np.linalg.norm(vector)


_tower = cache(_TextTower)
