"""Measures Waymoot on invented towns. `docs/speed.md` has the method, and how long each part takes."""

import argparse
import os
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import uvloop

PARTS = ("speed", "growth", "groups", "load", "live", "country", "cluster")
"""They run in this order, so that the city is written to only by the later of the parts that share it."""

parser = argparse.ArgumentParser("scripts/benchmark", description=__doc__)
parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)}; by default, all")
parts = parser.parse_args().parts or PARTS
if unknown := set(parts).difference(PARTS):
    parser.error(f"there is no part {min(unknown)}")
for name in [name for name in os.environ if name.startswith("WAYMOOT_")]:
    del os.environ[name]
os.environ["OPENBLAS_NUM_THREADS"] = "1"  # as Waymoot runs, and as implicit advises
with TemporaryDirectory() as folder:
    for part in sorted(set(parts), key=PARTS.index):
        uvloop.run(import_module(f"benchmarks.{part}").measure(Path(folder)))
