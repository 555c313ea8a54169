"""Holds the #include lines to the table in docs/architecture.md."""

import re
from collections import Counter

from harness import REPOSITORY

LEVELS = {
    folder.rstrip("/"): int(level)
    for level, folders in re.findall(
        r"^\| (\d+) \| (.*?) \|", (REPOSITORY / "docs/architecture.md").read_text(), re.M
    )
    for folder in re.findall(r"`(.*?)`", folders)
}
PACKAGE_HOMES = {
    "CLI/": {"cli"},
    "boost/beast": {"web"},
    "toml++/": {"analyzer/project"},
    "clang/": {"analyzer/launches", "analyzer/launches/flow", "analyzer/slicer", "analyzer/toolchain"},
    "SQLiteCpp/": {"analyzer/store"},
    "sqlite3.h": {"analyzer/store"},
    "simdjson.h": {"analyzer/report/json"},
    "cuda_occupancy.h": {"analyzer/occupancy"},
    "spawn.h": {"analyzer/support"},
}
PURE = tuple(
    f"analyzer/{name}"
    for name in ("model", "formats", "sass", "predict", "occupancy", "query", "findings", "compare", "report")
)
IMPURE_HEADERS = {"fstream", "filesystem", "chrono", "ctime", "unistd.h"} | {
    f"analyzer/support/{name}.h" for name in ("files", "machine", "process")
}


def folder_of(path):
    folder = path.rpartition("/")[0]
    return folder if folder in LEVELS else None


def sources():
    for top in ("analyzer", "cli", "lsp", "web"):
        for file in (REPOSITORY / top).rglob("*"):
            if file.suffix in (".h", ".cpp") and "node_modules" not in file.parts:
                name = str(file.relative_to(REPOSITORY))
                assert folder_of(name), f"{name} is in no folder of the table"
                yield name, file.read_text()


def includes():
    for name, text in sources():
        for header in re.findall(r'^#include [<"](.*)[>"]', text, re.MULTILINE):
            yield name, folder_of(name), header


def test_every_folder_is_small():
    files, lines = Counter(), Counter()
    for name, text in sources():
        files[folder_of(name)] += 1
        lines[folder_of(name)] += text.count("\n")
    assert set(files) == set(LEVELS)
    assert {folder: count for folder, count in files.items() if count > 40} == {}
    assert {folder: count for folder, count in lines.items() if count > 3000} == {}


def test_a_folder_uses_only_lower_ones():
    uses = [(name, folder, folder_of(header)) for name, folder, header in includes() if folder_of(header)]
    assert len(uses) > 100
    assert [(name, used) for name, folder, used in uses if used != folder and LEVELS[used] >= LEVELS[folder]] == []


def test_packages_stay_in_their_folders():
    strays = [
        (name, header)
        for name, folder, header in includes()
        for package, homes in PACKAGE_HOMES.items()
        if header.startswith(package) and folder not in homes
    ]
    assert strays == []


def test_pure_folders_touch_no_file_clock_or_process():
    assert [
        (name, header)
        for name, folder, header in includes()
        if folder.startswith(PURE) and header in IMPURE_HEADERS
    ] == []


def test_no_two_types_share_a_name() -> None:
    """The linker would silently give one of them the other's destructor."""
    names: Counter[tuple[str, str]] = Counter()
    for _, text in sources():
        linked = re.sub(r"^namespace \{.*?^\} // namespace$", "", text, flags=re.DOTALL | re.MULTILINE)
        space = "".join(re.findall(r"^namespace (\S+) \{", linked, re.MULTILINE)[:1])
        types = re.findall(r"^(?:struct|class|enum class) (\w+)(?: final)?(?: : [^{;]*)? \{", linked, re.MULTILINE)
        names.update((space, name) for name in types)
    assert len(names) > 100
    assert [name for name, count in names.items() if count > 1] == []
