"""Measures the caption parser: python benchmarks/captions.py DATA_FOLDER

docs/results.md describes the sets and the measures.
"""

import argparse
import json
import time
from collections import Counter
from pathlib import Path
from typing import Any

from wdw_core.captions.parse import parse_captions

Row = dict[str, Any]
# Labels without their captions, which are other people's: each row gives a line of the source file.
SAMPLES = {
    "captions-held-out.jsonl": "captions/unlabelled.jsonl",
    "captions-sample.jsonl": "captions/unlabelled.jsonl",
    "captions-pages.jsonl": "pages.truth.jsonl",
}


def rows_of(path: Path) -> list[Row]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def letters_of(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))


def accuracy(captions: list[Row], labels: list[list[Row]]) -> str:
    count: Counter[str] = Counter()
    for reading, people in zip(parse_captions(row["caption"] for row in captions), labels, strict=True):
        wanted = {letters_of(person["name"]): person for person in people}
        count.update(true=len(wanted), given=len(reading.pairs))
        for pair in reading.pairs:
            if person := wanted.pop(letters_of(pair.name), None):
                count.update(names=1, pairs=pair.verb in (person["verbs"] or [None]))
                if position := person.get("position"):
                    count.update(placed=1, rightly_placed=pair.position == position)
    figures = [f"{len(captions)} captions, {count['true']} people"]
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
    next(parse_captions(["Loads the model."]))
    start = time.process_time()
    return len(list(parse_captions(row["caption"] for row in captions))) / (time.process_time() - start)


def main(data: Path) -> None:
    labelled, unlabelled = (rows_of(data / f"captions/{name}.jsonl") for name in ("labelled", "unlabelled"))
    # First, while the caches of words are cold.
    for name, captions in (("labelled", labelled), ("unlabelled", unlabelled)):
        print(f"{name}: {captions_a_cpu_second(captions):.0f} captions a CPU-second")

    print("precision / recall")
    print("labelled:", accuracy(labelled, [row["pairs"] for row in labelled]))
    for name, source in SAMPLES.items():
        sample, captions = rows_of(Path(__file__).with_name(name)), rows_of(data / source)
        naming = [row for row in sample if row["pairs"]]
        for title, rows in ((name, sample), ("  those that name somebody", naming)):
            sampled = [captions[row["line"] - 1] for row in rows]
            print(f"{title}:", accuracy(sampled, [row["pairs"] for row in rows]))
    print("cues in labelled:", cues(labelled))
    templated = [
        [{"name": pair["name"], "verbs": [pair["verb"]]} for pair in row["pairs"]]
        for row in rows_of(data / "news/actions.jsonl")
    ]
    print("templates:", accuracy(rows_of(data / "news/actions-text.jsonl"), templated))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "data", type=Path, help="the folder that holds captions/, news/ and pages.truth.jsonl"
    )
    main(parser.parse_args().data)
