"""Times `culens analyze` with and without predictions, cold and unchanged."""

import argparse
import json
import os
import resource
import shutil
import statistics
import tempfile
from pathlib import Path

from common import CULENS, read_entries, show, timed

UNCHANGED_ROUNDS = 31


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(words: list[object], folder: Path) -> tuple[float, float]:
    """Seconds of wall time and of processor time."""
    before = cpu_seconds()
    return timed(words, folder)[0], cpu_seconds() - before


def take_turns(words: list[object], folders: list[Path], rounds: int, is_cold: bool) -> dict[Path, list[float]]:
    """The medians of `measure` in each folder. The order alternates, so that all meet the same noise."""
    samples: dict[Path, list[tuple[float, float]]] = {folder: [] for folder in folders}
    for turn in range(rounds):
        for folder in folders[:: -1 if turn % 2 else 1]:
            if is_cold:
                shutil.rmtree(folder / ".culens", ignore_errors=True)
            samples[folder].append(measure(words, folder))
    return {folder: list(map(statistics.median, zip(*times, strict=True))) for folder, times in samples.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", type=Path, help="compile_commands.json, or its folder")
    parser.add_argument("--files", default="", help="a regular expression for the files to take")
    parser.add_argument("--arch", help="targets in place of each command's own, as in sm_90")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument(
        "--scopes", default="none,some,all", help="values of `predictions`; the first is the baseline"
    )
    parser.add_argument("--rounds", type=int, default=2, help="of the cold analysis")
    options = parser.parse_args()
    files = sorted({entry.file for entry in read_entries(options.database, options.files)})
    words: list[object] = [CULENS, "analyze", "-p", options.database.resolve(), *files, "-j", options.jobs]
    words += ["--arch", options.arch] if options.arch else []
    with tempfile.TemporaryDirectory() as name:
        folders = {scope: Path(name, scope) for scope in options.scopes.split(",")}
        for scope, folder in folders.items():
            folder.mkdir()
            (folder / "culens.toml").write_text(f'[analyze]\npredictions = "{scope}"\n')
        cold = take_turns(words, list(folders.values()), options.rounds, is_cold=True)
        unchanged = take_turns(words, list(folders.values()), UNCHANGED_ROUNDS, is_cold=False)
        baseline: list[float] = []
        for scope, folder in folders.items():
            kernels = json.loads(timed([CULENS, "report", "--format", "json"], folder)[1].stdout)["kernels"]
            figures = [*cold[folder], *unchanged[folder]]
            baseline = baseline or figures
            predicted = sum(kernel["bound_cycles"] is not None for kernel in kernels)
            print(f'predictions = "{scope}": {predicted} of {len(kernels)} kernel results in {len(files)} files')
            titles = ("cold", "cold, processor time", "unchanged", "unchanged, processor time")
            for title, figure, first in zip(titles, figures, baseline, strict=True):
                show(f"  {title}", figure, "s", first)


if __name__ == "__main__":
    main()
