"""What the benchmarks of previews share: a language server, and the units that are open in it."""

import contextlib
import os
import re
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from lsp_client import Client, Json

# Other code with the same registers would still get another prediction, so its size is compared too.
FIGURES = ("registers", "spill_stores", "spill_loads", "stack_bytes", "shared_bytes", "code_bytes")
AN_HOUR_MS = 3_600_000

Result = tuple[str, str]  # A kernel's id, and an architecture.


def root_of(files: Iterable[Path]) -> Path:
    common = Path(os.path.commonpath([file.parent for file in files]))
    marked = (f for f in (common, *common.parents) if (f / ".git").exists() or (f / "culens.toml").exists())
    return next(marked, common)


@contextlib.contextmanager
def start_server(program: Path, database: Path, root: Path, options: Json) -> Iterator[Client]:
    """It compiles a whole unit only when a file is saved."""
    patient = {"pauseMs": AN_HOUR_MS, "fallbackDelayMs": AN_HOUR_MS, "headerUnits": 1}
    with tempfile.TemporaryDirectory() as folder:
        command = [program, "lsp", "--trust", "-p", database.resolve(), "--db", Path(folder, "culens.db")]
        with Client(command, root, patient | options, timeout=3600) as client:
            yield client
            client.shut_down()


def body_of(text: str, line: int) -> int | None:
    """The offset after the brace that opens the function at that line. None if a macro writes the function."""
    start = sum(len(earlier) + 1 for earlier in text.split("\n")[: line - 1])
    depth = 0
    for token in re.finditer(r"//.*|/\*[\s\S]*?\*/|[(){;]", text[start:]):
        depth += {"(": 1, ")": -1}.get(token[0], 0)
        if depth == 0 and token[0] in ("{", ";"):
            return start + token.end() if token[0] == "{" else None
    return None


def by_result(message: Json) -> dict[Result, Json]:
    return {(kernel["id"], kernel["arch"]): kernel for kernel in message["kernels"]}


def differences(preview: Json, whole: Json) -> list[str]:
    """A preview is not linked, so it is held against what ptxas said of the whole unit."""
    if whole["unlinked_registers"] is not None:
        whole = whole | {name: whole[f"unlinked_{name}"] for name in ("registers", "stack_bytes", "shared_bytes")}
    return [f"{name} {preview[name]} for {whole[name]}" for name in FIGURES if preview[name] != whole[name]]


class Unit:
    """It is compiled whole, and the headers that define its kernels are opened too."""

    def __init__(self, client: Client, file: Path) -> None:
        self.client, self.file = client, file
        client.open(file)
        client.save(file)
        self.figures = client.figures(file, lambda f: f["stage"] == "whole" and f["done"])
        if self.figures["failed"]:
            sys.exit(f"{file} does not compile")
        # Files are named from the project's root, as the unit is.
        self.root = file.parents[len(Path(self.figures["unit"]).parts) - 1]
        for header in {header for header, _ in self.definitions()} - set(client.texts):
            client.open(header)
        self.come_to_rest()

    def come_to_rest(self) -> None:
        for file in self.client.texts:
            self.client.save(file)
        self.client.settle()

    def definitions(self) -> list[tuple[Path, int]]:
        places = {(self.root / k["file"], k["line"]) for k in self.figures["kernels"] if k["file"]}
        return sorted(place for place in places if place[0].is_relative_to(self.root))

    def defined_at(self, file: Path, line: int) -> dict[Result, Json]:
        kernels = by_result(self.figures).items()
        return {key: k for key, k in kernels if (self.root / (k["file"] or ""), k["line"]) == (file, line)}

    def close(self) -> None:
        for file in [self.file, *(file for file, _ in self.definitions())]:
            if file in self.client.texts:
                self.client.close(file)

    def is_own(self, message: Json) -> bool:
        return bool(message["unit"] == self.figures["unit"])

    def compile_whole(self, file: Path) -> Json:
        self.client.save(file)
        return self.client.figures(file, lambda f: self.is_own(f) and f["stage"] == "whole" and f["done"])
