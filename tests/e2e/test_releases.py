"""What earlier releases wrote has to open whole. Never change those files: add a folder for each new format.

`tests/releases/record.sh` writes the folder of the newest one.
"""

import json
import shutil
from pathlib import Path
from typing import Any

import pytest
from harness import REPOSITORY, Project

FORMATS = sorted((REPOSITORY / "tests/releases").glob("format-*"))
each_format = pytest.mark.parametrize("folder", FORMATS, ids=lambda folder: folder.name)
# These are worked out anew whenever a database is read, and so may be corrected. So are the findings.
DERIVED = {"occupancy", "short_name", "bound", "bound_cycles"}


def holds(now: Any, then: Any, except_for: set[str]) -> bool:
    """Later releases may add keys."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], then[key], except_for) for key in then.keys() - except_for)
    if isinstance(then, list):
        return len(now) == len(then) and all(holds(a, b, except_for) for a, b in zip(now, then, strict=True))
    return bool(now == then)


def test_the_newest_format_has_its_files() -> None:
    newest = max(int(script.name.split("_")[0]) for script in (REPOSITORY / "schema").glob("*.sql"))
    assert FORMATS[-1].name == f"format-{newest}"
    kernels = json.loads((FORMATS[-1] / "report.json").read_text())["kernels"]
    assert all(kernel["prediction"]["accesses"] for kernel in kernels)


@each_format
def test_a_released_database_and_report_open(project: Project, folder: Path) -> None:
    shutil.copy(folder / "culens.db", project.root)
    then = json.loads((folder / "report.json").read_text())
    assert holds(project.json("report", folder / "report.json"), then, {"short_name"})
    assert holds(project.json("report", "--db", "culens.db"), then, DERIVED | {"findings"})
    (shown,) = project.json("show", "tight", "--arch", "90", "--lines", "--db", "culens.db")["kernels"]
    assert shown["listing"]["sass"] and any("live[i]" in line["text"] for line in shown["listing"]["lines"])


def test_a_whole_number_is_written_without_a_point(project: Project) -> None:
    report = project.json("report", FORMATS[0] / "report.json")
    assert {repr(kernel["occupancy"]["fraction"]) for kernel in report["kernels"]} == {"1"}


@each_format
def test_an_upgrade_of_culens_is_no_regression(project: Project, folder: Path) -> None:
    shutil.copy(folder / "culens.db", project.root)
    for baseline in {folder / "report.json", *folder.glob("baseline.json")}:
        verdict = project.json("check", "--baseline", baseline, "--db", "culens.db")
        assert verdict["changes"] == [] and verdict["counts"]["unchanged"] >= 4
