"""Prints the table of docs/results.md on namesakes, and on names that are written in two ways.

python benchmarks/namesakes.py SHARED FOLDER [SEED]
"""

import json
import random
import shutil
import sys
from collections import Counter, defaultdict
from pathlib import Path

import pyarrow.parquet as pq
from scoring import Bench, learn_here, print_table

from wdw_core.model.options import LearningOptions

PAIRS = 20
SIZES = {"8 photos or more": range(8, 1000), "4 to 7 photos": range(4, 8)}
MOST = 0.8
"""A person is kept whole if this share of their faces has one id."""


def linked_faces(bench: Bench, root: Path) -> dict[str, list[dict]]:
    """For each true person, the rows of their faces that the model has linked to a name."""
    faces = defaultdict(list)
    for true, row in bench.scorer.match(root / "annotations.parquet", bench.news / "names.truth.jsonl")[0]:
        if true["mention"] and row.get("mention"):
            faces[true["identity"]].append(row)
    return faces


def recurring_people(bench: Bench, photos: range) -> dict[str, Counter]:
    """Those with so many photos, each with the mentions that are theirs alone."""
    mentions, owners = defaultdict(Counter), defaultdict(set)
    for photo in bench.scorer.read_rows(bench.news / "names.truth.jsonl"):
        for true in filter(lambda true: true["mention"], photo["people"]):
            mentions[true["identity"]][true["mention"]] += 1
            owners[true["mention"]].add(true["identity"])
    own = {
        person: Counter({text: n for text, n in texts.items() if owners[text] == {person} and " " in text})
        for person, texts in sorted(mentions.items())
    }
    return {person: texts for person, texts in own.items() if texts.total() in photos}


def relabelled(bench: Bench, faces: str, rename) -> Path:
    """A new workspace of names.jsonl, in which `rename` has rewritten each name."""
    rows = bench.scorer.read_rows(bench.news / "names.jsonl")
    for row in rows:
        row["file_name"] = str(bench.news / row["file_name"])
        row["pairs"] = [pair | {"name": rename(pair["name"])} for pair in row["pairs"]]
    (manifest := bench.folder / "renamed.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    shutil.rmtree(bench.folder / f"renamed-{faces}", ignore_errors=True)
    return bench.workspace(manifest, faces)


def main_id(rows: list[dict], mentions: set[str]) -> str | None:
    """The id that most of the faces with one of these mentions have, if they have one."""
    rows = [row for row in rows if row["mention"] in mentions]
    [(name_id, count)] = Counter(row["name_id"] for row in rows).most_common(1) or [(None, 0)]
    return name_id if count >= MOST * len(rows) else None


def namesakes_split(bench: Bench, faces: str, photos: range, chance: random.Random) -> str:
    people = recurring_people(bench, photos)
    chosen = chance.sample(list(people), 2 * PAIRS)
    pairs = list(zip(chosen[::2], chosen[1::2], strict=True))
    names = {text: people[a].most_common(1)[0][0] for a, b in pairs for text in (*people[a], *people[b])}
    found = linked_faces(bench, relabelled(bench, faces, lambda name: names.get(name, name)))
    shared = set(names.values())
    ids = [{main_id(found[person], shared) for person in pair} - {None} for pair in pairs]
    return f"{sum(len(both) == 2 for both in ids)} of {PAIRS}"


def first_names_joined(bench: Bench, faces: str, chance: random.Random) -> str:
    people = recurring_people(bench, SIZES["8 photos or more"])
    chosen = chance.sample(list(people), 2 * PAIRS)
    names = {text for person in chosen for text in people[person]}

    def rename(name: str) -> str:
        return name.split()[0] if name in names and chance.random() < 1 / 3 else name

    found = linked_faces(bench, relabelled(bench, faces, rename))
    mentions = names | {name.split()[0] for name in names}
    return f"{sum(bool(main_id(found[person], mentions)) for person in chosen)} of {len(chosen)}"


def names_split(bench: Bench, faces: str) -> str:
    root = learn_here(bench.workspace(bench.news / "names.jsonl", faces), LearningOptions())
    rows = pq.read_table(root / "annotations.parquet").to_pylist()
    ids = Counter(name for name, _ in {(row["name"], row["name_id"]) for row in rows if row["name"]})
    return ", ".join(sorted(name for name, count in ids.items() if count > 1)) or "none"


def measure(bench: Bench, faces: str, seed: str) -> dict[str, str]:
    table = {
        f"pairs with {label} each, split rightly": namesakes_split(bench, faces, photos, random.Random(seed))
        for label, photos in SIZES.items()
    }
    table["people kept whole when a third of their captions give only the first name"] = first_names_joined(
        bench, faces, random.Random(seed)
    )
    return table | {"names that are split in the set as it is": names_split(bench, faces)}


if __name__ == "__main__":
    bench = Bench(*(Path(argument).resolve() for argument in sys.argv[1:3]))
    sface, dlib = (measure(bench, faces, "".join(sys.argv[3:]) or "published") for faces in ("sface", "dlib"))
    print_table(["", "`sface`", "`dlib`"], [[key, sface[key], dlib[key]] for key in sface])
