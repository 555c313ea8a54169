"""Edits each kernel through the language server and times its new figures, beside nvcc on the same file.

previews.py --project DATABASE PATTERN [--project DATABASE PATTERN ...] [--arch sm_90] [--against CULENS]
"""

import argparse
import contextlib
import os
import resource
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

from common import CULENS, Entry, memory_bytes, percentile, read_entries, show, timed
from open_units import Result, Unit, body_of, by_result, differences, root_of, start_server

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from lsp_client import Client, Json

# It adds code and shared memory to any kernel, and moves no line.
EDIT = " {{ __shared__ volatile int probe[8]; probe[threadIdx.x % 8] = probe[(threadIdx.x + 1) % 8] + {}; }}"
OPEN_UNITS = 5
PREDICTION_PATIENCE_SECONDS = 10


@dataclass
class Cost:
    seconds: float
    processor_seconds: float  # With those of the processes that it started.


@dataclass
class Edit:
    figures: Cost
    compiler_seconds: float | None  # None if the whole unit had to be compiled.
    prediction_seconds: float | None = None
    nvcc: Cost = field(default_factory=lambda: Cost(0, 0))
    other_program: Cost | None = None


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


def time_nvcc(entry: Entry, arch: str | None) -> Cost:
    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = spent()
    with tempfile.TemporaryDirectory() as folder:
        command = (with_target(entry, arch) if arch else entry).command(Path(folder, "unit.o"))
        return Cost(timed(command, entry.directory)[0], spent() - before)


def stopwatch(client: Client) -> Callable[[], Cost]:
    def spent() -> float:
        own_and_childrens = Path(f"/proc/{client.pid}/stat").read_text().rpartition(")")[2].split()[11:15]
        return sum(map(int, own_and_childrens)) / os.sysconf("SC_CLK_TCK")

    start, before = time.perf_counter(), spent()
    return lambda: Cost(time.perf_counter() - start, spent() - before)


class EditedUnit(Unit):
    def __init__(self, client: Client, file: Path, predicts: bool, same_code: bool) -> None:
        super().__init__(client, file)
        self.predicts, self.same_code = predicts, same_code
        self.previews: dict[Result, Json] = {}

    def statement(self, number: int) -> str:
        return ";" * number if self.same_code or number == 0 else EDIT.format(number)

    def in_view(self, file: Path, line: int, count: int) -> list[Result]:
        """Instantiations that are spread evenly over the sizes of their code. One is that of the median size."""
        kernels = sorted(self.defined_at(file, line).items(), key=lambda item: item[1]["code_bytes"] or 0)
        chosen = (kernels[(2 * index + 1) * len(kernels) // (2 * count)][0] for index in range(count))
        return list(dict.fromkeys(chosen))

    def edit(self, file: Path, line: int, offset: int, key: Result, number: int) -> Edit:
        """An edit with a number above 1 replaces the one before it."""
        client = self.client
        place = {"textDocument": {"uri": file.as_uri()}, "position": {"line": line - 1, "character": 0}}
        client.request("culens/code", {**place, "what": "ptx", "kernel": key[0], "arch": key[1]})

        def has_news(message: Json) -> bool:
            return self.is_own(message) and by_result(message).get(key, {}).get("freshness") == "preview"

        elapsed = stopwatch(client)
        client.splice(file, offset, offset + len(self.statement(number - 1)), self.statement(number))
        first = client.figures(file, lambda f: has_news(f) or (self.is_own(f) and f["done"]))
        if not has_news(first):
            print(f"  {file.name}:{line} fell back: {first['fallback']}")
            self.compile_whole(file)
            return Edit(elapsed(), None)
        edit = Edit(elapsed(), first["compilerMs"] / 1000)
        # A kernel that is only a stub on this architecture never gets a prediction.
        while self.predicts and not any(map(has_news, client.all("culens/predictions"))):
            if elapsed().seconds > PREDICTION_PATIENCE_SECONDS:
                print(f"  {file.name}:{line} got no prediction")
                return edit
            time.sleep(0.01)
        edit.prediction_seconds = elapsed().seconds if self.predicts else None
        return edit

    def await_previews(self, file: Path) -> None:
        last = self.client.figures(file, lambda f: self.is_own(f) and f["done"])
        self.previews |= {key: k for key, k in by_result(last).items() if k["freshness"] == "preview"}

    def check_previews(self, tally: Tally) -> None:
        whole = self.figures if self.same_code else self.compile_whole(self.file)
        if whole["failed"]:
            sys.exit(f"{self.file} does not compile with the edits")
        for key, preview in self.previews.items():
            final = by_result(whole)[key]
            assert final["freshness"] == "current", f"{final['name']} was not corrected"
            tally.compared += 1
            if wrong := differences(preview, final):
                tally.disagreed += 1
                print(f"  {final['name'][:70]}: {', '.join(wrong)}")
        if not self.same_code:
            self.come_to_rest()


def edit_kernels(unit: EditedUnit, other: EditedUnit | None, instantiations: int) -> Iterator[Edit]:
    """The two programs take turns, so that both meet the same load on the machine."""
    for file, line in unit.definitions():
        if (offset := body_of(unit.client.texts[file], line)) is None:
            continue
        keys = unit.in_view(file, line, instantiations)
        for number, key in enumerate(keys, 1):
            edit = unit.edit(file, line, offset, key, number)
            # Else the next edit stops the previews of the other instantiations.
            if other or key == keys[-1]:
                unit.await_previews(file)
            if other:
                edit.other_program = other.edit(file, line, offset, key, number).figures
                other.await_previews(file)
            yield edit


def run_project(database: Path, pattern: str, arguments: argparse.Namespace, tally: Tally) -> None:
    entries = list({entry.file: entry for entry in reversed(read_entries(database, pattern))}.values())[::-1]
    root = root_of(entry.file for entry in entries)
    options = {"architectures": [arguments.arch] if arguments.arch else [], "lineHover": False}
    with contextlib.ExitStack() as servers:
        client = servers.enter_context(
            start_server(CULENS, database, root, {**options, "predictions": arguments.predictions})
        )
        other = arguments.against and servers.enter_context(
            start_server(arguments.against, database, root, options)
        )
        units: list[EditedUnit] = []
        for entry in entries:
            if len(units) == OPEN_UNITS:
                units.pop(0).close()
            units.append(unit := EditedUnit(client, entry.file, arguments.predictions, arguments.same_code))
            twin = EditedUnit(other, entry.file, False, arguments.same_code) if other else None
            edits = list(edit_kernels(unit, twin, arguments.instantiations))
            if twin:
                twin.close()
            if not edits:
                continue
            nvcc = time_nvcc(entry, arguments.arch)
            unit.check_previews(tally)
            for edit in edits:
                edit.nvcc = nvcc
            tally.files += 1
            tally.edits += edits
            show(
                f"{entry.file.name[-38:]}: {len(edits)} edits",
                median(e.figures.seconds for e in edits),
                "s",
                nvcc.seconds,
            )
        tally.peak_bytes = max(tally.peak_bytes, memory_bytes(client.pid, "VmHWM"))


def summarize(title: str, edits: list[Edit]) -> None:
    def show_median(what: str, samples: Iterable[float], unit: str = "") -> None:
        if values := list(samples):
            show(f"{what}, median", median(values), unit)

    print(f"\n{title}: {len(edits)} edits")
    show_median("edit to figures", (e.figures.seconds for e in edits), "s")
    show("edit to figures, 90th percentile", percentile((e.figures.seconds for e in edits), 0.9), "s")
    show_median("edit to figures, processor time", (e.figures.processor_seconds for e in edits), "s")
    show_median("edit to predictions", (e.prediction_seconds for e in edits if e.prediction_seconds), "s")
    show_median("nvcc -c", (e.nvcc.seconds for e in edits), "s")
    show_median("nvcc -c, processor time", (e.nvcc.processor_seconds for e in edits), "s")
    show_median("times faster than nvcc -c", (e.nvcc.seconds / e.figures.seconds for e in edits))
    show_median(
        "the same in processor time", (e.nvcc.processor_seconds / e.figures.processor_seconds for e in edits)
    )
    pairs = [(edit.figures, edit.other_program) for edit in edits if edit.other_program]
    show_median("the other program", (other.seconds for _, other in pairs), "s")
    show_median("ratio to the other program", (own.seconds / other.seconds for own, other in pairs))
    show_median(
        "the same in processor time", (own.processor_seconds / other.processor_seconds for own, other in pairs)
    )
    shares = [100 * e.compiler_seconds / e.figures.seconds for e in edits if e.compiler_seconds is not None]
    show("edits that got a preview", 100 * len(shares) / len(edits), "%")
    show_median("share of their time in cicc and ptxas", shares, "%")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--project", nargs=2, action="append", required=True, metavar=("DATABASE", "PATTERN"))
    parser.add_argument("--arch", help="one target in place of each command's own, for nvcc too")
    parser.add_argument("--instantiations", type=int, default=1, metavar="N", help="of each template to time")
    parser.add_argument("--same-code", action="store_true", help="type empty statements; saves a whole compile")
    parser.add_argument("--predictions", action="store_true", help="also time the predictions of each edit")
    parser.add_argument("--against", type=Path, metavar="CULENS", help="another build, which gets the same edits")
    arguments = parser.parse_args()
    tally = Tally()
    for database, pattern in arguments.project:
        earlier = len(tally.edits)
        run_project(Path(database), pattern, arguments, tally)
        if len(tally.edits) == earlier:
            sys.exit(f"the files of {database} that match '{pattern}' define no kernel")
        if len(arguments.project) > 1:
            summarize(f"{database} {pattern}", tally.edits[earlier:])
    summarize(f"All {tally.files} files", tally.edits)
    show(
        f"previews that equal the whole unit, of {tally.compared}",
        100 - 100 * tally.disagreed / max(tally.compared, 1),
        "%",
    )
    show(f"the server's peak memory, with {OPEN_UNITS} units open", tally.peak_bytes / 2**20, "MiB")


if __name__ == "__main__":
    main()
