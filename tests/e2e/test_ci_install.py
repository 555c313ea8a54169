"""The Action and the GitLab job on a runner that has no culens."""

import os
import shutil
import tarfile
from collections.abc import Callable
from pathlib import Path

import pytest
import yaml
from harness import CULENS, FILL, REPOSITORY, Project

# A real build takes many minutes. This one leaves the same kind of tarball, and counts how often it is asked.
DEV = """[ "$*" = "package portable" ] || exit 2
cd "$(dirname "$0")" && mkdir -p build && cp "$TARBALL" build/ && echo built >> "$BUILDS"
"""
SOURCE_FOLDERS = ("analyzer", "cli", "cmake", "lsp", "packaging", "schema", "web")
CONFIGURE = """mkdir -p build && cd build
echo '[{"directory": "'$OLDPWD'", "file": "k.cu", "command": "nvcc -arch=sm_80 -c k.cu"}]' >compile_commands.json
"""


@pytest.fixture(scope="module")
def source(tmp_path_factory: pytest.TempPathFactory) -> Project:
    """Stands for the repository of culens, with its real integrations."""
    made = Project(tmp_path_factory.mktemp("source"))
    shutil.copytree(REPOSITORY / "integrations", made.root / "integrations")
    for name in (*(f"{folder}/file" for folder in SOURCE_FOLDERS), "CMakeLists.txt", "CMakePresets.json"):
        made.write(name, "")
    made.write(".gitignore", "build\n")
    made.script("dev", DEV)
    made.commit()
    program = made.script("../tree/bin/culens", f'exec "{CULENS}" "$@"')
    with tarfile.open(made.root.parent / "culens-1.tar.gz", "w:gz") as archive:
        archive.add(program.parent.parent, "culens-1")
    return made


@pytest.fixture(scope="module")
def runner(shared_project: Project, source: Project) -> Project:
    made = shared_project
    made.write(".gitignore", "build\nculens.*ml\n")
    made.write("k.cu", FILL)
    made.script("configure", CONFIGURE)
    made.environment["CI_COMMIT_BEFORE_SHA"] = made.commit()
    made.commit()
    made.run("./configure")
    folders = [folder for folder in os.get_exec_path() if not (Path(folder) / "culens").exists()]
    made.environment["PATH"] = os.pathsep.join(folders)
    made.environment["TARBALL"] = str(source.root.parent / "culens-1.tar.gz")
    return made


def github(runner: Project, source: Project, temporary: Path, archive: str = "", code: int = 0) -> None:
    steps = yaml.safe_load((REPOSITORY / "action.yml").read_text())["runs"]["steps"]
    (step,) = [step for step in steps if "run" in step]
    assert "CULENS_ARCHIVE" in step["env"]
    files = {name: str(temporary / name) for name in ("GITHUB_STEP_SUMMARY", "GITHUB_OUTPUT", "GITHUB_PATH")}
    environment = {
        **dict.fromkeys(step["env"], ""),
        **files,
        "CULENS_ARCHIVE": archive,
        "GITHUB_ACTION_PATH": str(source.root),
        "RUNNER_TEMP": str(temporary),
        "BUILDS": str(temporary / "builds"),
    }
    runner.run("bash", "-c", step["run"], env=environment, code=code)
    if code == 0:
        assert "verdict=pass" in (temporary / "GITHUB_OUTPUT").read_text()
        # Later steps of the job can run it too.
        assert (Path((temporary / "GITHUB_PATH").read_text().splitlines()[-1]) / "culens").is_file()


def gitlab(runner: Project, source: Project, temporary: Path, archive: str = "", code: int = 0) -> None:
    job = yaml.safe_load((REPOSITORY / "integrations/gitlab/culens.gitlab-ci.yml").read_text())["culens"]
    variables = {
        **job["variables"],
        "CULENS_CONFIGURE": "./configure",
        "CULENS_ARCHIVE": archive,
        "CULENS_REPOSITORY": f"file://{source.root}",
        "CI_PROJECT_DIR": str(runner.root),
        "BUILDS": str(temporary / "builds"),
    }
    script = "\n".join(job["before_script"] + job["script"])
    result = runner.run("bash", "-eo", "pipefail", "-c", script, env=variables, code=code)
    if code == 0:
        assert "Passed" in result.stdout
        runner.run("bash", "-ec", "\n".join(job["after_script"]), env=variables)


@pytest.mark.parametrize("job", [github, gitlab])
def test_a_job_installs_an_archive_by_its_path_or_url(
    runner: Project, source: Project, tmp_path: Path, job: Callable[..., None]
) -> None:
    for prefix in ("", "file://"):
        job(runner, source, tmp_path, prefix + runner.environment["TARBALL"])
    assert not (tmp_path / "builds").exists()
    job(runner, source, tmp_path, "missing.tar.gz", code=2)


@pytest.mark.parametrize("job", [github, gitlab])
def test_a_job_builds_each_version_once(
    runner: Project, source: Project, tmp_path: Path, job: Callable[..., None]
) -> None:
    for builds in (1, 2):
        source.write("cli/file", f"{job.__name__} {builds}")
        source.commit()
        for _ in range(2):
            job(runner, source, tmp_path)
            assert len((tmp_path / "builds").read_text().splitlines()) == builds
