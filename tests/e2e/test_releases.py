"""What earlier releases wrote has to open whole. Never change those files: add a folder for each new format."""

import json
import shutil

import pytest
from harness import REPOSITORY

FORMATS = sorted((REPOSITORY / "tests/releases").iterdir())


def holds(now, then):
    """Later releases may add keys."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


def test_the_newest_format_has_its_files():
    newest = max(int(script.name.split("_")[0]) for script in (REPOSITORY / "schema").glob("*.sql"))
    assert FORMATS[-1].name == f"format-{newest}"


@pytest.mark.parametrize("folder", FORMATS, ids=lambda folder: folder.name)
def test_a_released_database_and_report_open(project, folder):
    shutil.copy(folder / "culens.db", project.root)
    then = json.loads((folder / "report.json").read_text())
    assert holds(project.json("report", folder / "report.json"), then)
    stored = project.json("report", "--db", "culens.db")
    # Occupancy and findings are derived anew from a database, and so may be corrected.
    for kernel in then["kernels"]:
        del kernel["occupancy"]
    assert all(holds(stored[key], then[key]) for key in ("run", "units", "kernels", "phases"))
    assert project.json("diff", folder / "report.json", "latest", "--db", "culens.db")["changes"] == []
    (shown,) = project.json("show", "tight", "--arch", "90", "--lines", "--db", "culens.db")["kernels"]
    assert shown["listing"]["sass"] and any("live[i]" in line["text"] for line in shown["listing"]["lines"])
