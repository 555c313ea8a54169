"""Edits each kernel through the language server and times its new figures, beside nvcc on the same file.

previews.py --project DATABASE PATTERN [--project DATABASE PATTERN ...] [--arch sm_90]
"""

import argparse
import os
import re
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

from common import CULENS, Entry, memory_bytes, percentile, read_entries, show, timed

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from lsp_client import Client, Json

# It adds code and shared memory to any kernel, and moves no line.
EDIT = " { __shared__ volatile int probe[8]; probe[threadIdx.x % 8] = probe[(threadIdx.x + 1) % 8] + 1; }"
FIGURES = ("registers", "spill_stores", "spill_loads", "stack_bytes", "shared_bytes")
OPEN_UNITS = 5
AN_HOUR_MS = 3_600_000


@dataclass
class Edit:
    seconds: float
    compiler_seconds: float | None  # None if the whole unit had to be compiled.
    in_header: bool
    object_seconds: float
    cubin_seconds: float


@dataclass
class Tally:
    edits: list[Edit] = field(default_factory=list)
    files: int = 0
    compared: int = 0
    disagreed: int = 0
    peak_bytes: int = 0


def with_target(entry: Entry, arch: str) -> Entry:
    words = []
    rest = iter(entry.words)
    for word in rest:
        name = word.split("=")[0]
        if name not in ("-gencode", "--generate-code", "-arch", "--gpu-architecture", "-code", "--gpu-code"):
            words.append(word)
        elif name == word:
            next(rest)
    return Entry(
        entry.file, entry.directory, [*words, f"-gencode=arch={arch.replace('sm', 'compute')},code={arch}"]
    )


def time_nvcc(entry: Entry, only: str | None, first_arch: str, folder: Path) -> tuple[float, float]:
    whole = (with_target(entry, only) if only else entry).command(folder / "unit.o")
    device = with_target(entry, first_arch).command(folder / "unit.cubin", "-cubin")
    return timed(whole, entry.directory)[0], timed([word for word in device if word != "-c"], entry.directory)[0]


def body_of(text: str, line: int) -> int | None:
    """The offset after the brace that opens the function at that line. None if a macro writes the function."""
    start = sum(len(earlier) + 1 for earlier in text.split("\n")[: line - 1])
    depth = 0
    for token in re.finditer(r"//.*|/\*[\s\S]*?\*/|[(){;]", text[start:]):
        depth += {"(": 1, ")": -1}.get(token[0], 0)
        if depth == 0 and token[0] in ("{", ";"):
            return start + token.end() if token[0] == "{" else None
    return None


def by_result(figures: Json) -> dict[tuple[str, str], Json]:
    return {(kernel["id"], kernel["arch"]): kernel for kernel in figures["kernels"]}


def before_link(kernel: Json) -> Json:
    """A preview is not linked, so it is held against what ptxas said of the whole unit."""
    if kernel["unlinked_registers"] is None:
        return kernel
    return kernel | {name: kernel[f"unlinked_{name}"] for name in ("registers", "stack_bytes", "shared_bytes")}


def come_to_rest(client: Client) -> None:
    for file in client.texts:
        client.save(file)
    client.settle()


class Unit:
    def __init__(self, client: Client, root: Path, file: Path) -> None:
        self.client, self.root, self.file = client, root, file
        self.previews: dict[tuple[str, str], Json] = {}
        client.open(file)
        client.save(file)
        self.figures = client.figures(file, lambda f: f["stage"] == "whole" and f["done"])
        for header in {header for header, _ in self.definitions()} - set(client.texts):
            client.open(header)
        come_to_rest(client)

    def definitions(self) -> list[tuple[Path, int]]:
        places = {
            (self.root / kernel["file"], kernel["line"]) for kernel in self.figures["kernels"] if kernel["file"]
        }
        return sorted(place for place in places if place[0].is_relative_to(self.root))

    def close(self) -> None:
        for file in [self.file, *(file for file, _ in self.definitions())]:
            if file in self.client.texts:
                self.client.close(file)

    def is_own(self, figures: Json) -> bool:
        return bool(figures["unit"] == self.figures["unit"])

    def compile_whole(self, file: Path) -> Json:
        self.client.save(file)
        return self.client.figures(file, lambda f: self.is_own(f) and f["stage"] == "whole" and f["done"])

    def edit(self, file: Path, line: int) -> tuple[float, float | None] | None:
        client = self.client
        if (offset := body_of(client.texts[file], line)) is None:
            return None
        edited = {
            key
            for key, kernel in by_result(self.figures).items()
            if (self.root / (kernel["file"] or ""), kernel["line"]) == (file, line)
        }

        def has_news(figures: Json) -> bool:
            return any(
                key in edited and kernel["freshness"] == "preview" for key, kernel in by_result(figures).items()
            )

        start = time.perf_counter()
        client.splice(file, offset, offset, EDIT)
        first = client.figures(file, lambda f: self.is_own(f) and (has_news(f) or f["done"]))
        if not has_news(first):
            print(f"  {file.name}:{line} fell back: {first['fallback']}")
            self.compile_whole(file)
            return time.perf_counter() - start, None
        seconds = time.perf_counter() - start
        last = client.figures(file, lambda f: self.is_own(f) and f["done"])
        self.previews |= {
            key: kernel for key, kernel in by_result(last).items() if kernel["freshness"] == "preview"
        }
        return seconds, first["compilerMs"] / 1000

    def check_previews(self, tally: Tally) -> None:
        whole = self.compile_whole(self.file)
        if whole["failed"]:
            sys.exit(f"{self.file} does not compile with the edits")
        for key, preview in self.previews.items():
            final = before_link(by_result(whole)[key])
            assert final["freshness"] == "current", f"{final['name']} was not corrected"
            tally.compared += 1
            if differences := [
                f"{name} {preview[name]} for {final[name]}" for name in FIGURES if preview[name] != final[name]
            ]:
                tally.disagreed += 1
                print(f"  {final['name'][:70]}: {', '.join(differences)}")
        come_to_rest(self.client)


def run_project(database: Path, pattern: str, arch: str | None, tally: Tally) -> None:
    entries = list({entry.file: entry for entry in reversed(read_entries(database, pattern))}.values())[::-1]
    root = Path(os.path.commonpath([entry.file.parent for entry in entries]))
    root = next((folder for folder in (root, *root.parents) if (folder / ".git").exists()), root)
    # The whole unit is compiled once, after all of a file's edits.
    options = {"pauseMs": AN_HOUR_MS, "fallbackDelayMs": AN_HOUR_MS, "headerUnits": 1}
    with tempfile.TemporaryDirectory() as folder:
        command = [CULENS, "lsp", "--trust", "-p", database.resolve(), "--db", Path(folder, "culens.db")]
        with Client(command, root, {**options, "architectures": [arch] if arch else []}) as client:
            units: list[Unit] = []
            for entry in entries:
                if len(units) == OPEN_UNITS:
                    units.pop(0).close()
                units.append(unit := Unit(client, root, entry.file))
                if not unit.definitions():
                    continue
                baselines = time_nvcc(entry, arch, unit.figures["kernels"][0]["arch"], Path(folder))
                edits = [
                    Edit(*times, file != entry.file, *baselines)
                    for file, line in unit.definitions()
                    if (times := unit.edit(file, line))
                ]
                unit.check_previews(tally)
                if edits:
                    tally.files += 1
                    tally.edits += edits
                    show(
                        f"{entry.file.name}: {len(edits)} kernels",
                        median(e.seconds for e in edits),
                        "s",
                        baselines[0],
                    )
            tally.peak_bytes = max(tally.peak_bytes, memory_bytes(client.pid, "VmHWM"))
            client.shut_down()


def summarize(title: str, edits: list[Edit]) -> None:
    fast = [edit for edit in edits if edit.compiler_seconds is not None]
    print(f"\n{title}: {len(edits)} kernels, {sum(edit.in_header for edit in edits)} of them in headers")
    show("edit to figures, median", median(edit.seconds for edit in edits), "s")
    show("edit to figures, 90th percentile", percentile((edit.seconds for edit in edits), 0.9), "s")
    show("nvcc -c, median", median(edit.object_seconds for edit in edits), "s")
    show("nvcc -cubin, median", median(edit.cubin_seconds for edit in edits), "s")
    show("times faster than nvcc -c, median", median(edit.object_seconds / edit.seconds for edit in edits), "")
    show("times faster than nvcc -cubin, median", median(edit.cubin_seconds / edit.seconds for edit in edits), "")
    show("on the fast path", 100 * len(fast) / len(edits), "%")
    if fast:
        show(
            "of that in cicc and ptxas, median",
            median(100 * (e.compiler_seconds or 0) / e.seconds for e in fast),
            "%",
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--project", nargs=2, action="append", required=True, metavar=("DATABASE", "PATTERN"))
    parser.add_argument("--arch", help="one target in place of each command's own, for nvcc too")
    arguments = parser.parse_args()
    tally = Tally()
    for database, pattern in arguments.project:
        earlier = len(tally.edits)
        run_project(Path(database), pattern, arguments.arch, tally)
        if len(tally.edits) == earlier:
            sys.exit(f"the files of {database} that match '{pattern}' define no kernel")
        if len(arguments.project) > 1:
            summarize(database, tally.edits[earlier:])
    summarize(f"All {tally.files} files", tally.edits)
    show(
        f"previews that equal the whole unit, of {tally.compared}",
        100 - 100 * tally.disagreed / max(tally.compared, 1),
        "%",
    )
    show(f"the server's peak memory, with {OPEN_UNITS} units open", tally.peak_bytes / 2**20, "MiB")


if __name__ == "__main__":
    main()
