"""Holds the previews of many kernels against their whole units.

slices.py [--project DATABASE PATTERN ...] [--generated UNITS] [--arch sm_80,sm_86,sm_90]

The units take the architectures in turn. Each is compiled whole by the language server. Then an empty statement is
typed into its kernels, one kernel at a time, which makes the server compile slices of code that has not changed.
"""

import argparse
import itertools
import json
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from common import CULENS, read_entries, show
from generated_units import random_unit
from open_units import Result, Unit, body_of, by_result, differences, root_of, start_server

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from lsp_client import Json


def previews_of(unit: Unit) -> dict[Result, Json]:
    """The first preview of each kernel. The edits add up, so each time only the edited kernel is compiled."""
    client = unit.client
    previews: dict[Result, Json] = {}
    for file, line in unit.definitions():
        if (offset := body_of(client.texts[file], line)) is None:
            continue
        client.splice(file, offset, offset, ";")
        last = client.figures(file, lambda figures: unit.is_own(figures) and figures["done"])
        for figures in client.all("culens/figures"):
            previews = {key: k for key, k in by_result(figures).items() if k["freshness"] == "preview"} | previews
        if last["fallback"]:
            print(f"  {file.name}:{line}: {last['fallback']}")
            client.splice(file, offset, offset + 1, "")
    return previews


def check_unit(database: Path, root: Path, file: Path, arch: str) -> Counter[str]:
    options = {"architectures": [arch], "lineHover": False, "predictions": False}
    with start_server(CULENS, database, root, options) as client:
        unit = Unit(client, file)
        previews = previews_of(unit)
    tally: Counter[str] = Counter()
    for key, whole in by_result(unit.figures).items():
        preview = previews.get(key)
        wrong = differences(preview, whole) if preview else []
        tally["no preview" if not preview else "different" if wrong else "equal"] += 1
        if wrong:
            print(f"  {whole['name'][:70]}: {', '.join(wrong)}")
    print(f"{file.name} on {arch}: {dict(tally)}", flush=True)
    return tally


def check_project(database: Path, pattern: str, archs: Iterator[str]) -> Counter[str]:
    files = list(dict.fromkeys(entry.file for entry in read_entries(database, pattern)))
    root = root_of(files)
    return sum((check_unit(database, root, file, next(archs)) for file in files), Counter())


def write_generated(folder: Path, seeds: range) -> None:
    entries = []
    for seed in seeds:
        (folder / f"unit{seed}.cu").write_text(random_unit(seed))
        entries.append({"directory": str(folder), "file": f"unit{seed}.cu", "command": f"nvcc -c unit{seed}.cu"})
    (folder / "compile_commands.json").write_text(json.dumps(entries))


def summarize(title: str, tally: Counter[str]) -> None:
    compared = tally["equal"] + tally["different"]
    print(f"\n{title}: {compared} previews, {tally['different']} different, {tally['no preview']} kernels without")
    show("previews that equal the whole unit", 100 * tally["equal"] / max(compared, 1), "%")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--project", nargs=2, action="append", default=[], metavar=("DATABASE", "PATTERN"))
    parser.add_argument("--generated", type=int, default=0, metavar="UNITS", help="of 10 kernels each")
    parser.add_argument("--seed", type=int, default=0, help="of the first generated unit")
    parser.add_argument("--arch", default="sm_80,sm_86,sm_90")
    arguments = parser.parse_args()
    archs = itertools.cycle(arguments.arch.split(","))
    tallies = {database: check_project(Path(database), pattern, archs) for database, pattern in arguments.project}
    if arguments.generated:
        with tempfile.TemporaryDirectory() as folder:
            write_generated(Path(folder), range(arguments.seed, arguments.seed + arguments.generated))
            tallies["Generated"] = check_project(Path(folder), "", archs)
    if not tallies:
        parser.error("give --project or --generated")
    for title, tally in tallies.items():
        summarize(title, tally)
    summarize("All", sum(tallies.values(), Counter()))


if __name__ == "__main__":
    main()
