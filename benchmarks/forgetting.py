"""Prints what `wdw forget --yes` would erase and leave, on the news photos.

python benchmarks/forgetting.py SHARED FOLDER
"""

import sys
from collections import Counter
from pathlib import Path

from scoring import Bench, print_table

from wdw_core.corrections.forgetting.found import Finding
from wdw_core.store.review.forget import find_to_forget
from wdw_core.workspace.opening import open_workspace
from wdw_core.workspace.rows import box_of


def measure(bench: Bench, faces: str, ranks: slice) -> list[str]:
    root = bench.workspace(bench.news / "names.jsonl", faces)
    people, _ = bench.scorer.match(root / "annotations.parquet", bench.news / "names.truth.jsonl")
    people = [(true["identity"], row) for true, row in people if true["identity"] and row]
    counts: Counter[str] = Counter()
    for identity, _ in Counter(identity for identity, _ in people).most_common()[ranks]:
        names = Counter(row["name"] for who, row in people if who == identity and row["name"])
        if not names:
            continue
        name = names.most_common(1)[0][0]
        person = find_to_forget(open_workspace(root), name)
        erased = {
            (face.photo_id, face.box) for face, found in person.faces.items() if found >= Finding.PROBABLY
        }
        counts.update(people=1, unsure=len(person.unsure))
        for who, row in people:
            is_theirs = who == identity or bench.scorer.is_person(who, name)
            is_erased = (row["photo_id"], box_of(row)) in erased
            counts.update(
                theirs=is_theirs, left=is_theirs and not is_erased, others=is_erased and not is_theirs
            )
    return [f"`{faces}`", *(f"{counts[key]:,}" for key in ("people", "theirs", "left", "others", "unsure"))]


if __name__ == "__main__":
    bench = Bench(*(Path(argument).resolve() for argument in sys.argv[1:]))
    # The thresholds were chosen on people at the odd ranks.
    rows = [measure(bench, faces, slice(0, 400, 4)) for faces in ("sface", "dlib")]
    print_table(["model", "people", "their faces", "left", "others' faces erased", "asked about"], rows)
