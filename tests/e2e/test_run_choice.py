"""Runs say how they were made, so that the right one stands for a commit. The rules are in run_choice_test.cpp."""

import json
import shutil
import sqlite3
from typing import Any

from harness import FILL, REPOSITORY, Project, hungry

QUICK = ("--arch", "80", "--device-only")
# In format 1: a look at one file, a recording, merged shards and an inspection.
MORE_RUNS = """
DELETE FROM runs WHERE id > 1;
UPDATE runs SET "commit" = 'abc', dirty = 0;
CREATE TEMP TABLE copies AS WITH n(id) AS (VALUES (2), (3), (4), (5)) SELECT n.id AS new, runs.* FROM n, runs;
UPDATE copies SET id = new;
ALTER TABLE copies DROP COLUMN new;
INSERT INTO runs SELECT * FROM copies;
INSERT INTO units (run, file, result) SELECT runs.id, file, result FROM runs, units WHERE runs.id IN (3, 4);
INSERT INTO units (run, file, result) SELECT id, 'more.cu', (SELECT min(result) FROM units) FROM runs
  WHERE id < 5;
INSERT INTO origins VALUES ('recorded', 3, 'build of /project', NULL), ('merged', 4, 'batch', '1/2');
INSERT INTO results (id, digest, kernel_count, status, compiler) VALUES (99, 'binary', 0, 'ok', '');
INSERT INTO targets (result, position, arch, virtual_arch, status, device_debug, fatbin, linkage, ships_ptx)
  VALUES (99, 0, 'sm_80', 'compute_80', 'measured', 0, 0, 'whole', 0);
INSERT INTO units (run, file, result) VALUES (5, 'library.so', 99);
"""


def last_run(project: Project) -> Any:
    return max(project.json("runs")["runs"], key=lambda run: run["id"])


def test_an_experiment_is_neither_its_own_baseline_nor_that_of_the_next_commit(project: Project) -> None:
    project.write("k.cu", hungry(values=48))
    project.commit()
    project.culens("analyze", "k.cu", *QUICK, "--", "-maxrregcount=24")
    project.write("k.cu", hungry(bounds="__launch_bounds__(1024, 2)", values=48))
    project.commit()
    project.culens("analyze", "k.cu", *QUICK)
    report = project.culens("check", "--baseline", "HEAD^", code=1).stdout
    assert "baseline-mismatch" in report

    project.culens("history", "HEAD^", "k.cu", "-n", 1, *QUICK)
    comparison = project.json("check", "--baseline", "HEAD^", code=1)
    assert comparison["base"]["id"] == 3
    assert "same compile commands" in comparison["base"]["chosen_because"]
    assert {breach["check"] for breach in comparison["breaches"]} == {"spills-grew"}
    assert project.json("diff")["base"]["id"] == 3
    assert "this is run 3, because" in project.culens("report", "HEAD^").stderr

    project.culens("analyze", "k.cu", *QUICK, env={"NVCC_APPEND_FLAGS": "-DEXTRA"})
    assert last_run(project)["added_flags"] == "-DEXTRA"
    assert project.json("diff", "HEAD")["base"]["id"] == 2


def test_a_run_knows_its_part_and_its_untracked_files(project: Project) -> None:
    for name in "ab":
        project.write(f"{name}.cu", FILL)
    project.write(".gitignore", "made.h\n")
    project.commit()

    def made(*words: object) -> tuple[str | None, bool]:
        project.culens("analyze", *words, *QUICK, "--figures-only")
        run = last_run(project)
        return run["part"], run["dirty"]

    project.write("unused.cuh", "")
    assert made(".") == (None, False)
    assert made("a.cu") == ("a.cu", False)
    commands = [{"directory": str(project.root), "file": f, "command": f"nvcc -c {f}"} for f in ("a.cu", "b.cu")]
    project.write("build/compile_commands.json", json.dumps(commands))
    assert made("b.cu") == ("b.cu", False)
    for header, dirty in (("build/config.h", False), ("new/made.h", False), ("new/written.h", True)):
        project.write(header, "// empty\n")
        project.write("a.cu", f'#include "{header}"\n' + FILL)
        project.run("git", "commit", "--quiet", "--message", "include", "a.cu")
        assert made(".") == (None, dirty)


def test_a_file_that_is_saved_during_the_run_makes_it_no_run_of_the_commit(project: Project) -> None:
    project.write("k.cu", FILL)
    project.script("nvcc-and-edit", f'echo "// more" >> {project.root}/notes.md\nexec nvcc "$@"')
    project.write("notes.md", "")
    project.commit()
    assert project.json("analyze", "k.cu", "--compiler", "./nvcc-and-edit", *QUICK)["run"]["dirty"]


def test_runs_of_format_1_get_their_kind_and_part(project: Project) -> None:
    shutil.copy(REPOSITORY / "tests/releases/format-1/culens.db", project.root)
    with sqlite3.connect(project.root / "culens.db") as database:
        database.executescript(MORE_RUNS)
    database.close()
    runs = sorted(project.json("runs", "--db", "culens.db")["runs"], key=lambda run: run["id"])
    assert [(run["kind"], run["part"]) for run in runs] == [
        ("analysis", None),
        ("analysis", "more.cu"),
        ("recording", None),
        ("merge", None),
        ("inspection", "library.so"),
    ]
