import random

import pytest
from harness import facts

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


def test_cached_equals_uncached_over_random_edits(project):
    choose = random.Random(11)
    first = project.root / "first/size.h"
    edits = [
        lambda: project.write("second/size.h", f"#define SIZE {choose.randint(2, 4)}\n#define EXTRA 0\n"),
        lambda: (
            first.unlink()
            if first.exists()
            else project.write("first/size.h", "#define SIZE 9\n#define EXTRA 0\n")
        ),
        lambda: project.write("k.cu", "\n" * choose.randint(0, 2) + SOURCE),
        lambda: project.write("k.cu", SOURCE.replace("s[1]", "s[1] * 0.1")),
    ]
    for edit in choose.sample(edits * 2, 8):
        edit()
        words = ("k.cu", "--arch", "90", "--device-only")
        fresh = project.json("analyze", *words, "--no-cache", "-j", "1", "--db", "fresh.db", *FLAGS)
        assert facts(project.json("analyze", *words, *FLAGS)) == facts(fresh)


def test_a_full_analysis_follows_one_of_device_code_only(project):
    outcome(project, "--device-only")
    _, _, ran = outcome(project)
    assert "host-compile" in ran and "ptxas" not in ran
