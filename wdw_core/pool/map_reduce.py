"""Map, reduce and shuffle on any pool, with every value in a file that all workers can read.

A step is one task for each part, and ends before the next begins. So the scheduler holds neither data nor a
graph, a worker holds one part at a time, and a worker's death loses only tasks of the present step.
"""

import secrets
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from wdw_core.pool import Pool
from wdw_core.pool.records import Output
from wdw_core.pool.shuffle import Deal, delivery


@dataclass(frozen=True)
class Spread:
    """A value for each shard or partition, which is read or computed when it is asked for."""

    count: int
    load: Callable[[int], Any]

    def __len__(self) -> int:
        return self.count

    def __getitem__(self, number: int) -> Any:
        return self.load(number)

    def __iter__(self) -> Iterator[Any]:
        return map(self.load, range(self.count))

    def whole(self) -> "Shared":
        """For a map whose tasks look into any part."""
        return Shared(partial(_same, self))


@dataclass(frozen=True)
class Shared:
    """One value that every task of a step gets. A worker reads it once for the step."""

    load: Callable[[], Any]


@dataclass(frozen=True)
class Report:
    """A small value that goes back to the caller."""

    value: Any


def numbered(count: int) -> Spread:
    return Spread(count, _same)


def derived(function: Callable[..., Any], *arguments: Any) -> Spread:
    """Like `MapReduce.map`, but each value is computed by the task that uses it, and never stored."""
    return Spread(_count_of(arguments), partial(_called, function, arguments))


class MapReduce:
    """Runs steps. A `Shared` argument stands for its value.

    A function returns one output or a tuple of them, and the step returns the same. A `Deal` becomes the
    `Spread` of its receivers. An output's files are deleted when nothing refers to it any more.
    """

    def __init__(self, pool: Pool, folder: Path) -> None:
        self._pool, self._folder, self._secret = pool, folder, secrets.token_bytes(32)
        folder.mkdir(parents=True, exist_ok=True)

    def map(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Task n gets part n of each `Spread`. Values become a `Spread`, and each `Report` a list."""
        return self._step(function, arguments, list(range(_count_of(arguments))))

    def reduce(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """One task gets each `Spread` itself. A value becomes `Shared`, and a `Report` its value."""
        return self._step(function, arguments, [None])

    def share(self, value: Any) -> Shared:
        output = self._new_output().owned(1)
        output.write(0, [value])
        return Shared(partial(output.value, 0))

    def _step(self, function: Callable[..., Any], arguments: tuple[Any, ...], numbers: list[Any]) -> Any:
        step = self._new_output()
        done = self._pool.gather([self._pool.submit(_task, function, arguments, step, n) for n in numbers])
        is_map, outputs = numbers != [None], list[Any]()
        for place, notes in enumerate(zip(*done, strict=True)):
            output = step.numbered(place).owned(len(numbers))
            if isinstance(notes[0], Report):
                outputs.append([note.value for note in notes] if is_map else notes[0].value)
            elif receivers := notes[0]:
                outputs.append(Spread(receivers, delivery(self._pool, output, len(notes), receivers)))
            else:
                outputs.append(
                    Spread(len(notes), output.value) if is_map else Shared(partial(output.value, 0))
                )
        return tuple(outputs) if len(outputs) > 1 else outputs[0]

    def _new_output(self) -> Output:
        return Output(str(self._folder / secrets.token_hex(8)), self._secret)


_of_this_step: dict[str, dict[int, Any]] = {}
"""The shared arguments of the step that this worker is in, by their places."""


def _task(
    function: Callable[..., Any], arguments: tuple[Any, ...], step: Output, number: int | None
) -> list[Report | int]:
    """Stores the function's outputs. Returns for each its report, its number of receivers, or zero."""
    if (shared := _of_this_step.get(step.stem)) is None:
        _of_this_step.clear()
        shared = {place: one.load() for place, one in enumerate(arguments) if isinstance(one, Shared)}
        _of_this_step[step.stem] = shared
    done = function(*(shared[n] if n in shared else _value(one, number) for n, one in enumerate(arguments)))
    notes: list[Report | int] = []
    for place, output in enumerate(done if isinstance(done, tuple) else [done]):
        if isinstance(output, Report):
            notes.append(output)
        else:
            is_dealt = isinstance(output, Deal)
            step.numbered(place).write(number or 0, output.pieces() if is_dealt else [output])
            notes.append(output.count if is_dealt else 0)
    return notes


def _called(function: Callable[..., Any], arguments: tuple[Any, ...], number: int) -> Any:
    return function(*(_value(argument, number) for argument in arguments))


def _value(argument: Any, number: int | None) -> Any:
    if isinstance(argument, Spread) and number is not None:
        return argument[number]
    return argument.load() if isinstance(argument, Shared) else argument


def _count_of(arguments: tuple[Any, ...]) -> int:
    [count] = {len(argument) for argument in arguments if isinstance(argument, Spread)}
    return count


def _same(value: Any) -> Any:
    return value
