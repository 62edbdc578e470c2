"""Times the commands and pages that read: python benchmarks/queries.py FOLDER

A workspace of a million annotations is generated in FOLDER, unless one is there. It is laid out as a run
would leave it, with a news crawl's statistics: 2.4 persons a photo, 70% of them named, names and verbs by
Zipf's law, captions of 250 characters. Its photos are one small file, and it has no descriptors or model,
which no reader touches.
"""

import argparse
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from urllib.parse import urljoin
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import numpy as np
import psutil
import pyarrow as pa
import pyarrow.compute as pc
from PIL import Image

from wdw_core.learning.publishing import publish
from wdw_core.text.verb_classes import verb_classes
from wdw_core.workspace import schemas
from wdw_core.workspace.layout import Settings
from wdw_core.workspace.opening import open_or_create
from wdw_core.workspace.spans import key_ranges
from wdw_core.workspace.sql import connect
from wdw_core.workspace.switch import new_draft
from wdw_core.workspace.tables import ROW_GROUP, write_table

WDW = Path(sys.executable).with_name("wdw")
PERSONS_A_PHOTO, PHOTOS_A_SHARD, PHOTOS_A_PART = 2.4, 40_000, 17_000
FAMOUS = ["Barack Obama", "Angela Merkel", "Vladimir Putin", "Serena Williams", "Recep Tayyip Erdoğan"]
COMMANDS = [
    ["search", "obama waving"],
    ["search", "obama waving", "--json"],
    ["search", "merkel shook hands with putin"],
    ["search", "erdogan", "--since", "2015", "--min-confidence", "0.9"],
    ["search", "obamma"],
    ["search", "speaking"],
    ["search", "President Obama and Putin shaking hands"],
    ["search", "--caption", "trophy"],
    ["count", "--by", "name,verb"],
    ["count", "--by", "month", "--name", "obama"],
    ["count", "--by", "name,outlet", "--name", "obama", "--share", "--zeros"],
    ["count", "--by", "with", "obama waving"],
    ["diff"],
    ["audit", "--seed", "{number}"],
]
PAGES = [
    "/",
    "/?page=20",
    "/?text=obama+waving",
    "/?text=merkel+shook+hands+with+putin",
    "/?text=obamma",
    "/photo/{photo_id}",
    "/people",
    "/person?name=Barack+Obama",
    "/verbs",
    "/verb?verb=wave",
    "/review",
    "/changes",
    "/audit",
]
random = np.random.default_rng(0)
# It keeps the cookie that the printed address sets.
opener = build_opener(HTTPCookieProcessor(), ProxyHandler({}))


def zipf(size: int, count: int) -> np.ndarray:
    weights = 1 / np.arange(5, size + 5)
    return random.choice(size, count, p=weights / weights.sum())


def words(count: int) -> pa.Array:
    letters = np.array(list("eeeaaaiioouttnnssrrllhdcmpbgkvz" * 5 + "é"))[
        random.integers(156, size=(count, 9))
    ]
    lengths = random.integers(3, 10, count)
    return pa.array(["".join(word[:length]) for word, length in zip(letters.tolist(), lengths, strict=True)])


def phrases(vocabulary: pa.Array, count: int, length: int) -> pa.Array:
    chosen = vocabulary.take(zipf(len(vocabulary), count * length))
    return pc.binary_join(pa.ListArray.from_arrays(np.arange(count + 1) * length, chosen), " ")


def generate(root: Path, annotations: int) -> None:
    workspace = open_or_create(root).save(Settings(schemas.FORMAT_VERSION, "sface", "f32", 1, 1))
    Image.effect_noise((800, 600), 40).save(root / "photo.jpg")
    count, classes = int(annotations / PERSONS_A_PHOTO), verb_classes()
    vocabulary = words(annotations // 10)
    names = pa.concat_arrays([pa.array(FAMOUS), pc.utf8_title(phrases(vocabulary, annotations // 2, 2))])
    verbs = pa.array(["speak", "shake hands", "wave", *classes]).take(zipf(len(classes), annotations))
    photo = np.sort(np.concatenate([np.arange(count), random.integers(count, size=annotations - count)]))
    seen = {
        "photo": photo,
        "person": np.arange(annotations) - np.searchsorted(photo, photo),
        "listed": names.take(zipf(len(names), annotations)),
        "done": verbs,
        "class": [classes.get(verb, verb) for verb in verbs.to_pylist()],
        "chance": random.random(annotations),
        "confidence": random.beta(2, 0.2, annotations),
        **{corner: random.uniform(50, 400, annotations) for corner in ("x0", "y0")},
    }
    captions = pa.table({"photo": np.arange(count), "caption": phrases(vocabulary, count, 36)})
    database = connect(seen=pa.table(seen), captions=captions)
    database.execute(
        """CREATE TABLE documents AS
           SELECT *, md5('d' || photo) AS document_id, md5('p' || photo) AS photo_id,
               photo_id AS copy_group, 'crawl' AS source, 'photos/' || photo_id[:12] || '.jpg' AS file_name,
               DATE '2005-01-01' + (hash(photo) % 7000)::INT AS published, 'Outlet ' || photo % 300 AS outlet,
               'https://news.example/' || caption[:60] AS page_url, caption[:16] AS credit, $file AS location
           FROM captions ORDER BY photo_id""",
        {"file": str(workspace.root / "photo.jpg")},
    )
    database.execute(
        """CREATE TABLE persons AS SELECT photo_id, seen.*, x0 + 80 + chance AS x1, y0 + 99 + chance AS y1,
               if(chance < 0.7, listed, NULL) AS name, name AS mention, md5(name) AS name_id,
               if(chance < 0.45, done, NULL) AS verb, if(chance < 0.45, class, NULL) AS verb_class,
               if(chance > 0.4, class, NULL) AS action, if(chance > 0.4, chance, NULL) AS action_confidence,
               'model' AS labelled_by, person AS pair,
               if(confidence < 0.99, [{'person': (person = 0)::INT, 'probability': 1 - confidence}], [])
                   AS runners_up
           FROM seen JOIN documents USING (photo)"""
    )

    def write(query: str, schema: pa.Schema, path: Path, row_group: int | None = None) -> None:
        found = database.sql(query).to_arrow_table()
        columns = [
            found[name] if name in found.schema.names else pa.nulls(len(found)) for name in schema.names
        ]
        write_table(pa.table(columns, schema.names).cast(schema), path, row_group)

    write("FROM documents", schemas.DOCUMENTS, workspace.documents.path, 4096)
    workspace.documents.write(workspace.documents.dataset().to_batches())  # This cuts them into parts.
    draft = new_draft(workspace)
    draft.model_folder.mkdir(parents=True)
    for span in key_ranges(-(-count // PHOTOS_A_SHARD)):
        rows = f"""FROM persons JOIN documents USING (photo_id, photo)
            WHERE photo_id >= '{span.start}' AND photo_id < '{span.stop}' ORDER BY photo_id, person"""
        for table, query, schema in (
            ("annotations", rows, schemas.ANNOTATIONS),
            ("pairs", f"SELECT * REPLACE (listed AS name, listed AS mention) {rows}", schemas.PAIRS),
            ("bound", f"{rows} LIMIT 0", schemas.CONSTRAINED),
        ):
            write(
                query,
                schema,
                draft.uncorrected.folder / f"{table}.parquet" / f"{span.start}-{draft.folder.name}.parquet",
            )
    # Photos are looked at in the crawl's order, so each of these parts spans all ids.
    for start in range(0, count, PHOTOS_A_PART):
        query = f"""SELECT photo_id, 800 AS width, 600 AS height, list(struct_pack(x0, y0, x1, y1,
                skeleton := [random()::FLOAT FOR joint IN range(75)])) AS persons
            FROM persons WHERE photo // {PHOTOS_A_PART} = {start // PHOTOS_A_PART} GROUP BY 1 ORDER BY 1"""
        write(query, schemas.PHOTOS, workspace.photos.path / f"{start}.parquet", ROW_GROUP)
    publish(workspace, draft, {})


def report(title: str, action: Callable[[int], object], cpu: Callable[[], float], repeats: int) -> None:
    def timed() -> Iterator[tuple[float, float]]:
        for number in range(2, repeats + 2):
            wall, used = time.perf_counter(), cpu()
            action(number)
            yield 1000 * (time.perf_counter() - wall), 1000 * (cpu() - used)

    walls, cpus = zip(*timed(), strict=True)
    print(f"{title:<62}{walls[0]:>8.0f}{median(walls):>8.0f}{median(cpus):>8.0f}", flush=True)


def measure(root: Path, repeats: int, commands: list[list[str]], pages: list[str]) -> None:
    """A "{number}" in a command or a page counts its repeats."""
    print(f"{'milliseconds':<62}{'first':>8}{'median':>8}{'CPU':>8}")
    for arguments in [["--help"], *commands]:
        run = partial(run_command, arguments, root if arguments in commands else None)
        report(f"wdw {' '.join(arguments)}", run, cpu_of_commands, repeats)

    [(photo_id,)] = connect().sql("SELECT md5('p1')").fetchall()
    command = [WDW, "serve", "--port", "0", "--workspace", root]
    with psutil.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = next(word for word in server.stdout.readline().split() if "://" in word)
            fetch(address.replace("/?", "/skipped?"))
            for page in pages:
                get = partial(fetch, urljoin(address, page.replace("{photo_id}", photo_id)))
                report(page, get, lambda: sum(server.cpu_times()[:2]), repeats)
            print(f"The server holds {server.memory_info().rss / 1e6:.0f} MB.")
        finally:
            server.terminate()


def cpu_of_commands() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def run_command(arguments: list[str], root: Path | None, number: int) -> None:
    words = [word.format(number=number) for word in arguments]
    subprocess.run([WDW, *words, *(["--workspace", root] if root else [])], check=True, capture_output=True)


def fetch(address: str, number: int = 0) -> bytes:
    with opener.open(address.format(number=number)) as response:
        return response.read()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--annotations", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    if not (options.folder / "current").exists():
        generate(options.folder, options.annotations)
    measure(options.folder, options.repeats, COMMANDS, PAGES)
