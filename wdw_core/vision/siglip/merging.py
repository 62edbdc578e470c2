"""Token merging (Bolya et al., 2023): later layers have less to do once similar patches are averaged."""

import numpy as np

from wdw_core.vision.runtime import ops
from wdw_core.vision.siglip.layers import Node


def merged(tokens: Node, patches: Node, keys: Node, count: int) -> tuple[Node, Node]:
    """Merges `count` of the even tokens, each into the odd token whose attention keys are most like its own.

    `patches` (tokens, 196) has a one for each patch that a token stands for. Returns both, less `count` rows.
    """
    total = tokens.get_output_shape(0)[0]
    even, odd = np.arange(0, total, 2), np.arange(1, total, 2)
    directions = ops.normalize_l2(ops.reduce_mean(keys, [0, 1]), [1], 1e-12, "add")
    cosines = ops.matmul(ops.gather(directions, even, 0), ops.gather(directions, odd, 0), False, True)
    likeness, partner = ops.topk(cosines, 1, 1, "max", "value").outputs()
    order = ops.topk(ops.squeeze(likeness, 1), len(even), 0, "max", "value").output(1)
    going, staying = ops.gather(order, np.arange(count), 0), ops.gather(order, np.arange(count, len(even)), 0)
    targets = ops.squeeze(ops.gather(partner, going, 0), 1)
    into = ops.one_hot(targets, len(odd), np.float32(1), np.float32(0), 0)  # (odd, count)

    def summed(rows: Node) -> Node:
        added = ops.matmul(into, ops.gather(rows, going + going, 0), False, False)
        return ops.concat([ops.gather(rows, staying + staying, 0), ops.gather(rows, odd, 0) + added], 0)

    sums, patches = summed(tokens * ops.reduce_sum(patches, [1], True)), summed(patches)
    return sums / ops.reduce_sum(patches, [1], True), patches
