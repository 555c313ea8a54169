import json
import re

import pytest
from harness import NVCC_13_2, facts, hungry, kernel, validate

CALLER = """extern __device__ void heavy(float* data, int steps);
__global__ void caller(float* p, int n) {
  __shared__ float s[64]; s[threadIdx.x] = *p; __syncthreads(); heavy(p, s[n]); }
void host() { caller<<<1, 1024>>>(nullptr, 0); }
"""
HEAVY = hungry("heavy").replace("__global__", "__device__")
RDC = ("--arch", "90", "--device-only", "--", "-rdc=true")


@pytest.fixture
def project(project):
    project.write("caller.cu", CALLER)
    project.write("heavy.cu", HEAVY)
    return project


def test_linked_figures_are_those_of_nvlink(project):
    report = project.json("analyze", "caller.cu", "heavy.cu", *RDC)
    validate(report, "report")
    log = project.run(
        "nvcc", "-arch=sm_90", "-rdc=true", "-dlink", "-Xnvlink", "-v", "caller.cu", "heavy.cu"
    ).stderr
    registers, stack, shared = map(
        int, re.search(r"used (\d+) registers.* (\d+) stack, (\d+) bytes smem", log).groups()
    )
    found = kernel(report, "caller")
    # nvlink counts the 1 KiB that the driver reserves.
    assert (found["registers"], found["stack_bytes"], found["shared_bytes"]) == (registers, stack, shared - 1024)
    assert found["unlinked_registers"] < 64 < registers and not found["provisional"]
    assert report["findings"][0]["rule"] == "launch-will-fail"
    assert [phase["arch"] for phase in report["phases"] if phase["phase"] == "nvlink"] == ["sm_90"]
    assert [f["name"] for f in project.json("show", "caller")["kernels"][0]["functions"]] == ["heavy(float*, int)"]

    again = project.json("analyze", "caller.cu", "heavy.cu", *RDC)
    assert again["phases"] == [] and facts(again) == facts(report)
    project.write("heavy.cu", "__device__ void heavy(float* data, int steps) { *data = steps; }\n")
    assert kernel(project.json("analyze", "caller.cu", "heavy.cu", *RDC), "caller")["registers"] < 64


def test_what_cannot_be_linked_says_why_and_a_library_mends_it(project):
    report = project.json("analyze", "caller.cu", *RDC)
    assert kernel(report, "caller")["provisional"]
    assert "no analyzed unit defines heavy(float*, int)" in report["units"][0]["targets"][0]["note"]
    assert "Provisional" in project.culens("report").stdout
    assert (
        "is provisional: not linked" in project.culens("show", project.json("report")["kernels"][0]["id"]).stdout
    )
    project.run("nvcc", "-arch=sm_90", "-rdc=true", "-lib", "heavy.cu", "-o", "libheavy.a")
    project.write("culens.toml", '[[link]]\nfiles = ["call*.cu"]\nlibraries = ["libheavy.a"]\n')
    assert kernel(project.json("analyze", "caller.cu", *RDC), "caller")["registers"] > 64


def test_targets_are_linked_by_their_symbols_also_across_shards(project):
    entries = [
        {
            "directory": str(project.root),
            "file": f"{name}.cu",
            "command": f"nvcc -dc {name}.cu -o CMakeFiles/{name}.dir/{name}.o",
        }
        for name in ("caller", "heavy")
    ]
    project.write("compile_commands.json", json.dumps(entries))
    words = ("--arch", "90", "--device-only", "--figures-only")
    whole = project.json("analyze", *words)
    assert kernel(whole, "caller")["registers"] > 64
    for shard in (1, 2):
        project.culens("analyze", *words, "--shard", f"{shard}/2", "--db", f"{shard}.db")
    project.culens("merge", "1.db", "2.db", "--db", "merged.db")
    assert facts(project.json("report", "--db", "merged.db")) == facts(whole)


def test_dynamic_parallelism(project):
    project.write("nested.cu", "__global__ void child() {}\n__global__ void parent() { child<<<1, 64>>>(); }\n")
    report = project.json("analyze", "nested.cu", *RDC)
    assert not kernel(report, "parent")["provisional"] and kernel(report, "child")["occupancy"]["block"] == 64


@pytest.mark.parametrize("flags", [["-arch=sm_90", "-dlto"], ["-gencode=arch=compute_90,code=lto_90"]])
def test_link_time_optimization(project, flags):
    report = project.json(
        "analyze", "caller.cu", "heavy.cu", "--compiler", NVCC_13_2, "--device-only", "--", "-dc", *flags
    )
    found = kernel(report, "caller")
    assert (found["arch"], found["line"], found["provisional"], found["unlinked_registers"]) == (
        "sm_90",
        2,
        False,
        None,
    )
    assert found["registers"] > 96 and (found["spill_stores"], found["shared_bytes"]) == (0, 256)


def test_a_link_that_nvlink_refuses_fails_its_units(project):
    project.write("caller.cu", CALLER.replace("void caller", "void __launch_bounds__(1024) caller"))
    report = project.json("analyze", "caller.cu", "heavy.cu", "--figures-only", *RDC, code=1)
    validate(report, "report")
    (error,) = report["units"][0]["diagnostics"]
    assert error["phase"] == "nvlink" and "heavy(float*, int)" in error["message"]
    assert error["message"] in project.culens("check", "--no-baseline", code=1).stdout
    (row,) = [
        row for row in project.json("gpus", "--gpu", "H100", code=None)["kernels"] if row["family"] == "caller"
    ]
    assert row["cells"][0]["support"] == "unknown"
