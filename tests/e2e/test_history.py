"""`culens history`, and the GitHub Action and the GitLab job that build on it."""

import json
import os

import pytest
import yaml
from harness import CULENS, FILL, REPOSITORY, TOOLS, Project, hungry

CONFIGURE = """#!/bin/sh
mkdir -p build
echo "-I$PWD/include -I../vendor" > build/flags.rsp
for name in k other; do
  printf '{"directory": "%s/build", "file": "../%s.cu", "arguments": ["nvcc", "-arch=sm_80", %s "--options-file",
    "flags.rsp", "-c", "../%s.cu"]},' "$PWD" $name 'FLAGS' $name
done | sed '1s/^/[/; $s/,$/]/' > build/compile_commands.json
"""
KERNEL = '#include "size.h"\n#include "vendor.h"\n' + hungry(values="(SIZE + EXTRA)")
# Stands in for GitHub's command line: it notes each call, and lists the comment that it was last given.
GH = """#!/bin/sh
echo "$GH_TOKEN $*" >> "$RUNNER_TEMP/calls"
case "$*" in
  *POST*) touch "$RUNNER_TEMP/posted" ;;
  *--paginate*) [ ! -e "$RUNNER_TEMP/posted" ] || echo 77 ;;
esac
"""


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """Four commits: the start, no code, a header that costs occupancy, and a flag that wins it back."""
    made = Project(tmp_path_factory.mktemp("history"))
    vendor = Project(made.root.parent / "vendor")
    vendor.write("vendor.h", "#define EXTRA 0\n")
    vendor.commit()
    made.run("git", "init", "--quiet", "--initial-branch=main")
    made.run("git", "-c", "protocol.file.allow=always", "submodule", "--quiet", "add", vendor.root, "vendor")
    made.write(".gitignore", "build\n")
    made.write("configure", CONFIGURE.replace("FLAGS", "")).chmod(0o755)
    made.write("k.cu", KERNEL)
    made.write("other.cu", FILL)
    made.write("include/size.h", "#define SIZE 8\n")
    made.commits = []
    for subject, name, text in [
        ("Start", "notes", ""),
        ("Write notes", "notes", "more"),
        ("Keep more values", "include/size.h", "#define SIZE 40\n"),
        ("Drop values by a flag", "configure", CONFIGURE.replace("FLAGS", '"-DEXTRA=-32",')),
    ]:
        made.write(name, text)
        if "flag" in subject:
            made.write("vendor/vendor.h", "#ifndef EXTRA\n#define EXTRA 0\n#endif\n")
            made.run("git", "commit", "--quiet", "--all", "--message", "Allow an override", cwd="vendor")
        made.environment["GIT_COMMITTER_DATE"] = f"2020-01-0{len(made.commits) + 1}T12:00:00Z"
        made.commits.append(made.commit(subject))
    made.run("./configure")
    return made


def effects(history):
    return [(c["subject"], [change["effect"] for change in c["changes"]]) for c in history["commits"]]


def files_under(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*") if ".culens" not in path.parts}


def test_finds_the_commit_that_changed_a_kernel(repository):
    before = files_under(repository.root)
    words = ("history", "HEAD~3..HEAD~1", "--device-only", "--kernel", "hungry")
    history = repository.json(*words)
    assert effects(history) == [("Start", []), ("Write notes", []), ("Keep more values", ["worse"])]
    assert files_under(repository.root) == before and not list(repository.temporary.glob("culens-*"))

    runs = {run["commit"]: run for run in repository.json("runs")["runs"]}
    recorded = [runs[commit] for commit in repository.commits[:3]]
    assert [(run["cached_units"], run["dirty"]) for run in recorded] == [(0, False), (2, False), (1, False)]
    assert recorded[2]["started_at"] == "2020-01-03T12:00:00Z"
    assert repository.json("diff", "HEAD~2", "HEAD~1")["cause"]["sources"] == ["include/size.h"]
    assert all(commit["recorded_before"] for commit in repository.json(*words)["commits"])
    assert "→" in repository.culens(*words).stdout.split("Keep more values")[1]


def test_configure_gives_each_commit_its_own_flags(repository, tmp_path):
    words = ("HEAD^..main", "k.cu", "--device-only", "--configure", "./configure", "--db", tmp_path / "own.db")
    history = repository.json("history", *words)
    assert effects(history) == [("Keep more values", []), ("Drop values by a flag", ["better"])]
    assert history["commits"][1]["changes"][0]["causes"] == ["source", "flags"]


def test_what_cannot_be_done_is_refused(repository, project):
    assert "nowhere" in repository.refusal("history", "nowhere..HEAD")
    assert "holds no commit" in repository.refusal("history", "HEAD..HEAD")
    assert "false exited with code 1" in repository.refusal("history", "HEAD", "-n", 1, "--configure", "false")
    assert "not a git repository" in project.refusal("history", "HEAD")


def test_actionlint_accepts_the_action_and_its_workflow(project):
    action = (REPOSITORY / "action.yml").read_text()
    project.write("action.yml", action)
    workflow = (REPOSITORY / "integrations/github/workflow.yml").read_text()
    project.write(".github/workflows/use.yml", workflow.replace("OWNER/culens@main", "./"))
    # actionlint reads steps only in a workflow.
    parsed = yaml.safe_load(action)
    as_workflow = {
        "on": {"workflow_call": {"inputs": {name: {"type": "string"} for name in parsed["inputs"]}}},
        "jobs": {"steps": {"runs-on": "ubuntu-latest", "steps": parsed["runs"]["steps"]}},
    }
    project.write(".github/workflows/steps.yml", yaml.safe_dump(as_workflow))
    project.commit()
    assert project.run(TOOLS / "lint/bin/actionlint").stdout == ""


@pytest.fixture(scope="module")
def runner(repository, tmp_path_factory):
    """A shallow clone, as a CI service makes it. Its cache lasts from test to test."""
    made = Project(tmp_path_factory.mktemp("runner"))
    made.run("git", "init", "--quiet")
    made.run("git", "remote", "add", "origin", f"file://{repository.root}")
    made.write("../bin/gh", GH).chmod(0o755)
    made.environment["PATH"] = os.pathsep.join(
        [str(made.root.parent / "bin"), str(CULENS.parent), os.environ["PATH"]]
    )
    return made


def check_out(runner, commit):
    runner.run("git", "fetch", "--quiet", "--depth=1", "origin", commit)
    runner.run("git", "checkout", "--quiet", commit)
    runner.run("git", "-c", "protocol.file.allow=always", "submodule", "--quiet", "update", "--init")
    runner.run("./configure")


def test_the_action_is_silent_then_fails_then_updates_its_comment(repository, runner, tmp_path):
    (step,) = [s for s in yaml.safe_load((REPOSITORY / "action.yml").read_text())["runs"]["steps"] if "run" in s]

    def act(head, code, **inputs):
        check_out(runner, repository.commits[head])
        for name in ("calls", "summary", "output"):
            (tmp_path / name).write_text("")
        given = {
            "GH_TOKEN": "secret",
            "CULENS_PULL_REQUEST": "5",
            "CULENS_BASE_COMMIT": repository.commits[0],
            **inputs,
        }
        assert set(given) <= set(step["env"])
        environment = {
            **dict.fromkeys(step["env"], ""),
            **given,
            "GITHUB_ACTION_PATH": str(REPOSITORY),
            "GITHUB_REPOSITORY": "team/kernels",
            "GITHUB_REF": "refs/heads/topic",
            "GITHUB_STEP_SUMMARY": str(tmp_path / "summary"),
            "GITHUB_OUTPUT": str(tmp_path / "output"),
            "RUNNER_TEMP": str(tmp_path),
        }
        log = runner.run("bash", "-c", step["run"], env=environment, code=code).stdout
        return log, *((tmp_path / name).read_text() for name in ("calls", "summary", "output"))

    log, calls, summary, output = act(1, code=0)
    assert "not in the cache" in log and "verdict=pass" in output and "Passed" in summary and "POST" not in calls

    log, calls, summary, output = act(2, code=1)
    assert "not in the cache" not in log and "verdict=fail" in output and "occupancy-dropped" in summary
    assert "secret api --silent --method POST repos/team/kernels/issues/5/comments" in calls
    reports = tmp_path / "culens-default"
    assert (reports / "comment.md").read_text() == "<!-- culens default -->\n" + summary
    assert [unit["cached"] for unit in json.loads((reports / "run.json").read_text())["units"]] == [False, True]

    # The first push of a branch has no commit before it.
    _, calls, summary, _ = act(1, code=0, CULENS_BASE_COMMIT="0" * 40)
    assert "PATCH repos/team/kernels/issues/comments/77" in calls and "Passed" in summary

    log, _, _, output = act(1, code=2, CULENS_BASELINE="gone.json")
    assert "::error" in log and output == ""


def test_the_gitlab_job(repository, runner):
    job = yaml.safe_load((REPOSITORY / "integrations/gitlab/culens.gitlab-ci.yml").read_text())["culens"]
    for head, code in ((1, 0), (2, 1)):
        check_out(runner, repository.commits[head])
        variables = {
            **job["variables"],
            "CULENS_CONFIGURE": "./configure",
            "CI_MERGE_REQUEST_DIFF_BASE_SHA": repository.commits[0],
            "CI_PROJECT_DIR": str(runner.root),
        }
        script = "\n".join(job["before_script"] + job["script"])
        runner.run("bash", "-eo", "pipefail", "-c", script, env=variables, code=code)
        assert ("<failure" in (runner.root / job["artifacts"]["reports"]["junit"]).read_text()) == (code == 1)
    runner.run("bash", "-ec", "\n".join(job["after_script"]), env=variables)
    assert all((runner.root / path).exists() for path in job["cache"]["paths"] + job["artifacts"]["paths"])


def test_a_commit_dated_in_the_future_does_not_stay_the_latest_run(project):
    project.write("k.cu", FILL)
    project.commit()
    project.environment["GIT_COMMITTER_DATE"] = "2090-01-01T00:00:00Z"
    project.commit()
    quick = ("k.cu", "--arch", "90", "--device-only")
    project.culens("history", "HEAD~1..HEAD", *quick)
    project.culens("analyze", *quick, "--label", "head")
    assert project.json("report")["run"]["label"] == "head"
