"""Each command that `check` and `diff` offer as a remedy is run as it is printed, and has to help."""

import json
import os
import re
from collections.abc import Sequence
from typing import Any

import pytest
from harness import CULENS, FILL, Project, hungry

OPTIONS = ("my kernels", "--arch", "80", "--device-only")
BOUNDS = "__launch_bounds__(1024, 2)"


def follow(project: Project, remedy: str, cwd: str = ".") -> str:
    """Runs the last command in the text. Returns what it printed."""
    command = re.findall(r"`(culens [^`]*)`", remedy)[-1]
    path = {"PATH": f"{CULENS.parent}{os.pathsep}{os.environ['PATH']}"}
    return project.run("sh", "-c", command, env=path, cwd=cwd).stdout


def remedy_for(check: str, verdict: Any) -> Any:
    entries = [entry for entry in verdict["breaches"] if entry["check"] == check and entry["fails"]]
    return (entries or [entry for entry in verdict["not_run"] if check in entry["checks"]])[0]["remedy"]


def results(verdict: Any) -> dict[str, str]:
    return {entry["check"]: entry["result"] for entry in verdict["checks"]}


def analyze(project: Project, *more: str, flags: Sequence[str] = (), **options: Any) -> None:
    project.culens("analyze", *OPTIONS, *more, "--", "-DNAME=two words", *flags, **options)


def look_at_one_file(project: Project) -> None:
    project.culens("analyze", "my kernels/other.cu", *OPTIONS[1:], "--", "-DNAME=two words")


def record_an_experiment(project: Project) -> None:
    words = ("nvcc", "-arch=sm_80", "-maxrregcount=24", "-DNAME=two words", "-c", "my kernels/k.cu")
    project.culens("record", *words, env={"CULENS_BUILD_ID": "one"})


def with_uncommitted_changes(project: Project) -> None:
    project.write("notes.md", "changed")
    analyze(project)


# How the baseline's commit was looked at, and the check whose remedy is followed. Without one, `check` refuses.
POOR_BASELINES = {
    "no run": (lambda project: None, None),
    "uncommitted changes": (with_uncommitted_changes, None),
    "an experiment": (lambda project: analyze(project, flags=["-maxrregcount=24"]), "baseline-mismatch"),
    "a recorded experiment": (record_an_experiment, "spills-grew"),
    "figures only": (lambda project: analyze(project, "--figures-only"), "occupancy-dropped"),
    "one file": (look_at_one_file, "occupancy-dropped"),
}


@pytest.mark.parametrize("kind", POOR_BASELINES)
def test_a_poor_baseline_is_replaced_by_the_command_that_is_offered(
    shared_project: Project, kind: str | None
) -> None:
    project = shared_project
    look, check = POOR_BASELINES[kind]
    project.write(".gitignore", "*.o\n")
    project.write("notes.md", "")
    project.write("my kernels/k.cu", hungry(values=48))
    project.write("my kernels/other.cu", FILL)
    project.commit(kind)
    look(project)
    project.write("my kernels/k.cu", hungry(bounds=BOUNDS, values=48))
    project.commit()
    analyze(project)

    words = ("check", "--baseline", "HEAD^")
    follow(project, remedy_for(check, project.json(*words, code=None)) if check else project.refusal(*words))
    verdict = project.json(*words, code=1)
    assert [breach["check"] for breach in verdict["breaches"] if breach["fails"]] == ["spills-grew"]
    assert results(verdict)["occupancy-dropped"] == "passed"


def test_the_commands_in_breaches_show_what_they_promise(project: Project) -> None:
    project.write("culens.toml", 'check.fail_on = ["registers-grew", "stack-grew"]\n')
    for values in (8, 72):
        project.write("my kernels/k.cu", hungry("free", "", values) + hungry("tight", BOUNDS, values))
        project.commit()
        if values == 72:
            analyze(project)
    follow(project, project.refusal("diff"))
    verdict = project.json("diff")
    assert "tight" in follow(project, remedy_for("spills-grew", verdict))
    assert "__launch_bounds__" in follow(project, remedy_for("occupancy-dropped", verdict))
    assert "live[i]" in follow(project, remedy_for("registers-grew", verdict))
    assert "spill" in follow(project, remedy_for("stack-grew", verdict))

    follow(project, project.refusal("check", cwd="my kernels"), cwd="my kernels")
    assert project.json("check", cwd="my kernels")["verdict"] == "pass"

    project.write("my kernels/k.cu", "oops")
    analyze(project, code=1)
    assert "error" in follow(project, remedy_for("compile-failed", project.json("check", code=1)))


def test_a_change_of_flags_shows_once_the_baseline_is_configured(project: Project) -> None:
    project.write(".gitignore", "compile_commands.json\n")
    project.write("k.cu", hungry(values=48))
    for flags in ("", "-maxrregcount=24"):
        entry = {"directory": "$PWD", "file": "k.cu", "command": f"nvcc -arch=sm_80 {flags} -c k.cu"}
        project.script("configure", f"cat > compile_commands.json <<END\n{json.dumps([entry])}\nEND")
        project.commit()
    project.run("./configure")
    project.culens("analyze", "--device-only")
    words = ("check", "--baseline", "HEAD^")
    follow(project, project.refusal(*words))
    verdict = project.json(*words)
    assert results(verdict)["spills-grew"] == "not-run"
    follow(project, re.sub("'COMMAND[^']*'", "./configure", remedy_for("spills-grew", verdict)))
    assert results(project.json(*words, code=1))["spills-grew"] == "failed"
