"""Times `wdw learn` on generated persons and pairs with a news crawl's statistics.

python benchmarks/scale.py FOLDER [DOCUMENTS ...]
"""

import shutil
import sys
from pathlib import Path
from statistics import median

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from measuring import WDW, measure

from wdw_core.model.arrays import owners_of, ranks_of, unit
from wdw_core.vision.options import VERSION
from wdw_core.vision.persons import JOINTS
from wdw_core.vision.sizes import POSE_SIZE
from wdw_core.vision.turns import NO_TURN
from wdw_core.workspace import schemas
from wdw_core.workspace.columns import vectors
from wdw_core.workspace.layout import Settings
from wdw_core.workspace.opening import open_or_create, open_workspace

BATCH = 25_000
# Over half of the names have no verb, and the commonest verbs show in no pose.
VERBS = {None: 0.55, "speak": 0.12, "attend": 0.1, "arrive": 0.06, "wave": 0.05, "hold": 0.06, "hug": 0.06}
FIRST_SHOWN = 4
SYLLABLES = np.array([a + b for a in "bdfklmnprstv" for b in "aeiou"], object)


def generate(root: Path, count: int) -> None:
    workspace = open_or_create(root).save(Settings(1, "sface", "f32", VERSION, 0))
    chance = np.random.default_rng(0)
    ids = sorted(chance.bytes(16).hex() for _ in range(count))
    with pq.ParquetWriter(workspace.documents.path, schemas.DOCUMENTS, compression="zstd") as writer:
        for start in range(0, count, BATCH):
            documents, photos = batch(chance, ids[start : start + BATCH], count)
            writer.write_table(documents, 4096)
            workspace.photos.append(photos)


def batch(chance: np.random.Generator, ids: list[str], corpus: int) -> tuple[pa.Table, pa.Table]:
    """Two names a caption, of which 42% have no face; 14% of faces have no name."""
    pair_count = chance.choice([1, 2, 3, 4, 5], len(ids), p=[0.33, 0.40, 0.18, 0.06, 0.03])
    document, rank = owners_of(pair_count), ranks_of(pair_count)
    who, verb = someone(chance, len(rank), corpus), chance.choice(len(VERBS), len(rank), p=[*VERBS.values()])
    pictured = chance.random(len(rank)) < np.where(rank == 0, 0.85, 0.32)
    strangers = np.flatnonzero(chance.random(len(ids)) < 0.19)

    order = np.lexsort((chance.random(pictured.sum() + len(strangers)), np.r_[document[pictured], strangers]))
    face = np.r_[who[pictured], 4 * corpus + chance.integers(1 << 30, size=len(strangers))][order]
    action = np.r_[verb[pictured], 0 * strangers][order]
    person_count = np.bincount(np.r_[document[pictured], strangers], minlength=len(ids))
    x = (ranks_of(person_count) + 0.5) * 1000 / np.repeat(person_count, person_count)
    half = chance.uniform(50, 90, len(x))
    poses = (
        np.random.default_rng(1).normal(size=(len(VERBS), POSE_SIZE))
        * (np.arange(len(VERBS)) >= FIRST_SHOWN)[:, None]
    )
    persons = [
        x - half,
        200 - half,
        x + half,
        200 + half,
        *(chance.normal(m, 0.03, len(x)) for m in (0.9, -1, 0)),
    ]
    persons = [pa.array(column, pa.float32()) for column in persons] + [
        vectors(rows.astype(np.float16))
        for rows in (
            unit(unit(own_face(face)) + 0.7 * unit(chance.standard_normal((len(x), 128), np.float32))),
            chance.random((len(x), len(JOINTS) * 3), np.float32),
            0.15 * poses[action] + chance.standard_normal((len(x), POSE_SIZE), np.float32),
        )
    ]
    prints = [chance.bytes(32) for _ in ids]
    photos = [ids, [1000] * len(ids), [700] * len(ids), prints, nested(persons, schemas.PERSON, person_count)]
    photos.append([NO_TURN] * len(ids))

    said = [spelt(who), np.array([*VERBS], object)[verb], [None] * len(who), rank >= 0, rank < 0]
    pair = schemas.DOCUMENTS.field("pairs").type.value_type
    columns = dict.fromkeys(("document_id", "photo_id", "file_name", "location"), ids)
    columns["pairs"] = nested(
        [pa.array(c, f.type) for c, f in zip(said, pair, strict=True)], pair, pair_count
    )
    columns["caption"] = [f"{key} " * 7 for key in ids]  # as long as a real one
    documents = {
        field.name: columns.get(field.name, pa.nulls(len(ids), field.type)) for field in schemas.DOCUMENTS
    }
    return pa.table(documents, schema=schemas.DOCUMENTS), pa.table(photos, schema=schemas.PHOTOS)


def someone(chance: np.random.Generator, count: int, corpus: int) -> np.ndarray:
    """Person 0 is in 5% of captions. Regulars follow Zipf's law, and most people come once."""
    regulars = np.exp(chance.uniform(0, np.log(corpus), count)).astype(int)
    who = np.where(chance.random(count) < 0.6, regulars, chance.integers(corpus, 4 * corpus, count))
    return np.where(chance.random(count) < 0.025, 0, who)


def own_face(who: np.ndarray) -> np.ndarray:
    return np.sin(who[:, None] * np.random.default_rng(2).uniform(1, 1000, 128)).astype(np.float32)


def spelt(who: np.ndarray) -> np.ndarray:
    digits = [SYLLABLES[who * 7919 // len(SYLLABLES) ** place % len(SYLLABLES)] for place in range(6)]
    return digits[0] + digits[1] + " " + digits[2] + digits[3] + digits[4] + digits[5]


def nested(columns: list[pa.Array], kind: pa.StructType, counts: np.ndarray) -> pa.Array:
    offsets = np.r_[0, np.cumsum(counts)].astype(np.int32)
    return pa.ListArray.from_arrays(offsets, pa.StructArray.from_arrays(columns, fields=list(kind)))


def generated(folder: Path, count: int) -> Path:
    if not (root := folder / str(count)).exists():
        generate(draft := root.with_suffix(".draft"), count)
        shutil.move(draft, root)
    return root


def main(folder: Path, counts: list[int]) -> None:
    for count in counts:
        root = generated(folder, count)
        runs = [measure(WDW, "learn", "--workspace", root, "--workers", 2) for _ in range(3)]
        seconds, gigabytes = [run.seconds for run in runs], [max(run.total_bytes) / 1e9 for run in runs]
        summary = open_workspace(root).result.summary
        iterations = len(summary.learning["iterations"])
        print(
            f"{count:,} documents, {summary.people:,} people, {iterations} iterations:",
            f"{median(seconds):.1f} s of {np.round(seconds, 1)},",
            f"{median(gigabytes):.2f} GB of {np.round(gigabytes, 2)}",
            flush=True,
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]), [int(count) for count in sys.argv[2:]] or [100_000, 1_000_000])
