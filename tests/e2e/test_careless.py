"""Slips with which a regression could get past `check`. Each has to fail, or be named as not run."""

import json
import os
import re
from pathlib import Path
from typing import Any

import pytest
from harness import CULENS, FILL, Project, hungry

QUICK = ("--arch", "80", "--device-only")
GOOD = hungry(values=8)
BAD = hungry(values=48)
RUNTIME_LAUNCH = "void go(float* data, int block, int bytes) { hungry<<<1, block, bytes>>>(data, 1); }\n"


@pytest.fixture
def work(shared_project: Project) -> Project:
    """A good commit with its run. The tests share the cache of one database."""
    project = shared_project
    project.run("sh", "-c", "rm -rf *")
    project.write("k.cu", GOOD)
    project.commit()
    project.culens("analyze", "k.cu", *QUICK)
    return project


def check(project: Project, baseline: str, *words: object, **options: Any) -> Any:
    verdict = project.json("check", "--baseline", baseline, *words, **{"code": None, **options})
    verdict["results"] = {entry["check"]: entry["result"] for entry in verdict["checks"]}
    verdict["reasons"] = " ".join(entry["reason"] for entry in verdict["not_run"])
    return verdict


def test_forgetting_to_analyze_fails_with_a_remedy_that_works(work: Project) -> None:
    work.culens("baseline", "-o", "base.json")
    work.write("k.cu", BAD)
    (breach,) = check(work, "base.json", code=1)["breaches"]
    assert "k.cu changed" in breach["message"]
    check(work, "base.json", re.search(r"its id, (\d+)", breach["remedy"])[1], code=0)
    path = {"PATH": f"{CULENS.parent}{os.pathsep}{os.environ['PATH']}"}
    work.run("sh", "-c", breach["remedy"].split("`")[1], env=path)
    results = check(work, "base.json", code=1)["results"]
    assert (results["occupancy-dropped"], results["incomplete-run"]) == ("failed", "passed")


def test_a_build_file_that_changed_after_the_run_is_named(work: Project) -> None:
    work.culens("baseline", "-o", "base.json")
    work.commit()
    assert check(work, "base.json", code=0)["results"]["incomplete-run"] == "passed"
    work.write("CMakeLists.txt", "add_compile_options(-maxrregcount=16)\n")
    work.commit()
    verdict = check(work, "base.json", code=0)
    assert verdict["results"]["incomplete-run"] == "not-run" and "CMakeLists.txt" in verdict["reasons"]


def test_a_new_file_that_the_compile_database_lacks_is_named(work: Project) -> None:
    work.write("new kernel.cu", hungry(bounds="__launch_bounds__(1024)"))
    work.write("included.cu", "// Only a part of k.cu.\n")
    work.write("k.cu", '#include "included.cu"\n' + GOOD)
    work.commit()
    work.culens("analyze", "k.cu", *QUICK)
    verdict = check(work, "HEAD^")
    assert verdict["results"]["spills-grew"] == "not-run" and "(new kernel.cu)" in verdict["reasons"]


@pytest.mark.parametrize(
    ("before", "after", "failing"),
    [
        ("block = 256\ndynamic_shared = 0", "block = 256\ndynamic_shared = 40960", ["occupancy-dropped"]),
        ("dynamic_shared = 0", "dynamic_shared = 200000", ["launch-will-fail", "occupancy-dropped"]),
        ("", "block = 768\ndynamic_shared = 40960", []),
    ],
    ids=["more shared memory", "too much", "only more is known"],
)
def test_an_edited_launch_table_is_a_change_against_every_baseline(
    work: Project, before: str, after: str, failing: list[str]
) -> None:
    work.write("k.cu", GOOD + RUNTIME_LAUNCH)
    for table in (before, after):
        work.write("culens.toml", f'[[launch]]\nkernel = "hungry"\n{table}\n')
        work.commit()
        work.culens("analyze", "k.cu", *QUICK)
        if table == before:
            work.culens("baseline", "-o", "base.json")
    for baseline in ("HEAD^", "base.json"):
        verdict = check(work, baseline)
        assert sorted(breach["check"] for breach in verdict["breaches"] if breach["fails"]) == failing
        assert verdict["counts"]["worse"] == bool(failing)


def test_a_baseline_file_of_an_experiment_vouches_for_nothing(work: Project) -> None:
    work.write("k.cu", "#ifndef SIZE\n#define SIZE 40\n#endif\n" + hungry(values="SIZE"))
    work.culens("analyze", "k.cu", *QUICK, "--label", "big", "--", "-DSIZE=60")
    work.culens("baseline", "-o", "base.json")
    work.culens("report", "--format", "json", "-o", "report.json")
    work.culens("analyze", "k.cu", *QUICK)
    for baseline in ("base.json", "report.json", "big"):
        verdict = check(work, baseline)
        assert verdict["results"]["occupancy-dropped"] == "not-run" and "-DSIZE=60" in verdict["reasons"]


def test_a_baseline_of_other_targets_or_of_another_project_is_named(work: Project) -> None:
    work.culens("baseline", "-o", "base.json")
    work.culens("analyze", "k.cu", "--arch", "80,86", "--device-only")
    assert "not made for sm_86" in check(work, "base.json")["reasons"]

    work.write("other/fill.cu", FILL)
    work.write("other/culens.toml", "")
    work.culens("analyze", "fill.cu", *QUICK, cwd="other")
    work.culens("baseline", "-o", "../other.json", cwd="other")
    assert "no kernel of the run is in the baseline" in check(work, "other.json")["reasons"]


def test_a_baseline_file_with_both_sides_of_a_merge_is_refused(work: Project) -> None:
    baseline = work.json("baseline")
    baseline["baseline"] *= 2
    work.write("base.json", json.dumps(baseline))
    assert "k.cu twice" in work.refusal("check", "--baseline", "base.json")


def test_budgets_follow_the_run_to_another_folder(work: Project, tmp_path: Path) -> None:
    work.write("culens.toml", "[[budget]]\nmax_registers = 4\n")
    work.culens("analyze", "k.cu", *QUICK)
    elsewhere = ("check", "--no-baseline", "--db", work.root / ".culens/culens.db")
    work.culens(*elsewhere, cwd=tmp_path, code=1)
    work.culens("analyze", work.root / "k.cu", *QUICK, cwd=tmp_path)
    work.culens("check", "--no-baseline", cwd=tmp_path, code=1)
    (tmp_path / "culens.toml").write_text("")
    assert "culens.toml was not applied" in work.culens(*elsewhere, cwd=tmp_path).stdout
