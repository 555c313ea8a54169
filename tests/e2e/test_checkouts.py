"""The Action and `history` in the kinds of checkout that actions/checkout makes."""

import json
import os
from collections.abc import Callable
from xml.etree import ElementTree

import pytest
from harness import CULENS, FILL, REPOSITORY, Project, hungry

# Git's own switch for testing its refusal of a repository that another user owns.
OTHER_OWNER = {"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"}
KERNEL = '#include "../vendor/size.h"\n' + hungry(bounds="__launch_bounds__(1024)", values="SIZE")
LOCAL = ("git", "-c", "protocol.file.allow=always")


@pytest.fixture(scope="module")
def origin(tmp_path_factory: pytest.TempPathFactory) -> Project:
    """The project lies in `kernels/`. Its second commit makes a kernel spill by bumping a submodule."""
    made = Project(tmp_path_factory.mktemp("origin"))
    vendor = Project(made.root.parent / "vendor")
    vendor.write("size.h", "#define SIZE 8\n")
    vendor.commit()
    made.run("git", "init", "--quiet", "--initial-branch=main")
    for repository in (made, vendor):
        # GitHub serves any commit by its id, and partial clones.
        repository.run("git", "config", "uploadpack.allowAnySHA1InWant", "true")
        repository.run("git", "config", "uploadpack.allowFilter", "true")
    made.run(*LOCAL, "submodule", "--quiet", "add", f"file://{vendor.root}", "vendor")
    made.write("kernels/culens.toml", "")
    made.write("kernels/k.cu", KERNEL)
    made.write("elsewhere/notes.md", "first")
    made.write(".gitattributes", "*.bin filter=lfs -text\n")
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'1' * 64}\nsize 12345\n"
    made.write("kernels/weights.bin", pointer)
    made.base = made.commit()
    vendor.write("size.h", "#define SIZE 72\n")
    made.run("git", "fetch", "--quiet", "origin", vendor.commit(), cwd="vendor")
    made.run("git", "checkout", "--quiet", "FETCH_HEAD", cwd="vendor")
    made.write("kernels/k.cu", KERNEL + "// The base's version of this file is not in a partial clone.\n")
    made.head = made.commit()
    return made


def with_large_files(project: Project) -> None:
    """As `git lfs install` sets it up, which GitHub's runners have."""
    settings = project.root.parent / "gitconfig"
    settings.write_text(
        '[filter "lfs"]\nclean = git-lfs clean -- %f\nsmudge = git-lfs smudge -- %f\n'
        "process = git-lfs filter-process\nrequired = true\n"
    )
    project.environment["GIT_CONFIG_GLOBAL"] = str(settings)


def check_out(project: Project, origin: Project, commit: str | None, sparse: bool = False) -> None:
    """With `submodules: true`, `lfs: false` and a depth of 1. A sparse checkout is a partial clone too."""
    with_large_files(project)
    project.run("git", "init", "--quiet")
    project.run("git", "config", "remote.origin.url", f"file://{origin.root}")
    partial = ["--filter=blob:none"] * sparse
    project.run("git", "fetch", "--quiet", "--no-recurse-submodules", "--depth=1", *partial, "origin", commit)
    skipping = {"GIT_LFS_SKIP_SMUDGE": "1"}
    if sparse:
        project.run("git", "sparse-checkout", "set", "kernels", "vendor", env=skipping)
    project.run("git", "checkout", "--quiet", "--force", commit, env=skipping)
    project.run(*LOCAL, "submodule", "--quiet", "update", "--init", "--force", "--depth=1")


def act(project: Project, base: str, code: int, **more: str) -> Callable[[str], str]:
    temporary = project.root.parent
    environment = {
        "CULENS_PROGRAM": str(CULENS),
        "CULENS_ARCH": "80",
        "CULENS_ARGUMENTS": "k.cu",
        "CULENS_BASE_COMMIT": base,
        "GITHUB_STEP_SUMMARY": os.devnull,
        "GITHUB_OUTPUT": os.devnull,
        "RUNNER_TEMP": str(temporary),
        **more,
    }
    project.run(REPOSITORY / "integrations/github/check.sh", env=environment, cwd="kernels", code=code)
    return lambda name: (temporary / "culens-default" / name).read_text()


def failures(reports: Callable[[str], str]) -> set[str]:
    return {breach["check"] for breach in json.loads(reports("report.json"))["breaches"] if breach["fails"]}


@pytest.mark.parametrize("sparse", [False, True], ids=["shallow", "sparse and partial"])
def test_a_container_job_sees_the_bump_of_a_submodule(project: Project, origin: Project, sparse: bool) -> None:
    check_out(project, origin, origin.head, sparse)
    settings = (project.root.parent / "gitconfig").read_text()
    reports = act(project, origin.base, 1, **OTHER_OWNER)
    assert failures(reports) == {"spills-grew", "occupancy-dropped"}
    assert json.loads(reports("run.json"))["run"]["commit"] == origin.head
    assert (project.root.parent / "gitconfig").read_text() == settings

    (run,) = json.loads(reports("report.sarif"))["runs"]
    paths = {result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] for result in run["results"]}
    assert paths == {"kernels/k.cu"} and run["properties"]["checks"]["spills-grew"] == "failed"
    assert {case.get("file") for case in ElementTree.fromstring(reports("junit.xml")).iter()} == {None, *paths}

    # With the base in the cache, nothing of it has to be fetched.
    project.run("git", "remote", "set-url", "origin", project.root / "gone", cwd="vendor")
    project.write(
        "kernels/culens.toml", '[[waiver]]\ncheck = ["spills-grew", "occupancy-dropped"]\nreason = "for now"\n'
    )
    (run,) = json.loads(act(project, origin.base, 0)("report.sarif"))["runs"]
    (waived,) = [result for result in run["results"] if result["ruleId"] == "spills-grew"]
    assert waived["level"] == "note" and "for now" in waived["message"]["text"]
    refusal = project.refusal("history", origin.base, "k.cu", "-n", 1, "--again", cwd="kernels")
    assert "vendor lacks commit" in refusal


def test_history_reads_a_header_from_git_lfs_and_does_without_the_rest(project: Project) -> None:
    with_large_files(project)
    project.write(".gitattributes", "*.h filter=lfs -text\n*.bin filter=lfs -text\n")
    project.write("table.h", FILL)
    project.write("data.bin", f"version https://git-lfs.github.com/spec/v1\noid sha256:{'2' * 64}\nsize 5\n")
    project.write("k.cu", '#include "table.h"\n')
    project.commit()
    assert "oid sha256" in project.run("git", "show", "HEAD:table.h").stdout
    (entry,) = project.json("history", "HEAD", "k.cu", "--arch", "80", "--device-only")["commits"]
    assert entry["failed_units"] == 0 and project.json("report")["kernels"][0]["family"] == "fill"


def test_a_checkout_that_git_distrusts_is_named_with_a_remedy_that_works(project: Project) -> None:
    with_large_files(project)
    project.write("k.cu", FILL)
    commit = project.commit()
    project.environment.update(OTHER_OWNER)
    analyze = ("analyze", "k.cu", "--arch", "80", "--device-only")
    note = project.culens(*analyze).stderr
    assert "will name no commit" in note
    for refusal in (project.refusal("check", "--baseline", "HEAD"), project.refusal("history", "HEAD", "k.cu")):
        assert "safe.directory" in refusal
    project.run("sh", "-c", note.split("`")[1])
    assert project.json(*analyze)["run"]["commit"] == commit
