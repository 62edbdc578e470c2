"""The transformer layers of both towers, as OpenVINO nodes. Tokens are (tokens, 768), with no batch."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from wdw_core.vision.quantise import int8_product
from wdw_core.vision.runtime import ops
from wdw_core.vision.siglip.checkpoint import Checkpoint
from wdw_core.vision.sizes import VECTOR_SIZE

Node = Any
LAYERS, HEADS = 12, 12
HEAD_SIZE = VECTOR_SIZE // HEADS


def constant(array: NDArray[np.float32]) -> Node:
    return ops.constant(np.ascontiguousarray(array), shared_memory=True)


def linear(tokens: Node, layer: Checkpoint, in_int8: bool = False, has_outliers: bool = False) -> Node:
    if in_int8:
        return int8_product(tokens, layer["weight"], has_outliers) + constant(layer["bias"])
    return ops.matmul(tokens, constant(layer["weight"]), False, True) + constant(layer["bias"])


def layer_norm(tokens: Node, layer: Checkpoint) -> Node:
    normalised = ops.mvn(tokens, np.array([-1]), True, 1e-6, "inside_sqrt")
    return normalised * constant(layer["weight"]) + constant(layer["bias"])


def attention(tokens: Node, block: Checkpoint, in_int8: bool, bias: Node = None) -> tuple[Node, Node]:
    """Adds self-attention to the tokens. `bias` (1, tokens) goes on its logits.

    Also returns the keys, (1, heads, tokens, 64).
    """
    normalised = layer_norm(tokens, block.part("layer_norm1"))
    queries, keys, values = (
        ops.transpose(
            ops.reshape(
                linear(normalised, block.part(f"self_attn.{name}_proj"), in_int8),
                [1, -1, HEADS, HEAD_SIZE],
                False,
            ),
            [0, 2, 1, 3],
        )
        for name in "qkv"
    )
    logits = ops.multiply(ops.matmul(queries, keys, False, True), np.float32(HEAD_SIZE**-0.5))
    mixed = ops.matmul(ops.softmax(logits if bias is None else logits + bias, -1), values, False, False)
    mixed = ops.reshape(ops.transpose(mixed, [0, 2, 1, 3]), [-1, VECTOR_SIZE], False)
    return tokens + linear(mixed, block.part("self_attn.out_proj"), in_int8), keys


def perceptron(tokens: Node, norm: Checkpoint, mlp: Checkpoint, in_int8: bool = False) -> Node:
    """Adds the two-layer perceptron's output to the tokens."""
    hidden = ops.gelu(linear(layer_norm(tokens, norm), mlp.part("fc1"), in_int8), "tanh")
    return tokens + linear(hidden, mlp.part("fc2"), in_int8, has_outliers=True)
