"""Measures how many captions a harvest finds on saved pages: python benchmarks/pages.py SHARED

The pages are also scored with their hints taken away, which shows how much rests on layout alone.
The pages in `written_pages` were written by a language model to imitate news sites.
"""

import argparse
import gzip
import re
import subprocess
import sys
from collections.abc import Callable
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

from wdw_core.sources.harvest import HarvestOptions, harvest

NAMING_ATTRIBUTE = re.compile(rb'(\s(?:class|id|itemprop|data-testid|data-component)=")([^"]*)')


def scramble_names(page: bytes) -> bytes:
    """Replaces each class name by digits. Equal names stay equal."""

    def digits(name: bytes) -> bytes:
        return b"%d" % int.from_bytes(sha256(name).digest()[:4])

    return NAMING_ATTRIBUTE.sub(lambda found: found[1] + b" ".join(map(digits, found[2].split())), page)


def leave_only_layout(page: bytes) -> bytes:
    """Also turns figures and their captions into plain boxes, and disables JSON-LD and `data-caption`."""
    page = re.sub(rb"(</?)fig(?:ure|caption)\b", rb"\1div", scramble_names(page))
    return re.sub(rb"ld\+json|data-(?:image-)?caption", b"unknown", page)


VARIANTS: dict[str, Callable[[bytes], bytes]] = {
    "as saved": bytes,
    "class names scrambled": scramble_names,
    "layout only": leave_only_layout,
}


def score(pages: Path, truth: Path, shared: Path) -> str:
    with TemporaryDirectory() as crawl:
        manifest = harvest([str(pages)], crawl, HarvestOptions(download=False)).manifest
        command = [sys.executable, shared / "tools/score.py", "pages", manifest, truth]
        return subprocess.check_output(command, text=True).strip()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    shared = parser.parse_args().shared
    for name, change in VARIANTS.items():
        with TemporaryDirectory() as folder:
            for path in (shared / "data/pages").glob("*.html.gz"):
                Path(folder, path.stem).write_bytes(change(gzip.decompress(path.read_bytes())))
            print(f"{name:22}", score(Path(folder), shared / "data/pages.truth.jsonl", shared))
    for truth in sorted(Path(__file__).with_name("written_pages").glob("*.truth.jsonl")):
        part = truth.name.removesuffix(".truth.jsonl")
        print(f"{'written, ' + part:22}", score(truth.with_name(part), truth, shared))
