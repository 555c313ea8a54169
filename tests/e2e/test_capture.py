import json
import signal
import subprocess

from harness import FILL, Project, eventually, hungry, kernel, validate

MAKEFILE = """NVCC := $(shell command -v nvcc)
export NVCC_APPEND_FLAGS = -DBLOCK=2048
app: spill.o lib/callee.o caller.o
\ttouch app
spill.o: spill.cu
\t$(NVCC) -arch=sm_80 -c $< -o $@
caller.o: caller.cu
\t./wrapper -arch=sm_80 -dc $< -o $@
lib/callee.o: lib/callee.cu
\tcd lib && nvcc -arch=sm_80 -dc callee.cu
"""
CALLEE = hungry(name="callee", values=40).replace("__global__", "__device__")


def results(report):
    kernels = [{k: v for k, v in result.items() if k != "ptxas_ms"} for result in report["kernels"]]
    return kernels, report["findings"]


def test_a_makefile_gives_what_its_commands_give(project):
    project.write("Makefile", MAKEFILE)
    project.script("wrapper", 'exec nvcc "$@"')
    launch = "void host() { hungry<<<1, BLOCK>>>(nullptr, 0); }\n"
    project.write("spill.cu", hungry(bounds="__launch_bounds__(1024)") + launch)
    project.write(
        "caller.cu", "__device__ void callee(float*, int);\n__global__ void caller(float* p) { callee(p, 9); }\n"
    )
    project.write("lib/callee.cu", CALLEE)
    captured = project.json("capture", "make", "-j2")
    validate(captured, "report")
    assert (project.root / "app").exists()
    assert {unit["reason"] for unit in captured["units"]} == {"the build compiled it"}
    assert {"register-spill", "launch-will-fail"} <= {finding["rule"] for finding in captured["findings"]}
    assert results(captured) == results(project.json("analyze", "--device-only"))

    # The caller is not compiled again, but its linked figures follow the callee.
    project.write("lib/callee.cu", CALLEE.replace("40", "80"))
    later = project.json("capture", "make")
    assert {u["file"] for u in later["units"] if u["reason"] == "the build compiled it"} == {"lib/callee.cu"}
    assert kernel(later, "caller")["registers"] > kernel(captured, "caller")["registers"] > 40
    assert len(json.loads((project.root / ".culens/compile_commands.json").read_text())) == 3


def test_what_cannot_be_read_from_the_build_is_compiled_again(project):
    project.write("culens.toml", "[analyze]\ndevice_only = true\n")
    project.write("a.cpp", 'extern "C" __attribute__((global)) void by_clang() {}\n')
    project.write("b.cu", FILL)
    project.write("probe.cu", "mistake\n")
    clang = "clang++-22 -x cu --offload-arch=sm_80 --cuda-device-only -nocudainc -w -c a.cpp"
    build = f"{clang}; nvcc -cubin probe.cu; nvcc -cubin --keep b.cu"
    report = project.json("capture", "--figures-only", "sh", "-c", build)
    assert {k["unit"]: k["family"] for k in report["kernels"]} == {"a.cpp": "by_clang", "b.cu": "fill"}


def test_a_build_that_removes_its_folder_as_pip_does(project: Project) -> None:
    project.write("csrc/k.cu", '#include "size.h"\n' + FILL + "void host() { fill<<<1, SIZE>>>(nullptr, 0); }\n")
    project.write("include/size.h", "#define SIZE 32 * FACTOR\n")
    project.script(
        "build.sh",
        """mkdir scratch && cd scratch && echo -DFACTOR=3 -I../include >flags && : >generated.cu
nvcc -optf flags -cubin ../csrc/k.cu -o k.cubin && nvcc -ptx generated.cu && rm -r ../scratch""",
    )
    assert (
        "generated.cu, which the build compiled and then removed" in project.culens("capture", "./build.sh").stderr
    )
    captured = project.json("report")
    assert [unit["reason"] for unit in captured["units"]] == ["the build compiled it"]
    assert kernel(captured, "fill")["occupancy"]["block"] == 96
    assert results(captured) == results(project.json("analyze"))


def test_the_build_keeps_its_exit_code_and_its_output(project):
    failed = project.culens("capture", "--", "sh", "-c", "echo out; exit 7", code=7)
    assert failed.stdout == "out\n" and "no run is recorded" in failed.stderr
    assert "clean it first" in project.refusal("capture", "true")
    assert "cannot start no-such-tool" in project.refusal("capture", "no-such-tool")


def test_the_build_ends_with_culens(project):
    build = "trap 'touch stopped; exit 1' TERM; touch started; while :; do sleep 0.05; done"
    with project.start("capture", "sh", "-c", build, stderr=subprocess.DEVNULL) as process:
        eventually((project.root / "started").exists)
        process.terminate()
    assert process.returncode == -signal.SIGTERM and (project.root / "stopped").exists()
