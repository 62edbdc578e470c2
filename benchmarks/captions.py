"""Measures the caption parser: python benchmarks/captions.py DATA_FOLDER

docs/results.md describes the sets and the measures.
"""

import argparse
import hashlib
import json
import re
import time
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

from wdw_core.captions.parse import parse_captions

Row = dict[str, Any]
HERE = Path(__file__).parent
MOST_SHARED = 0.6  # of the words of a training caption and a held-out one
# Labels without their captions, which are other people's: each row gives a line of the source file.
SAMPLES = {
    "captions-held-out.jsonl": "captions/unlabelled.jsonl",
    "captions-sample.jsonl": "captions/unlabelled.jsonl",
    "captions-pages.jsonl": "pages.truth.jsonl",
}


class Labelled(NamedTuple):
    caption: str
    language: str
    names: list[str]


def rows_of(path: Path) -> list[Row]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def letters_of(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))


def half_of(rows: list[Row], *, held_out: bool) -> list[Row]:
    """Splits a set by the hash of each caption. Nothing is tuned on the held-out half."""
    return [row for row in rows if hashlib.sha256(row["caption"].encode()).digest()[0] % 2 == held_out]


def sample_of(name: str, data: Path) -> list[Row]:
    """A file of labels in this folder, with its captions."""
    captions = rows_of(data / SAMPLES[name])
    return [row | {"caption": captions[row["line"] - 1]["caption"]} for row in rows_of(HERE / name)]


def development_names(data: Path) -> list[Labelled]:
    """Each caption that may be learned from, with its people's names."""
    rows = [
        *half_of(rows_of(data / "captions/press.jsonl"), held_out=False),
        *half_of(rows_of(data / "captions/languages.jsonl"), held_out=False),
        *rows_of(HERE / "captions-written.jsonl"),
        *rows_of(data / "captions/labelled.jsonl"),
        *sample_of("captions-sample.jsonl", data),
        *sample_of("captions-pages.jsonl", data),
    ]
    training = rows_of(HERE / "captions-training.jsonl")
    sources = {source: rows_of(data / source) for source in {row["source"] for row in training}}
    labelled = [
        Labelled(row["caption"], row.get("language", "en"), [person["name"] for person in row["pairs"]])
        for row in rows
    ]
    labelled += (
        Labelled(sources[row["source"]][row["line"] - 1]["caption"], "en", row["names"]) for row in training
    )
    held_out = [words_of(row["caption"]) for row in held_out_rows(data)]
    return [row for row in labelled if not resembles_any(words_of(row.caption), held_out)]


def held_out_rows(data: Path) -> list[Row]:
    return [
        *half_of(rows_of(data / "captions/press.jsonl"), held_out=True),
        *half_of(rows_of(data / "captions/languages.jsonl"), held_out=True),
        *sample_of("captions-held-out.jsonl", data),
    ]


def words_of(caption: str) -> set[str]:
    return set(re.findall(r"\w+", caption.lower()))


def resembles_any(words: set[str], others: list[set[str]]) -> bool:
    """Agencies give the photos of one event nearly the same caption."""
    return any(len(words & other) > MOST_SHARED * len(words | other) for other in others)


def accuracy(captions: list[Row]) -> str:
    count: Counter[str] = Counter()
    for reading, row in zip(parse_captions(row["caption"] for row in captions), captions, strict=True):
        wanted = {letters_of(person["name"]): person for person in row["pairs"]}
        count.update(languages=int(reading.language == row.get("language", "en")))
        count.update(true=len(wanted), given=len(reading.pairs))
        for pair in reading.pairs:
            if person := wanted.pop(letters_of(pair.name), None):
                count.update(names=1, pairs=pair.verb in (person["verbs"] or [None]))
                if position := person.get("position"):
                    count.update(placed=1, rightly_placed=pair.position == position)
    figures = [
        f"{len(captions)} captions, {count['languages']} in the right language, {count['true']} people"
    ]
    figures += (
        f"{kind} {count[kind] / count['given']:.3f} / {count[kind] / count['true']:.3f}"
        for kind in ("names", "pairs")
    )
    return "; ".join([*figures, f"positions {count['rightly_placed']} of {count['placed']}"])


def cues(labelled: list[Row]) -> str:
    """How many people of each labelled kind are marked as not pictured, and how many as mere mentions."""
    marks: dict[str, Counter[str]] = {
        kind: Counter() for kind in ("not pictured", "mentioned", "in the scene")
    }
    for reading, row in zip(parse_captions(row["caption"] for row in labelled), labelled, strict=True):
        wanted = {letters_of(person["name"]): person for person in row["pairs"]}
        for pair in reading.pairs:
            if person := wanted.get(letters_of(pair.name)):
                shown = "mentioned" if person["background"] else "in the scene"
                count = marks[shown if person["pictured"] else "not pictured"]
                count.update(
                    people=1, marked_absent=int(not pair.pictured), marked_background=int(pair.background)
                )
    return "".join(f"\n  {kind}: {dict(count)}" for kind, count in marks.items())


def captions_a_cpu_second(captions: list[Row]) -> float:
    start = time.process_time()
    return len(list(parse_captions(row["caption"] for row in captions))) / (time.process_time() - start)


def main(data: Path) -> None:
    sets = {
        name: rows_of(data / f"captions/{name}.jsonl")
        for name in ("labelled", "unlabelled", "press", "languages")
    }
    labelled = sets["labelled"]
    list(
        parse_captions(["Ann Lee waves.", "Ann Lee winkt.", "Ann Lee salue.", "Ann Lee saluda."])
    )  # loads the models
    # First, while the caches of words are cold.
    for name, captions in sets.items():
        print(f"{name}: {captions_a_cpu_second(captions):.0f} captions a CPU-second")

    print("precision / recall")
    print("labelled:", accuracy(labelled))
    for half, held_out in (("held-out half", True), ("development half", False)):
        print(f"press, {half}:", accuracy(half_of(sets["press"], held_out=held_out)))
        rows = half_of(sets["languages"], held_out=held_out)
        print(f"languages, {half}:", accuracy(rows))
        for language in ("de", "fr", "es"):
            print(f"  {language}:", accuracy([row for row in rows if row["language"] == language]))
    for name in SAMPLES:
        sample = sample_of(name, data)
        print(f"{name}:", accuracy(sample))
        print("  those that name somebody:", accuracy([row for row in sample if row["pairs"]]))
    print("cues in labelled:", cues(labelled))
    templated = [
        [{"name": pair["name"], "verbs": [pair["verb"]]} for pair in row["pairs"]]
        for row in rows_of(data / "news/actions.jsonl")
    ]
    texts = rows_of(data / "news/actions-text.jsonl")
    print(
        "templates:", accuracy([row | {"pairs": pairs} for row, pairs in zip(texts, templated, strict=True)])
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "data", type=Path, help="the folder that holds captions/, news/ and pages.truth.jsonl"
    )
    main(parser.parse_args().data)
