"""Holds the #include lines to the table in docs/architecture.md."""

import re

from harness import REPOSITORY

LEVELS = {
    folder.rstrip("/"): int(level)
    for level, folders in re.findall(
        r"^\| (\d) \| (.*?) \|", (REPOSITORY / "docs/architecture.md").read_text(), re.M
    )
    for folder in re.findall(r"`(.*?)`", folders)
}
PACKAGE_HOMES = {
    "CLI/": {"cli"},
    "boost/beast": {"web"},
    "toml++/": {"analyzer/engine"},
    "clang/": {"analyzer/source", "analyzer/toolchain"},
    "SQLiteCpp/": {"analyzer/store"},
    "sqlite3.h": {"analyzer/store"},
    "simdjson.h": {"analyzer/report"},
    "cuda_occupancy.h": {"analyzer/occupancy"},
    "spawn.h": {"analyzer/support"},
}
PURE = {f"analyzer/{name}" for name in ("model", "formats", "occupancy", "findings", "compare", "report")}
IMPURE_HEADERS = {"fstream", "filesystem", "chrono", "ctime", "unistd.h"} | {
    f"analyzer/support/{name}.h" for name in ("files", "machine", "process")
}


def folder_of(path):
    return next((folder for folder in LEVELS if path.startswith(folder + "/")), None)


def includes():
    for top in ("analyzer", "cli", "lsp", "web"):
        for file in (REPOSITORY / top).rglob("*"):
            if file.suffix in (".h", ".cpp") and "node_modules" not in file.parts:
                name = str(file.relative_to(REPOSITORY))
                assert folder_of(name), f"{name} is in no folder of the table"
                for header in re.findall(r'^#include [<"](.*)[>"]', file.read_text(), re.MULTILINE):
                    yield name, folder_of(name), header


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
        (name, header) for name, folder, header in includes() if folder in PURE and header in IMPURE_HEADERS
    ] == []
