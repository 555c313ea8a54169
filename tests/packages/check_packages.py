"""Installs each portable package in a folder of its own, and uses it there. `./dev try-packages` runs this.

It is no part of `./dev test`, as the packages take a whole optimized build.
"""

import json
import os
import re
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

import pytest
from harness import FILL, REPOSITORY, Project
from lsp_client import Client
from web.serving import Server

PACKAGES = Path(os.environ.get("CULENS_PACKAGES", REPOSITORY / "build")).resolve()
C_LIBRARY = re.compile(r"(lib(c|m|dl|rt|pthread)|ld-linux-x86-64|linux-vdso)\.so")


def package(suffix: str) -> Path:
    (found,) = PACKAGES.glob(f"culens-*{suffix}")
    return found


def from_tarball(project: Project, prefix: Path) -> Path:
    project.run(REPOSITORY / "integrations/install.sh", prefix, package(".tar.gz"))
    link = prefix.parent / "link-to-culens"
    link.symlink_to(prefix / "bin/culens")
    return link


def from_wheel(project: Project, prefix: Path) -> Path:
    project.run(sys.executable, "-m", "venv", prefix)
    project.run(prefix / "bin/python", "-m", "pip", "install", "--no-index", package(".whl"))
    return prefix / "bin/culens"


def from_conda(project: Project, prefix: Path) -> Path:
    client = next(name for name in ("micromamba", "mamba", "conda") if shutil.which(name))
    project.run(client, "create", "--yes", "--offline", "--prefix", prefix, package(".conda"))
    return prefix / "bin/culens"


@pytest.fixture(params=[from_tarball, from_wheel, from_conda])
def program(request: pytest.FixtureRequest, project: Project) -> Path:
    install: Callable[[Project, Path], Path] = request.param
    return install(project, project.root.parent / "installed é")


def test_it_works_with_only_the_c_library(project: Project, program: Path) -> None:
    prefix = program.resolve().parents[1]
    for file in (program.resolve(), *prefix.glob("libexec/culens/*culens*")):
        for path in re.findall(
            r"^\s*(?:\S+ => )?(.*?)(?: \(0x\w+\))?$", project.run("ldd", file).stdout.strip(), re.M
        ):
            assert C_LIBRARY.match(Path(path).name) or Path(path).resolve().is_relative_to(prefix), (file, path)

    # First, since the editor would ask for trust once there are commands.
    source = project.write("a.cu", FILL)
    with Client([program, "lsp"], project.root, environment=project.environment) as editor:
        editor.open(source, FILL.replace("fill", "unsaved"))
        editor.figures(source, lambda figures: figures["kernels"])
        assert "Occupancy" in (editor.hover(source, "unsaved") or "")
        assert editor.shut_down() == 0

    shutil.copytree(REPOSITORY / "examples", project.root, dirs_exist_ok=True)
    build = 'for file in src/*.cu; do nvcc -std=c++17 -Iinclude -arch=sm_90 -cubin "$file"; done'
    project.run(program, "capture", "sh", "-c", build)
    with Server(project, program=program) as server:
        assert b"<title>culens" in server.request("/").body
        assert len(server.get("runs/latest/kernels")["items"]) > 5
    report = json.loads(project.run(program, "report", "--format", "json").stdout)
    assert all(kernel["line"] for kernel in report["kernels"])
    assert sum(kernel["occupancy"]["block_source"] == "launch" for kernel in report["kernels"]) > 5
