"""Times the whole command against the stock-library script, with two workers each.

python benchmarks/speed.py SHARED FOLDER PEER_PYTHON [small] [news] [large] [workers] [memory]
    [--rounds 3] [--every 1]

PEER_PYTHON is an interpreter with the dependencies that tools/peer.py lists. Each round runs everything that
is compared, so a ratio is of runs made together. The figures are medians over the rounds. `--every 5` takes
every fifth news photo; starting then weighs more, so the ratios are lower.
"""

import argparse
import json
import os
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from measuring import WDW, Measured, measure
from PIL import Image

FACES = ("dlib", "sface")


def run(source: Path, faces: str, workers: int = 2, afresh: bool = True) -> Measured:
    workspace = folder / f"workspace-{source.stem}-{faces}"
    if afresh:
        shutil.rmtree(workspace, ignore_errors=True)
    return measure(WDW, "run", source, "--workspace", workspace, "--faces", faces, "--workers", workers)


def in_rounds(*commands: Callable[[], Measured]) -> list[tuple[float, ...]]:
    """The seconds of each command in each round."""
    return list(zip(*([command().seconds for command in commands] for _ in range(args.rounds)), strict=True))


def ratio(slow: tuple[float, ...], fast: tuple[float, ...]) -> str:
    ratios = [one / other for one, other in zip(slow, fast, strict=True)]
    return f"{median(ratios):.2f} times ({min(ratios):.2f} to {max(ratios):.2f})"


def against_the_peer(source: Path, photos: int) -> None:
    script = partial(measure, args.peer_python, shared / "tools" / "peer.py", "opencv", source)
    peer, *ours = in_rounds(script, *(partial(run, source, faces) for faces in FACES))
    say(f"{source.name}, {photos} photos: the peer takes {median(peer):.1f} s")
    for faces, seconds in zip(FACES, ours, strict=True):
        typical = median(seconds)
        say(f"  {faces}: {typical:.1f} s, {photos / typical:.1f} a second, {ratio(peer, seconds)}")


def manifest(name: str, rows: list[dict]) -> Path:
    (path := folder / name).write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def news_rows(stem: str = "names") -> list[dict]:
    rows = map(json.loads, (news / f"{stem}.jsonl").read_text().splitlines())
    return [row | {"file_name": str(news / row["file_name"])} for row in rows]


def altered_copies(name: str, photos: list[Path], count: int) -> Path:
    """Each copy is cropped a little differently."""
    (target := folder / name).mkdir(exist_ok=True)
    for number in range(count):
        if not (path := target / f"{number:05}.jpg").exists():
            with Image.open(photos[number % len(photos)]) as image:
                margin = number // len(photos)
                image.convert("RGB").crop((margin, margin, *image.size)).save(path, quality=90)
    return target


def ten_photos() -> Path:
    return manifest("ten.jsonl", news_rows("actions-text")[:10])


def small() -> None:
    rounds = in_rounds(*(partial(run, ten_photos(), faces) for faces in FACES))
    for faces, seconds in zip(FACES, rounds, strict=True):
        say(f"10 captioned photos, {faces}: {median(seconds):.1f} s")


def on_news() -> None:
    rows, later = news_rows()[:: args.every], news_rows("recognize")
    against_the_peer(manifest("names.jsonl", rows), len(rows))

    def again(added: int) -> Measured:
        rows.extend(later.pop() for _ in range(added))
        return run(manifest("names.jsonl", rows), "sface", afresh=False)

    unchanged, grown = map(median, in_rounds(partial(again, 0), partial(again, len(rows) // 100)))
    say(f"an unchanged rerun: {unchanged:.1f} s; with 1% new photos: {grown:.1f} s")


def large() -> None:
    against_the_peer(altered_copies("large", sorted((shared / "data" / "large").iterdir()), 400), 400)


def workers() -> None:
    source = manifest("all.jsonl", news_rows()[:: args.every])
    one, two = in_rounds(*(partial(run, source, "dlib", count) for count in (1, 2)))
    say(f"dlib: {median(one):.1f} s with one worker, {median(two):.1f} s with two, {ratio(one, two)}")


def memory() -> None:
    measured = run(altered_copies("many", sorted((news / "photos").iterdir()), 20_000), "dlib")
    sizes = [measured.worker_bytes[len(measured.worker_bytes) * tenth // 10] / 1e6 for tenth in range(1, 10)]
    say(f"20,000 photos in {measured.seconds:.0f} s; MB of a worker at each tenth: {[*map(round, sizes)]}")


def say(line: str) -> None:
    print(line, flush=True)


PARTS = {"small": small, "news": on_news, "large": large, "workers": workers, "memory": memory}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("peer_python")
    parser.add_argument("parts", nargs="*", default=list(PARTS))
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--every", type=int, default=1)
    args = parser.parse_intermixed_args()
    shared, folder = args.shared.resolve(), args.folder.resolve()
    news, parts = shared / "data" / "news", [PARTS[part] for part in args.parts]
    os.environ["WDW_MODELS"] = str(shared / "models")
    folder.mkdir(parents=True, exist_ok=True)
    for faces in FACES:  # A machine's first run fetches and compiles the networks.
        run(ten_photos(), faces)
    for part in parts:
        part()
