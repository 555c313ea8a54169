"""Shows how culens's own time and memory grow with a project: a compile database's files, entered many times over.

Each entry differs in its output alone, so after the first they are preprocessed and read but not compiled again.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from analyze import analyze
from common import CULENS, read_entries, show


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", type=Path, help="compile_commands.json, or its folder")
    parser.add_argument("--files", default="", help="a regular expression for the files to take")
    parser.add_argument(
        "--units", type=int, default=141, help="of the smaller project; the larger has ten times as many"
    )
    options = parser.parse_args()
    entries = read_entries(options.database, options.files)
    baselines: dict[str, tuple[float, int]] = {}
    for units in (options.units, options.units * 10):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            chosen = [entries[index % len(entries)] for index in range(units)]
            commands = [
                {"directory": str(e.directory), "file": str(e.file), "arguments": e.command(folder / f"{index}.o")}
                for index, e in enumerate(chosen)
            ]
            (folder / "compile_commands.json").write_text(json.dumps(commands))
            shared: list[object] = ["--db", folder / "culens.db", "--format", "json", "-o", folder / "report.json"]
            words: list[object] = [CULENS, "analyze", "-p", folder, "--device-only", "--figures-only", *shared]
            for what, command in (
                ("first analysis", words),
                ("unchanged", words),
                ("report", [CULENS, "report", *shared]),
            ):
                seconds, peak = analyze(command)
                first = baselines.setdefault(what, (seconds, peak))
                show(f"{units} units: {what}", seconds, "s", first[0])
                show(f"{units} units: {what}, peak memory", peak / 1e6, "MB", first[1] / 1e6)
            print(
                len(json.loads((folder / "report.json").read_text())["kernels"]), "kernel results", file=sys.stderr
            )


if __name__ == "__main__":
    main()
