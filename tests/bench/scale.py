"""Shows how culens's own time and memory grow with a project, by running its commands at two sizes.

A compile database's commands are repeated, each time with another macro that no code reads. Every unit is then a
miss that is planned, preprocessed, read and stored, while its cicc and ptxas steps come from the cache: what is
left is culens. The smaller size is the baseline. It needs GNU time.
"""

import argparse
import itertools
import json
import shutil
import tempfile
from pathlib import Path

from common import CULENS, Entry, read_entries, show, timed

# Projects such as PyTorch have many host files for each CUDA file.
HOST_ENTRIES_PER_UNIT = 20


def write_database(file: Path, entries: list[Entry], units: int) -> None:
    items = []
    for number, entry in enumerate(itertools.islice(itertools.cycle(entries), units)):
        directory = str(entry.directory)
        items.append(
            {"directory": directory, "file": str(entry.file), "arguments": [*entry.words, f"-DUNREAD={number}"]}
        )
        for host in (f"host_{number}_{index}.cpp" for index in range(HOST_ENTRIES_PER_UNIT)):
            items.append({"directory": directory, "file": host, "arguments": ["c++", "-O2", "-c", host]})
    file.write_text(json.dumps(items))


def measure(words: list[object], folder: Path) -> tuple[float, float]:
    """Seconds and MiB."""
    seconds, _ = timed(["time", "-f", "%M", "-o", "peak", CULENS, *words, "-o", "output"], folder)
    return seconds, int((folder / "peak").read_text()) / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", type=Path, help="compile_commands.json, or its folder")
    parser.add_argument("--files", default="", help="a regular expression for the files to repeat")
    parser.add_argument("--arch", default="sm_90")
    parser.add_argument("--factor", type=int, default=10)
    arguments = parser.parse_args()
    units = len(read_entries(arguments.database))
    entries = read_entries(arguments.database, arguments.files)
    analyze = [
        "analyze",
        "-p",
        ".",
        "--arch",
        arguments.arch,
        "--device-only",
        "--figures-only",
        "--format",
        "json",
    ]
    commands: dict[str, list[object]] = {
        "analyze, every unit a miss": [*analyze, "--db", "own.db"],
        "analyze, unchanged": [*analyze, "--db", "own.db"],
        "report as text": ["report", "--db", "own.db"],
        "report as JSON": ["report", "--db", "own.db", "--format", "json"],
        "check": ["check", "3", "--baseline", "2", "--db", "own.db"],
        "merge": ["merge", "own.db", "--db", "merged.db"],
        "prune": ["prune", "--db", "own.db", "--max-size", "1K"],
    }
    baselines: dict[str, tuple[float, float]] = {}
    with tempfile.TemporaryDirectory() as name:
        seed = Path(name)
        write_database(seed / "compile_commands.json", entries, len(entries))
        measure([*analyze, "--db", "own.db"], seed)
        for size in (units, units * arguments.factor):
            (folder := seed / str(size)).mkdir()
            shutil.copy(seed / "own.db", folder)
            write_database(folder / "compile_commands.json", entries, size)
            print(f"{size} units")
            for what, words in commands.items():
                seconds, mebibytes = measure(words, folder)
                base_seconds, base_mebibytes = baselines.setdefault(what, (seconds, mebibytes))
                show(f"  {what}", seconds, "s", base_seconds)
                show("", mebibytes, "MiB", base_mebibytes)
                if what == "report as JSON":
                    print(f"  {len(json.loads((folder / 'output').read_text())['kernels'])} kernel results")


if __name__ == "__main__":
    main()
