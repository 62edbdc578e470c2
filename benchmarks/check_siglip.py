"""Checks SigLIP's vectors and speed, as we run it, against `transformers` on one thread.

    python benchmarks/check_siglip.py FOLDER --reference-python ENVIRONMENT/bin/python

That environment holds `torch`, `transformers` and `pillow`. To stand in for a CPU that has only AVX2, set
ONEDNN_MAX_CPU_ISA=AVX2 ATEN_CPU_CAPABILITY=avx2 MKL_ENABLE_INSTRUCTIONS=AVX2.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from scoring import print_table

from wdw_core.model.arrays import row_dots, unit
from wdw_core.vision.precision import claimed_precisions
from wdw_core.vision.siglip.images import ImageTower
from wdw_core.vision.siglip.texts import text_vectors
from wdw_core.workspace.vectors import to_bytes

TEXTS = ["A person waves to the crowd.", "Händeschütteln", "deux femmes s'embrassent", "握手", "long " * 100]
FACES = [(50, 50, 100, 100), (200, 50, 250, 100)]
# The precision, whether tokens are merged, and the least mean cosine that passes.
WAYS = [("f32", False, 0.998), ("bf16", False, 0.998), ("int8", False, 0.99), ("int8", True, 0.94)]


def reference_side(python: Path, photos: list[Path]) -> dict[str, np.ndarray]:
    with tempfile.TemporaryDirectory() as scratch:
        given, output = {"photos": list(map(str, photos)), "texts": TEXTS}, Path(scratch, "out.npz")
        command = [python, Path(__file__).with_name("siglip_reference.py"), output]
        subprocess.run(command, input=json.dumps(given), text=True, check=True)
        return dict(np.load(output))


def our_side(tower: ImageTower, photos: list[Path]) -> tuple[np.ndarray, float]:
    """The photos' vectors as they are stored, and the median CPU time for a photo with two persons."""
    vectors, seconds = [], []
    for data in map(Path.read_bytes, photos):
        start = time.process_time()
        vectors.append(to_bytes(tower.see(data, FACES))[0].astype(float))
        seconds.append(time.process_time() - start)
    return unit(np.array(vectors)), float(np.median(seconds))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--reference-python", type=Path, required=True)
    parser.add_argument("--limit", type=int, default=30)
    args = parser.parse_args()
    photos = sorted(args.folder.glob("*.jp*g"))[: args.limit]
    theirs = reference_side(args.reference_python, photos)
    their_time, of_texts = np.median(theirs["seconds"]), row_dots(text_vectors(TEXTS), unit(theirs["texts"]))
    rows, failed = [["`transformers`", "", "", f"{1000 * their_time:.0f}", "1"]], of_texts.min() < 0.9999
    for precision, merges, least in WAYS:
        if precision == "bf16" and ("bf16" not in claimed_precisions() or "ONEDNN_MAX_CPU_ISA" in os.environ):
            continue
        vectors, seconds = our_side(ImageTower(precision, merges), photos)
        cosines = row_dots(vectors, unit(theirs["photos"]))
        figures = f"{cosines.mean():.4f} {cosines.min():.4f} {1000 * seconds:.0f} {their_time / seconds:.1f}"
        rows.append([f"`{precision}`" + ", tokens merged" * merges, *figures.split()])
        failed |= cosines.mean() < least
    print_table(["photos", "mean cosine", "worst", "CPU ms", "speed"], rows)
    print(f"Texts: the worst cosine is {of_texts.min():.5f}.", "FAILED" * int(failed))
    sys.exit(int(failed))


if __name__ == "__main__":
    main()
