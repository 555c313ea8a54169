"""Times `culens analyze` beside the same nvcc commands run plainly, and checks that both give the same figures."""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from common import CULENS, Entry, memory_bytes, read_entries, show, timed
from plain_figures import Figures, figures_in_log, figures_in_report


def compile_plainly(entries: list[Entry], folder: Path, jobs: int) -> tuple[float, list[Figures]]:
    def one(index: int) -> Figures:
        entry = entries[index]
        return figures_in_log(
            timed(entry.command(folder / f"{index}.o", "-Xptxas", "-v"), entry.directory)[1].stderr
        )

    start = time.perf_counter()
    with ThreadPoolExecutor(jobs) as pool:
        figures = list(pool.map(one, range(len(entries))))
    return time.perf_counter() - start, figures


def analyze(words: list[object]) -> tuple[float, int]:
    """Seconds, and the peak memory of culens's own process."""
    start, peak = time.perf_counter(), 0
    with subprocess.Popen([str(word) for word in words]) as process:
        while process.returncode is None:
            with suppress(ValueError, OSError):
                peak = max(peak, memory_bytes(process.pid, "VmHWM"))
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.1)
    if process.returncode != 0:
        sys.exit(f"culens exited with {process.returncode}")
    return time.perf_counter() - start, peak


def count_differences(entries: list[Entry], plain: list[Figures], report_file: Path) -> int:
    report = json.loads(report_file.read_text())
    differences = 0
    for entry, expected in zip(entries, plain, strict=True):
        own = [k for k in report["kernels"] if Path(report["run"]["root"], k["unit"]) == entry.file.resolve()]
        found = figures_in_report(own)
        for key in expected.keys() | found.keys():
            if expected.get(key) != found.get(key):
                differences += 1
                print(f"{entry.file} {key}: ptxas {expected.get(key)}, culens {found.get(key)}")
    print(f"{sum(map(len, plain))} kernel results in {len(entries)} files, {differences} different")
    return differences


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", type=Path, help="compile_commands.json, or its folder")
    parser.add_argument("--files", default="", help="a regular expression for the files to take")
    parser.add_argument("--arch", help="one target in place of each command's own, as in sm_90")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--report", type=Path, help="only check the figures of this report of the same files")
    options = parser.parse_args()
    entries = list({entry.file: entry for entry in read_entries(options.database, options.files)}.values())
    for entry in entries if options.arch else []:
        entry.words = [word for word in entry.words if not re.match("-(-generate-code|gencode|arch)=", word)]
        entry.words.append(f"-gencode=arch={options.arch.replace('sm', 'compute')},code={options.arch}")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        baseline, plain = compile_plainly(entries, folder, options.jobs)
        if options.report:
            return min(1, count_differences(entries, plain, options.report))
        show("plain nvcc", baseline, "s")
        commands = [
            {"directory": str(e.directory), "file": str(e.file), "arguments": e.command(folder / f"{index}.o")}
            for index, e in enumerate(entries)
        ]
        (folder / "compile_commands.json").write_text(json.dumps(commands))
        report = folder / "report.json"
        words: list[object] = [
            CULENS,
            "analyze",
            "-p",
            folder,
            "-j",
            options.jobs,
            "--format",
            "json",
            "-o",
            report,
        ]
        steps, _ = analyze([*words, "--db", folder / "steps.db", "--figures-only"])
        show("cold, the compile steps alone (--figures-only)", steps, "s", baseline)
        whole, peak = analyze([*words, "--db", folder / "whole.db"])
        show("cold, with launches, lines and findings", whole, "s", baseline)
        show("unchanged", timed([*words, "--db", folder / "whole.db"])[0], "s", baseline)
        show("culens's own peak memory", peak / 1e6, "MB")
        return min(1, count_differences(entries, plain, report))


if __name__ == "__main__":
    sys.exit(main())
