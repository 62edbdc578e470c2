"""Where the time of looking at a photo goes: CPU milliseconds a photo, by step, on one thread.

python benchmarks/vision_steps.py FOLDER [--faces sface] [--precision int8] [--limit 200]
"""

import argparse
import cProfile
import pstats
import time
from pathlib import Path

from wdw_core.vision.look import Vision
from wdw_core.vision.options import FACE_OPTIONS
from wdw_core.vision.precision import best_precision

STEPS = {
    "decode": "decode_at_least",
    "find faces": "find",
    "describe": "describe",
    "pose": "estimate",
    "in all": "look",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--faces", choices=FACE_OPTIONS, default="sface")
    parser.add_argument("--precision", choices=["mixed", "bf16", "int8", "f32"])
    parser.add_argument("--limit", type=int, default=200)
    args = parser.parse_args()
    paths = sorted(args.folder.glob("*.jp*g"))
    paths = paths[:: max(1, len(paths) // args.limit)][: args.limit]

    precision = args.precision or best_precision()
    began = time.process_time()
    vision = Vision(args.faces, precision)
    print(f"{args.faces}, {precision}: built in {time.process_time() - began:.2f} s")
    with cProfile.Profile(time.process_time) as profile:
        persons = sum(len(vision.look(path.read_bytes()).persons) for path in paths)
    functions = pstats.Stats(profile).get_stats_profile().func_profiles
    print(f"{len(paths)} photos, {persons / len(paths):.2f} persons in each")
    for step, function in STEPS.items():
        print(f"{step:<12}{1000 * functions[function].cumtime / len(paths):7.1f} ms")


if __name__ == "__main__":
    main()
