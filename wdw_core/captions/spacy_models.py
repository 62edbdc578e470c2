"""Loads a spaCy model quickly, and with as little memory as it can work in."""

from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

import spacy
import srsly
from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.util import registry

from wdw_core.derived import derived
from wdw_core.weights import PublishedFile


def load_model(file: PublishedFile, unused: list[str]) -> Language:
    folder = file.fetch()
    # The table of strings takes 200 MB, and vectors are found by hash without it.
    exclude = [*unused, "parser", "senter", "attribute_ruler", "strings", "vectors"]
    model = spacy.load(folder, exclude=exclude, config={"nlp": {"tokenizer": {"@tokenizers": "wdw.Blank"}}})
    model.vocab.vectors.from_disk(folder / "vocab", exclude=["strings", "key2row"])
    model.vocab.vectors.key2row = _VectorRows(file, folder / "vocab" / "key2row")
    # The labels are added now, as a string first met inside a memory zone is lost when the zone ends.
    for component, labels in model.pipe_labels.items():
        for label in labels:
            model.vocab.strings.add(label)
            if component == "morphologizer":
                model.vocab.morphology.add(model.get_pipe(component).cfg["labels_morph"][label])  # type: ignore[attr-defined]
    return model


def _blank_tokenizer() -> Callable[[Language], Tokenizer]:
    """spaCy would compile the language's rules, only to replace them with those that the model stores."""
    return lambda model: Tokenizer(model.vocab)


registry.tokenizers.register("wdw.Blank", func=_blank_tokenizer)


class _VectorRows(Mapping[int, int]):
    """The row of each word's vector, by the word's hash. spaCy's own dict takes half of its time to load."""

    def __init__(self, file: PublishedFile, path: Path) -> None:
        def keys_then_rows() -> bytes:
            rows = srsly.read_msgpack(path)
            keys = sorted(rows)
            return array("Q", keys + [rows[key] for key in keys]).tobytes()

        both = memoryview(derived(f"{file.name}-rows", file.checksum(), keys_then_rows)).cast("Q")
        self._keys, self._rows = both[: len(both) // 2], both[len(both) // 2 :]

    def __getitem__(self, key: int) -> int:
        index = bisect_left(self._keys, key)
        if index == len(self) or self._keys[index] != key:
            raise KeyError(key)
        return self._rows[index]

    def __iter__(self) -> Iterator[int]:
        return iter(self._keys)

    def __len__(self) -> int:
        return len(self._keys)
