"""Times the whole command against the stock-library script, with two workers each.

python benchmarks/speed.py SHARED FOLDER PEER_PYTHON [small] [news] [large] [workers] [memory]

PEER_PYTHON is an interpreter with the dependencies that tools/peer.py lists.
"""

import json
import os
import shutil
import sys
from pathlib import Path

from measuring import WDW, Measured, measure
from PIL import Image

FACES = ("dlib", "sface")


def run(source: Path, faces: str, workers: int = 2, afresh: bool = True) -> Measured:
    workspace = folder / f"workspace-{source.stem}-{faces}"
    if afresh:
        shutil.rmtree(workspace, ignore_errors=True)
    return measure(WDW, "run", source, "--workspace", workspace, "--faces", faces, "--workers", workers)


def against_the_peer(source: Path, photos: int) -> None:
    peer = measure(peer_python, shared / "tools" / "peer.py", "opencv", source).seconds
    say(f"{source.name}: the peer takes {peer:.1f} s, {photos / peer:.1f} photos a second")
    for faces in FACES:
        seconds = run(source, faces).seconds
        say(f"  {faces}: {seconds:.1f} s, {photos / seconds:.1f} a second, {peer / seconds:.2f} times")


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


def small() -> None:
    source = manifest("ten.jsonl", news_rows("actions-text")[:10])
    for faces in FACES:
        seconds = sorted(run(source, faces).seconds for _ in range(3))[1]
        say(f"10 captioned photos, {faces}: {seconds:.1f} s, the median of three")


def on_news() -> None:
    rows = news_rows()
    against_the_peer(source := manifest("names.jsonl", rows), len(rows))
    say(f"an unchanged rerun: {run(source, 'sface', afresh=False).seconds:.1f} s")
    manifest("names.jsonl", rows + news_rows("recognize")[: len(rows) // 100])
    say(f"with 1% new photos: {run(source, 'sface', afresh=False).seconds:.1f} s")


def large() -> None:
    against_the_peer(altered_copies("large", sorted((shared / "data" / "large").iterdir()), 400), 400)


def workers() -> None:
    source = manifest("all.jsonl", news_rows())
    one, two = (run(source, "dlib", count).seconds for count in (1, 2))
    say(f"the news photos, dlib: {one:.1f} s with one worker, {two:.1f} s with two, {one / two:.2f} times")


def memory() -> None:
    measured = run(altered_copies("many", sorted((news / "photos").iterdir()), 20_000), "dlib")
    sizes = [measured.worker_bytes[len(measured.worker_bytes) * tenth // 10] / 1e6 for tenth in range(1, 10)]
    say(f"20,000 photos in {measured.seconds:.0f} s; MB of a worker at each tenth: {[*map(round, sizes)]}")


def say(line: str) -> None:
    print(line, flush=True)


if __name__ == "__main__":
    shared, folder, peer_python = Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve(), sys.argv[3]
    news, parts = shared / "data" / "news", {"small": small, "news": on_news, "large": large}
    parts |= {"workers": workers, "memory": memory}
    os.environ["WDW_MODELS"] = str(shared / "models")
    folder.mkdir(parents=True, exist_ok=True)
    for part in sys.argv[4:] or parts:
        parts[part]()
