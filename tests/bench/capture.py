"""Runs a Makefile plainly and under `culens capture`, and compares the times, and the run with an analysis.

capture.py COMPILE_DATABASE [--files PATTERN] [--rounds N] [--jobs N]

The Makefile has one rule for each nvcc command of the database.
"""

import argparse
import json
import os
import resource
import shlex
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

from common import CULENS, Entry, read_entries, show, timed


def makefile(entries: list[Entry], folder: Path) -> str:
    rules = {folder / f"{number}.o": entry for number, entry in enumerate(entries)}
    lines = [f"all: {' '.join(map(str, rules))}"]
    for output, entry in rules.items():
        command = f"cd {shlex.quote(str(entry.directory))} && {shlex.join(entry.command(output))}"
        lines += [f"{output}:", "\t@" + command.replace("$", "$$")]
    return "\n".join(lines) + "\n"


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def results(folder: Path) -> tuple[list[Any], list[Any]]:
    report = json.loads(timed([CULENS, "report", "--format", "json"], folder)[1].stdout)
    kernels = [{key: value for key, value in row.items() if key != "ptxas_ms"} for row in report["kernels"]]
    return kernels, report["findings"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", type=Path)
    parser.add_argument("--files", default="", help="a regular expression")
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    arguments = parser.parse_args()
    entries = read_entries(arguments.database, arguments.files)
    wall, processor = {False: 0.0, True: 0.0}, {False: 0.0, True: 0.0}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "Makefile").write_text(makefile(entries, folder))
        make = ["make", "--always-make", f"--jobs={arguments.jobs}"]
        for turn in range(arguments.rounds):
            # Each goes first in turn, so that a drift of the machine reaches both.
            for captured in (False, True) if turn % 2 == 0 else (True, False):
                if captured:
                    shutil.rmtree(folder / ".culens", ignore_errors=True)
                before = processor_seconds()
                prefix = [str(CULENS), "capture"] if captured else []
                wall[captured] += timed([*prefix, *make], folder)[0]
                processor[captured] += processor_seconds() - before
        from_build = results(folder)
        files = [entry.file for entry in entries]
        timed([CULENS, "analyze", "-p", arguments.database.resolve(), "--device-only", *files], folder)
        same = from_build == results(folder)
    print(f"{len(entries)} units, {len(from_build[0])} kernel results and {len(from_build[1])} findings")
    print(f"they are {'' if same else 'NOT '}those of an analysis of the compile database")
    for what, seconds in (("wall", wall), ("processor", processor)):
        plain = seconds[False] / arguments.rounds
        show(f"plain build, mean {what} time", plain, "s")
        show(f"under culens capture, mean {what} time", seconds[True] / arguments.rounds, "s", plain)
    sys.exit(0 if same and from_build[0] else 1)


if __name__ == "__main__":
    main()
