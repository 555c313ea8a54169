"""What the benchmarks share: compile databases, timing and the table of results."""

import json
import os
import re
import shlex
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

CULENS = Path(os.environ.get("CULENS", Path(__file__).resolve().parents[2] / "build/bin/culens"))
CUOBJDUMP = Path(__file__).resolve().parents[2] / ".tools/test/bin/cuobjdump"


@dataclass
class Entry:
    """One nvcc command of a compile database, without the options that name its outputs."""

    file: Path
    directory: Path
    words: list[str]

    def command(self, output: Path, *more: str) -> list[str]:
        return [*self.words, *more, "-o", str(output)]


def without_outputs(words: Sequence[str]) -> list[str]:
    kept: list[str] = []
    rest = iter(words)
    for word in rest:
        if word in ("-o", "-MF", "-MT"):
            next(rest)
        elif word not in ("-MD", "-MMD"):
            kept.append(word)
    return kept


def read_entries(database: Path, pattern: str = "") -> list[Entry]:
    """The nvcc commands for the files in whose path the regular expression is found."""
    if database.is_dir():
        database /= "compile_commands.json"
    entries = []
    for item in json.loads(database.read_text()):
        words = item.get("arguments") or shlex.split(item["command"])
        file = Path(item["directory"], item["file"])
        if Path(words[0]).name == "nvcc" and re.search(pattern, str(file)):
            entries.append(Entry(file, Path(item["directory"]), without_outputs(words)))
    if not entries:
        sys.exit(f"{database} has no nvcc command for a file that matches '{pattern}'")
    return entries


def timed(words: Iterable[object], cwd: Path | None = None) -> tuple[float, subprocess.CompletedProcess[str]]:
    """Seconds of wall time, and the output. A command that fails ends the benchmark."""
    command = [str(word) for word in words]
    start = time.perf_counter()
    result = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    seconds = time.perf_counter() - start
    if result.returncode != 0:
        sys.exit(f"exit {result.returncode}: {shlex.join(command)}\n{result.stderr[-2000:]}")
    return seconds, result


def percentile(samples: Iterable[float], share: float) -> float:
    ordered = sorted(samples)
    return ordered[min(len(ordered) - 1, int(share * len(ordered)))]


def memory_bytes(pid: int, field: str = "VmRSS") -> int:
    """Resident memory of one process, without its children."""
    (kilobytes,) = re.findall(rf"{field}:\s+(\d+) kB", Path(f"/proc/{pid}/status").read_text())
    return int(kilobytes) * 1024


def show(what: str, value: float, unit: str, baseline: float | None = None) -> None:
    ratio = f"  {value / baseline:8.3f} x baseline" if baseline else ""
    print(f"{what:<52}{value:12.3f} {unit:<3}{ratio}", flush=True)
