import json

import pytest
from harness import FILL, TOOLS, hungry, kernel, validate
from plain_figures import figures_in_log, figures_in_report

SOURCE = hungry(bounds="__launch_bounds__(BLOCK)") + "void host() { hungry<<<1, 512>>>(nullptr, 0); }\n"
NVRTC = TOOLS / "test/lib/libnvrtc.so.13"
PTX = """.version 8.0
.target sm_80
.address_size 64
.visible .entry store(.param .u64 p) {
  .reg .u64 %a;
  ld.param.u64 %a, [p];
  st.global.u32 [%a], 1;
  ret;
}
"""


def test_clang_from_its_own_database(project):
    project.write("a.cu", SOURCE)
    words = ["clang++-22", "-O2", "--cuda-gpu-arch=sm_90", "-DBLOCK=1024", "-x", "cuda", "-c", "a.cu", "-o", "a.o"]
    project.write(
        "compile_commands.json", json.dumps([{"directory": str(project.root), "file": "a.cu", "arguments": words}])
    )
    report = project.json("analyze", "--trace")
    validate(report, "report")
    assert not (project.root / "a.o").exists()
    assert figures_in_report(report["kernels"]) == figures_in_log(project.run(*words, "-Xcuda-ptxas", "-v").stderr)
    assert {phase["phase"] for phase in report["phases"]} == {
        "preprocess",
        "clang",
        "llvm",
        "ptxas",
        "fatbinary",
        "host-compile",
    }
    assert kernel(report, "hungry")["occupancy"]["block"] == 512
    assert (report["findings"][0]["rule"], report["findings"][0]["line"]) == ("register-spill", 8)
    assert any(cost["kind"] == "header" and cost["wall_ms"] > 0 for cost in report["units"][0]["front_end"])
    assert (
        "define dso_local ptx_kernel void @_Z6hungryPfi"
        in project.culens("export", "hungry", "--what", "ir").stdout
    )
    assert project.json("analyze")["units"][0]["cached"]


def test_nvcc_against_clang_is_a_diff(project):
    project.write("a.cu", SOURCE)
    command = "nvcc -DBLOCK=1024 -gencode arch=compute_80,code=sm_80 --expt-relaxed-constexpr -c a.cu"
    project.write(
        "compile_commands.json", json.dumps([{"directory": str(project.root), "file": "a.cu", "command": command}])
    )
    words = ("--device-only", "--figures-only")
    by_nvcc, by_clang = (
        project.json("analyze", *words),
        project.json("analyze", *words, "--compiler", "clang++-22"),
    )
    assert kernel(by_nvcc, "hungry", "sm_80")["id"] == kernel(by_clang, "hungry", "sm_80")["id"]
    assert {change["kind"] for change in project.json("diff", "1", "2")["changes"]} == {"changed"}


def test_nvrtc_instantiates_name_expressions(project):
    project.write(
        "tile.cuh",
        "template <int N> __device__ float at(int i) {"
        " __shared__ float s[N]; s[i] = i; __syncthreads(); return s[1]; }\n",
    )
    project.write(
        "a.cu",
        '#include "tile.cuh"\ntemplate <int N> __global__ void tiled(float* p) { *p = at<N>(threadIdx.x); }\n'
        + FILL,
    )
    project.write("culens.toml", '[nvrtc]\ninstantiate = ["tiled<64>", "elsewhere<1>"]\n')
    report = project.json(
        "analyze", "a.cu", "--compiler", NVRTC, "--arch", "80,90", "--", "--instantiate=tiled<128>"
    )
    validate(report, "report")
    found = {(k["name"], k["line"], k["shared_bytes"]) for k in report["kernels"] if k["arch"] == "sm_90"}
    assert found == {("tiled<64>(float*)", 2, 256), ("tiled<128>(float*)", 2, 512), ("fill(float*, float)", 3, 0)}
    assert {(k["stack_bytes"], k["spill_stores"], k["spill_loads"]) for k in report["kernels"]} == {(0, 0, 0)}
    assert [phase["phase"] for phase in report["phases"]] == ["nvrtc", "nvrtc"]
    assert {source["file"] for source in report["units"][0]["sources"]} == {"a.cu", "tile.cuh"}
    project.write("tile.cuh", "\nmistake\n")
    message = project.json("analyze", "a.cu", "--compiler", NVRTC, code=1)["units"][0]["diagnostics"][0]
    assert (message["severity"], message["file"], message["line"]) == ("error", "tile.cuh", 2)


def test_ptx_goes_through_ptxas_for_each_target(project):
    project.write("clean.ptx", PTX)
    project.write("Saved.PTX", b"\xef\xbb\xbf" + PTX.replace("\n", "\r\n").encode())
    report = project.json("analyze", "Saved.PTX", "--arch", "80,90")
    plain = "".join(project.run("ptxas", "-v", f"-arch=sm_{number}", "clean.ptx").stderr for number in (80, 90))
    assert figures_in_report(report["kernels"]) == figures_in_log(plain)
    assert kernel(report, "store", "sm_80")["line"] == 4 and "JIT" in project.culens("report").stdout
    assert [k["arch"] for k in project.json("analyze", "clean.ptx")["kernels"]] == ["sm_80"]
    project.write("clean.ptx", PTX.replace("ret;", "leave;"))
    message = project.json("analyze", "clean.ptx", code=1)["units"][0]["diagnostics"][0]
    assert (message["file"], message["line"]) == ("clean.ptx", 8)


@pytest.mark.parametrize("compiler", ["clang++-22", NVRTC])
def test_doctor_tries_other_compilers_too(project, compiler):
    checks = project.json("doctor", project.write("a.cu", FILL), "--compiler", compiler)["checks"]
    assert {check["name"]: check["status"] for check in checks}["trial compile"] == "ok"


def test_clang_keeps_flags_that_end_as_sources_do(project):
    project.write("first.cu", FILL)
    project.write("a.cu", "#define TEXT(x) #x\n#define NAME(x) TEXT(x)\n#include NAME(PART)\n")
    project.write("part.cu", FILL.replace("fill", "part"))
    flags = ("-include", "first.cu", "-DPART=part.cu", "-Wp,-MD,a.d")
    report = project.json("analyze", "a.cu", "--compiler", "clang++-22", "--device-only", "--", *flags)
    assert {result["family"] for result in report["kernels"]} == {"fill", "part"}
    assert not (project.root / "a.d").exists()


def test_a_target_that_ptxas_cannot_take_is_refused(project):
    assert "--arch" in project.refusal("analyze", project.write("k.ptx", PTX), "--", "-arch=native")
