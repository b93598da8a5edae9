"""Runs the chosen parts of the benchmark, and prints their tables as Markdown."""

import argparse
import importlib
import os
import tempfile
from pathlib import Path

from timing import Setup

PARTS = ["scoring", "library", "building", "scale"]

parser = argparse.ArgumentParser(description=__doc__)
for option in ["--abag", "--kernels", "--mirror"]:
    parser.add_argument(option, type=Path, required=True)
parser.add_argument("parts", nargs="*", help=f"some of {', '.join(PARTS)}; all by default")
arguments = parser.parse_args()
if unknown := set(arguments.parts) - set(PARTS):
    parser.error(f"no part is called {unknown.pop()}")

for part in arguments.parts or PARTS:
    # The peers read these as they load. An idle thread that spins would count against them.
    for variable in ["RAYON_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"]:
        os.environ[variable] = str(os.cpu_count() if part == "scale" else 1)
    with tempfile.TemporaryDirectory() as scratch:
        paths = (arguments.abag, arguments.kernels, arguments.mirror, Path(scratch))
        importlib.import_module(part).run(Setup(*(path.resolve() for path in paths)))
