"""Deals rows from every task of a step to the parts of the next, through files.

A sender writes one file, with a piece for each receiver. Where the receivers are many, that would be too many
pieces, so the rows pass through relays. Each takes one group of receivers' rows from one block of senders.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import product
from math import ceil, isqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wdw_core.pool import Pool
from wdw_core.pool.records import Output

_MOST_DIRECT = 256


@dataclass(frozen=True)
class Deal:
    """A task's rows, each for one of `count` receivers. A receiver gets those of all tasks, in their order.

    The rows are an array, or columns with `take` and `concatenate`.
    """

    rows: Any
    receiver: NDArray[Any]
    count: int

    def pieces(self) -> list[Any]:
        if self.count <= _MOST_DIRECT:
            return _cut(self.rows, self.receiver, self.count)
        width = isqrt(self.count)
        group, member = np.divmod(self.receiver, width)
        columns = (_cut(rows, group, ceil(self.count / width)) for rows in (self.rows, member))
        return list(zip(*columns, strict=True))


def delivery(pool: Pool, dealt: Output, senders: int, count: int) -> Callable[[int], Any]:
    """Returns the function that reads a receiver's rows."""
    if count <= _MOST_DIRECT:
        return partial(_received, dealt, range(senders))
    width, relayed = isqrt(count), dealt.numbered("relayed")
    blocks = [range(start, min(start + width, senders)) for start in range(0, senders, width)]
    relays = list(product(range(ceil(count / width)), blocks))
    pool.gather(
        [pool.submit(_relay, dealt, *its, width, relayed, number) for number, its in enumerate(relays)]
    )
    return partial(_from_relays, relayed.owned(len(relays)), len(blocks), width)


def _relay(dealt: Output, group: int, senders: range, width: int, relayed: Output, number: int) -> None:
    rows, members = zip(*(dealt.file(sender).read(group) for sender in senders), strict=True)
    relayed.write(number, _cut(_joined(list(rows)), np.concatenate(members), width))


def _from_relays(relayed: Output, blocks: int, width: int, receiver: int) -> Any:
    group, member = divmod(receiver, width)
    return _received(relayed, range(group * blocks, (group + 1) * blocks), member)


def _received(dealt: Output, senders: range, receiver: int) -> Any:
    return _joined([dealt.file(sender).read(receiver) for sender in senders])


def _cut(rows: Any, receiver: NDArray[Any], count: int) -> list[Any]:
    order = np.argsort(receiver.astype(np.min_scalar_type(count)), kind="stable")
    rows, edges = _taken(rows, order), np.searchsorted(receiver[order], range(count + 1))
    return [_taken(rows, slice(edges[n], edges[n + 1])) for n in range(count)]


def _taken(rows: Any, which: NDArray[Any] | slice) -> Any:
    return rows[which] if isinstance(rows, np.ndarray) else rows.take(which)


def _joined(pieces: list[Any]) -> Any:
    return getattr(pieces[0], "concatenate", np.concatenate)(pieces)
