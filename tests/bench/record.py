"""Builds a CMake project with and without `culens record`, and compares the times and the objects' device code.

record.py SOURCE [--rounds N] [-- CMAKE_OPTION...]
"""

import argparse
import difflib
import itertools
import json
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from common import CULENS, CUOBJDUMP, show, timed


def comparable(listing: str) -> list[str]:
    """Without what two plain builds can differ in too: internal names hold nvcc's process id, as do debug
    strings. And without ptxas's options, which gain a `-v` for relocatable code."""
    masked = re.sub(r"\w*(_INTERNAL_|_GLOBAL__N_)\w*", "internal", listing)
    return [line for line in masked.splitlines() if not line.startswith((".b8", "ptxasOptions"))]


def device_code(build: Path) -> dict[Path, list[str]]:
    os.environ["NVDISASM_PATH"] = str(CULENS.parents[1] / "libexec/culens")
    return {
        file: comparable(timed([CUOBJDUMP, "-sass", "-ptx", file])[1].stdout) for file in build.rglob("*.cu.o")
    }


def build_anew(source: Path, build: Path, options: Sequence[str], launcher: str) -> float:
    """Always in one folder, since paths end up in the code."""
    shutil.rmtree(build, ignore_errors=True)
    timed(
        ["cmake", "-S", source, "-B", build, "-G", "Ninja", f"-DCMAKE_CUDA_COMPILER_LAUNCHER={launcher}", *options]
    )
    seconds, result = timed(["cmake", "--build", build, "--parallel", len(os.sched_getaffinity(0))])
    if "not recorded" in result.stdout:
        sys.exit(result.stdout)
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("options", nargs="*", help="for CMake, after --")
    parser.add_argument("--rounds", type=int, default=2)
    arguments = parser.parse_intermixed_args()
    seconds = {False: 0.0, True: 0.0}
    code = {}
    with tempfile.TemporaryDirectory() as name:
        build = Path(name, "build")
        database = build / "culens.db"
        for turn in range(arguments.rounds):
            # Each goes first in turn, so that a drift of the machine reaches both.
            for recorded in (False, True) if turn % 2 == 0 else (True, False):
                launcher = f"{CULENS};record;--db;{database}" if recorded else ""
                taken = build_anew(arguments.source, build, arguments.options, launcher)
                seconds[recorded] += taken / arguments.rounds
                show("  recorded" if recorded else "  plain", taken, "s")
                if turn == 0:
                    code[recorded] = device_code(build)
                if recorded:
                    runs = json.loads(timed([CULENS, "runs", "--db", database, "--format", "json"])[1].stdout)
    (run,) = runs["runs"]
    equal = sum(code[True].get(file) == plain for file, plain in code[False].items())
    for file, plain in code[False].items():
        for line in itertools.islice(difflib.unified_diff(plain, code[True].get(file, []), file.name, n=0), 5):
            print(line.rstrip())
    print(f"one run of {run['units']} units and {run['kernels']} kernel results")
    print(f"{equal} of {len(code[False])} objects have the same SASS and PTX")
    show("plain build, mean", seconds[False], "s")
    show("under culens record, mean", seconds[True], "s", seconds[False])
    sys.exit(0 if 0 < equal == len(code[False]) else 1)


if __name__ == "__main__":
    main()
