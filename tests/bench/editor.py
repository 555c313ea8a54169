"""The language server on one file of a compile database: hover during a compile, edit to figures, and memory."""

import argparse
import itertools
import re
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from common import CULENS, Entry, memory_bytes, percentile, read_entries, show, timed

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from lsp_client import Client, Json

DEBOUNCE_MS = 250
MEBIBYTE = 1 << 20


class Editing:
    """One open file, and a statement in its first kernel that each edit changes."""

    def __init__(self, client: Client, file: Path) -> None:
        self.client = client
        self.file = file
        self.serial = itertools.count(1000)
        client.open(file)
        client.settle()
        figures = client.all("culens/figures")[-1]["kernels"]
        own = [kernel for kernel in figures if kernel["end_line"] and file.match(kernel["file"])]
        if not own:
            sys.exit(f"{file} does not compile, or defines no kernel itself")
        self.kernels = list({kernel["line"]: kernel for kernel in own}.values())
        self.arch: str = own[0]["arch"]
        line_start = sum(len(line) + 1 for line in client.texts[file].split("\n")[: own[0]["line"] - 1])
        self.start = self.end = client.texts[file].index("{", line_start) + 1

    def configure(self, **settings: object) -> None:
        self.client.notify("workspace/didChangeConfiguration", {"settings": {"culens": settings}})

    def edit(self, finished: bool = True) -> None:
        """Each gives PTX that no cache has seen."""
        statement = f' if (blockIdx.x == {next(self.serial)}) asm("pmevent 1;");'
        statement = statement if finished else statement[:-10]
        self.client.splice(self.file, self.start, self.end, statement)
        self.end = self.start + len(statement)

    def seconds_to_figures(self, stage: str) -> float:
        start = time.perf_counter()
        self.edit()
        figures = self.client.figures(self.file, lambda figures: figures["stage"] == stage)
        seconds = time.perf_counter() - start
        if figures["failed"] or figures["fallback"]:
            sys.exit(f"the edit got no figures: {figures['fallback'] or self.client.diagnostics(self.file)}")
        self.client.figures(self.file, lambda figures: figures["stage"] == stage and figures["done"])
        if stage == "whole":
            self.client.settle()
        return seconds

    def hover_places(self) -> list[Json]:
        """Each kernel's name, and every line of its body."""
        document = {"uri": self.file.as_uri()}
        lines = self.client.texts[self.file].split("\n")
        names = {lens["range"]["start"]["line"]: lens["range"]["start"] for lens in self.client.lenses(self.file)}
        body = [
            {"line": line, "character": len(lines[line]) - len(lines[line].lstrip())}
            for kernel in self.kernels
            for line in range(kernel["line"], kernel["end_line"])
        ]
        pairs = zip(itertools.cycle(names.values()), body)
        return [{"textDocument": document, "position": position} for pair in pairs for position in pair]


def measure_hover(editing: Editing) -> None:
    client = editing.client
    places = itertools.cycle(editing.hover_places())

    def hover_ms() -> float:
        time.sleep(0.002)
        start = time.perf_counter()
        client.request("textDocument/hover", next(places))
        return (time.perf_counter() - start) * 1000

    idle = [hover_ms() for _ in range(500)]
    busy: list[float] = []
    while len(busy) < 1000:
        editing.edit()
        client.save(editing.file)
        while client.request("culens/status")["state"] == "compiling":
            busy.append(hover_ms())
    client.settle()
    show("hover, idle, 99th percentile (baseline)", percentile(idle, 0.99), "ms")
    show(f"hover during a compile, median of {len(busy)}", median(busy), "ms")
    show("hover during a compile, 99th percentile", percentile(busy, 0.99), "ms", percentile(idle, 0.99))
    show("hover during a compile, slowest", max(busy), "ms")


def cubin_command(entry: Entry, arch: str, output: Path) -> list[str]:
    words = iter(entry.command(output, "-cubin", f"-arch={arch}"))
    kept = []
    for word in words:
        if word in ("-gencode", "--generate-code", "-arch"):
            next(words)
        elif word != "-c" and (word == f"-arch={arch}" or not re.match("-gencode=|--generate-code=|-arch=", word)):
            kept.append(word)
    return kept


def measure_edits(editing: Editing, entry: Entry, rounds: int, folder: Path) -> None:
    cubin, whole = [], []
    editing.configure(previews=False)
    for _ in range(rounds):
        cubin.append(timed(cubin_command(entry, editing.arch, folder / "out.cubin"), entry.directory)[0])
        whole.append(editing.seconds_to_figures("whole"))
    editing.configure(previews=True)
    editing.edit()
    editing.client.save(editing.file)
    editing.client.settle()
    previews = [editing.seconds_to_figures("preview") for _ in range(rounds)]
    baseline = median(cubin) + DEBOUNCE_MS / 1000
    show(f"nvcc -cubin for {editing.arch}, plus {DEBOUNCE_MS} ms (baseline)", baseline, "s")
    show("edit to figures", median(previews), "s", baseline)
    show("edit to figures, previews off", median(whole), "s", baseline)


def measure_memory(editing: Editing, edits: int) -> None:
    """Of each 100 edits, most are typed over at once, 20 get their preview, and the last a whole compile."""
    client = editing.client
    sizes = []
    for number in range(1, edits + 1):
        editing.edit(finished=number % 5 != 2)
        client.lenses(editing.file)
        if number % 5 == 0:
            client.figures(editing.file, lambda figures: figures["done"])
        else:
            time.sleep(0.03)
        if number % 100 == 0:
            client.save(editing.file)
            client.settle()
            client.received.clear()
            client.forget()
            sizes.append(memory_bytes(client.pid) / MEBIBYTE)
            show(f"memory after {number} edits", sizes[-1], "MiB", sizes[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", type=Path, help="a compile_commands.json, or its folder")
    parser.add_argument("file", help="a regular expression for the path of the file to edit")
    parser.add_argument("--arch", default="", help="in place of the command's own targets, with commas")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--edits", type=int, default=1000)
    parser.add_argument(
        "--only", nargs="+", choices=["hover", "edit", "memory"], default=["hover", "edit", "memory"]
    )
    arguments = parser.parse_args()
    entry = read_entries(arguments.database, arguments.file)[0]

    options = {
        "architectures": re.findall("[^,]+", arguments.arch),
        "pauseMs": 3_600_000,
        "fallbackDelayMs": DEBOUNCE_MS,
    }
    with tempfile.TemporaryDirectory() as folder:
        command = [CULENS, "lsp", "--trust", "-p", arguments.database.resolve(), "--db", Path(folder, "unused.db")]
        with Client(command, entry.file.parent, options, timeout=3600) as client:
            editing = Editing(client, entry.file.resolve())
            if "hover" in arguments.only:
                measure_hover(editing)
            if "edit" in arguments.only:
                measure_edits(editing, entry, arguments.rounds, Path(folder))
            if "memory" in arguments.only:
                measure_memory(editing, arguments.edits)
            client.shut_down()


if __name__ == "__main__":
    main()
