"""`tune` and `analyze --kernel`. Their figures are held against whole compiles of the same code."""

import pytest
from harness import Project, hungry, kernel

FIGURES = ("registers", "spill_stores", "spill_loads", "stack_bytes", "shared_bytes", "code_bytes")

TILES = """#pragma once
#ifndef TILE
#define TILE 8
#endif
#define FIXED 4
namespace {
enum class Mode { plain, mirrored };
template <class T, int Tile, Mode M>
__global__ void turn(T* data) {
  __shared__ T tile[Tile][Tile + FIXED];
  tile[threadIdx.y][threadIdx.x] = data[threadIdx.y * Tile + threadIdx.x];
  __syncthreads();
  const int row = M == Mode::plain ? threadIdx.x : Tile - 1 - threadIdx.x;
  data[threadIdx.y * Tile + threadIdx.x] = tile[row][threadIdx.y];
}
}
"""

REST = """#include "tiles.cuh"
template <class F> __global__ void each(float* data, F f) { data[threadIdx.x] = f(data[threadIdx.x]); }
__global__ void clear(float* data) { data[threadIdx.x] = 0; }
__global__ void clear(double* data) { data[threadIdx.x] = 0; }
__global__ void dynamic(float* data) { extern __shared__ float rest[]; *data = rest[1]; }
__global__ void padded(char* data) { __shared__ volatile char few[5]; few[*data] = 1; }
void run(float* floats, double* doubles) {
  hungry<<<1, 256>>>(floats, 2);
  turn<float, TILE, Mode::plain><<<1, dim3(TILE, TILE)>>>(floats);
  turn<double, TILE, Mode::mirrored><<<1, dim3(TILE, TILE)>>>(doubles);
  each<<<1, 32>>>(floats, [] __device__(float x) { return x + 1; });
}
"""

FLAGS = ("--arch", "sm_90", "--device-only", "--", "--extended-lambda", "-Werror", "all-warnings")


def figures(result):
    return {name: result[name] for name in FIGURES}


def source(bounds="__launch_bounds__(256, 4)"):
    return hungry(bounds=bounds, values=72) + REST


@pytest.fixture(scope="module")
def analyzed(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("tune"))
    project.write("tiles.cuh", TILES)
    project.write("main.cu", source())
    project.report = project.json("analyze", "main.cu", *FLAGS)
    return project


def whole_compile(analyzed, text, *flags):
    analyzed.write("other.cu", text)
    return analyzed.json("analyze", "other.cu", "--db", "other.db", *FLAGS, *flags)


def test_the_bounds_that_tune_names_give_its_figures_when_written(analyzed):
    (tuning,) = analyzed.json("tune", "hungry")["tunings"]
    as_it_is, *trials = tuning["trials"]
    assert figures(as_it_is) == figures(kernel(analyzed.report, "hungry")) and as_it_is["spill_stores"] > 0
    assert [trial["error"] for trial in trials] == [None] * len(trials)
    assert {trial["attribute"].split("(")[0] for trial in trials} == {"__launch_bounds__", "__maxnreg__"}

    frontier = sorted((t for t in tuning["trials"] if t["on_frontier"]), key=lambda t: t["occupancy"]["fraction"])
    spills = [trial["spill_stores"] + trial["spill_loads"] for trial in frontier]
    assert len(frontier) > 2 and spills == sorted(set(spills)) and spills[0] == 0

    written = kernel(whole_compile(analyzed, source(frontier[0]["attribute"])), "hungry")
    assert figures(written) == figures(frontier[0])
    assert written["occupancy"]["blocks_per_sm"] == frontier[0]["occupancy"]["blocks_per_sm"]
    assert (analyzed.root / "main.cu").read_text() == source()


def test_a_cap_takes_the_place_of_the_kernels_own_bounds(analyzed):
    text = analyzed.culens("tune", "hungry", "--registers", "128").stdout
    assert "without spills, write __maxnreg__(128)." in text and "only a run on the GPU can tell" in text


def test_a_kernel_that_has_no_slice_is_tuned_in_its_unit(analyzed):
    (tuning,) = analyzed.json("tune", "each", "--registers", "32")["tunings"]
    assert tuning["trials"][1]["registers"] == kernel(analyzed.report, "each")["registers"]


def test_a_sweep_follows_the_macro_into_the_template_and_the_launch(analyzed):
    (tuning,) = analyzed.json("tune", "turn<double*", "-D", "TILE=32,128")["tunings"]
    _, large, too_large = tuning["trials"]
    report = whole_compile(analyzed, source(), "-DTILE=32")
    (whole,) = [result for result in report["kernels"] if "turn<double" in result["name"]]
    assert figures(large) == figures(whole) and whole["name"].startswith(large["instantiation"])
    assert (large["definitions"], large["occupancy"]["block"]) == ("-DTILE=32", 32 * 32)
    assert "too much shared data" in too_large["error"] and too_large["registers"] is None


def test_a_sweep_that_cannot_have_an_effect_says_so(analyzed):
    assert "tiles.cuh:5 defines FIXED whatever" in analyzed.refusal("tune", "turn<float*", "-D", "FIXED=1")
    assert "the same PTX" in analyzed.culens("tune", "clear(float*)", "-DTIEL=1,2").stdout


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["-D", "TILE"], "as in TILE=16,32,64"),
        (["-D", "TILE=1,,2"], "as in TILE=16,32,64"),
        (["-D", "A=1", "-D", "A=2"], "A is given twice"),
        (["-D", "A=1", "--registers", "32"], "cannot be combined"),
        ([f"-D{name}=1,2,3,4,5,6,7" for name in "ABC"], "more than 256 combinations"),
    ],
)
def test_a_wrong_sweep_is_refused(analyzed, words, message):
    assert message in analyzed.refusal("tune", "hungry", *words)


def test_tune_refuses_a_source_that_has_changed(analyzed):
    analyzed.write("tiles.cuh", TILES + "\n")
    try:
        assert "tiles.cuh has changed since that run" in analyzed.refusal("tune", "hungry")
    finally:
        analyzed.write("tiles.cuh", TILES)


@pytest.mark.parametrize(
    ("pattern", "name", "sliced"),
    [
        ("turn<double*", "turn<double", True),
        ("clear(double*)", "clear(double", True),
        ("each", "each", False),
        ("padded", "padded", False),
    ],
)
def test_chosen_kernels_have_the_whole_units_figures_and_are_not_recorded(analyzed, pattern, name, sliced):
    report = analyzed.json("analyze", "main.cu", "--kernel", pattern, *FLAGS)
    (result,) = report["kernels"]
    (whole,) = [other for other in analyzed.report["kernels"] if name in other["name"]]
    same = ("id", "file", "line", "occupancy", *FIGURES)
    assert [result[key] for key in same] == [whole[key] for key in same]
    assert report["run"]["preview"] and not report["run"]["complete"]
    assert len(analyzed.json("runs")["runs"]) == 1

    def ptx_bytes(of):
        return next(phase["output_bytes"] for phase in of["phases"] if phase["phase"] == "cicc")

    assert (ptx_bytes(report) < ptx_bytes(analyzed.report) / 4) == sliced


def test_a_pattern_without_a_kernel_and_a_kernel_with_an_error(analyzed):
    assert "no kernel of main.cu matches 'absent'" in analyzed.refusal(
        "analyze", "main.cu", "--kernel", "absent", *FLAGS
    )
    analyzed.write("broken.cu", "__global__ void broken(int* out) {\n  *out = missing;\n}\n")
    text = analyzed.culens("analyze", "broken.cu", "--kernel", "broken", *FLAGS, code=1).stdout
    assert 'broken.cu:2: error: identifier "missing" is undefined' in text


def test_tuning_keeps_to_the_configured_timeout(analyzed):
    settings = analyzed.write("culens.toml", "[analyze]\ntimeout = 0.001\n")
    stopped = analyzed.culens("tune", "hungry", "--registers", "64", code=None)
    overridden = analyzed.culens("tune", "hungry", "--registers", "64", "--timeout", "600", code=None)
    settings.unlink()
    assert (stopped.returncode, overridden.returncode) == (2, 0)
