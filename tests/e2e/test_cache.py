import os
import re
import sqlite3
from contextlib import closing

import pytest
from harness import REPOSITORY

SOURCE = """#include "size.h"
__global__ void k(float* p) { __shared__ float s[SIZE + EXTRA]; s[threadIdx.x] = *p; __syncthreads(); *p = s[1]; }
#ifndef __CUDA_ARCH__
#include "host.h"
#endif
"""
WORDS = ("k.cu", "--arch", "90", "--figures-only")
FLAGS = ("--", "-Ifirst", "-Isecond")


@pytest.fixture
def project(project):
    project.write("k.cu", SOURCE)
    project.write("second/size.h", "#define SIZE 8\n#ifndef EXTRA\n#define EXTRA 0\n#endif\n")
    project.write("host.h", "")
    return project


def outcome(project, *more, flags=(), **options):
    report = project.json("analyze", *WORDS, *more, *FLAGS, *flags, **options)
    return (
        report["kernels"][0]["shared_bytes"],
        report["units"][0]["reason"],
        {phase["phase"] for phase in report["phases"]},
    )


def test_an_edit_reaches_only_its_steps(project):
    outcome(project)
    (project.root / "k.cu").touch()
    assert outcome(project) == (32, None, set())
    project.write("host.h", "int host_only() { return 1; }\n")
    _, reason, ran = outcome(project)
    assert reason == "host.h changed" and "host-compile" in ran and "ptxas" not in ran
    assert "host.h changed" in project.culens("report", "--explain").stderr


def test_everything_that_changes_the_code_misses(project):
    def changed(**options):
        return outcome(project, "--device-only", **options)[:2]

    changed()
    assert changed(flags=["-DEXTRA=1"]) == (36, "flags changed (now -DEXTRA=1)")
    assert changed(env={"NVCC_APPEND_FLAGS": "-DEXTRA=2"})[0] == 40
    project.write("first/size.h", "#define SIZE 16\n#define EXTRA 0\n")
    assert changed() == (64, "first/size.h is new")
    project.script("nvcc", 'exec nvcc "$@"')
    outcome(project, "--device-only", "--compiler", "./nvcc")
    project.script("nvcc", 'exec nvcc -DSOMETHING "$@"')
    assert outcome(project, "--device-only", "--compiler", "./nvcc")[1].startswith("the compiler changed")


def test_a_script_that_only_starts_a_program_counts_as_that_program(project):
    def analyze(file):
        report = project.json("analyze", file, "--arch", "90", "--compiler", "bin/nvcc", "--figures-only")
        return report["units"][0]["reason"], bool(report["phases"])

    link = project.root.with_name("toolkit")
    link.symlink_to(REPOSITORY / ".tools/cuda-13")
    for name in ("nvcc", "ptxas"):
        project.script(f"bin/{name}", f'exec {link}/bin/{name} "$@"')
    files = [project.write("plain.cu", "__global__ void k() {}\n"), "plain.ptx"]
    project.run("nvcc", "-ptx", "-arch=sm_90", "plain.cu")
    project.write("plain.ptx", re.sub(r"\.version .*", ".version 8.0", (project.root / "plain.ptx").read_text()))
    assert [analyze(file)[1] for file in files] == [True, True]
    assert [analyze(file) for file in files] == [(None, False), (None, False)]
    link.unlink()
    link.symlink_to(REPOSITORY / ".tools/cuda-12")
    assert [analyze(file)[1] for file in files] == [True, True]


def test_a_header_that_only_the_host_reads_counts_for_device_code_only(project):
    def block():
        return project.json("analyze", "k.cu", "--device-only", *FLAGS)["kernels"][0]["occupancy"]["block"]

    project.write("host.h", "void launch() { k<<<1, 64>>>(nullptr); }\n")
    assert block() == 64
    project.write("host.h", "void launch() { k<<<1, 96>>>(nullptr); }\n")
    assert block() == 96


def test_a_copy_that_pragma_once_passed_over_counts(project):
    project.write("k.cu", '#include "first/once.h"\n#include "second/once.h"\n' + SOURCE)
    for folder in ("first", "second"):
        os.utime(project.write(f"{folder}/once.h", "#pragma once\n"), (1, 1))
    assert outcome(project, "--device-only")[0] == 32
    project.write("second/once.h", "#define EXTRA 1\n")
    assert outcome(project, "--device-only")[0] == 36


def test_damaged_artifacts_are_made_again(project):
    outcome(project, "--device-only")
    for more, edit in ((["--no-cache"], ""), ([], "// A comment.\n")):
        with closing(sqlite3.connect(project.root / ".culens/culens.db")) as database, database:
            database.execute("UPDATE blobs SET data = x'00'")
        assert "--no-cache" in project.refusal("export", "k", "--what", "ptx")
        project.write("second/size.h", (project.root / "second/size.h").read_text() + edit)
        outcome(project, "--device-only", *more)
        assert ".entry" in project.culens("export", "k", "--what", "ptx").stdout


def test_a_full_analysis_follows_one_of_device_code_only(project):
    outcome(project, "--device-only")
    _, _, ran = outcome(project)
    assert "host-compile" in ran and "ptxas" not in ran
