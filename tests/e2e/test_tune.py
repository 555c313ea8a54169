"""`tune` and `analyze --kernel`. Their figures are held against whole compiles of the same code."""

import csv
import io

import pytest
from harness import FILL, Project, hungry, kernel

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
    (tuning,) = analyzed.json("tune", "hungry", "--figures-only")["tunings"]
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
    refusal = analyzed.refusal("tune", "turn<float*", "-D", "FIXED=1")
    assert "tiles.cuh:5 defines FIXED whatever" in refusal and "write --set in place of -D" in refusal
    (tuning,) = analyzed.json("tune", "turn<float*", "--set", "FIXED=1", "--figures-only")["tunings"]
    assert [trial["shared_bytes"] for trial in tuning["trials"]] == [8 * 12 * 4, 8 * 9 * 4]
    assert "the same PTX" in analyzed.culens("tune", "clear(float*)", "-DTIEL=1,2", "--figures-only").stdout


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["-D", "TILE"], "as in TILE=16,32,64"),
        (["-D", "TILE=1,,2"], "as in TILE=16,32,64"),
        (["-D", "A=1", "-D", "A=2"], "A is given twice"),
        (["-D", "A=1", "--registers", "32"], "cannot be combined"),
        ([f"-D{name}=1,2,3,4,5,6,7" for name in "ABC"], "more than 256 combinations"),
        (["--set", "TIEL=1"], "TIEL is not a constant or a macro of main.cu"),
        (["--set", "TILE=1", "--where", "TILE >"], "needs a name or a whole number at its end"),
        (["--set", "TILE=1", "--grid", "n/TILE"], "uses n, which is neither swept"),
        (["--where", "1"], "there are none"),
        (["--arg", "n=1"], "there is no parameter 'n'"),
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
        ("turn<double*", "turn<double", False),
        ("clear(double*)", "clear(double", True),
        ("each", "each", False),
        ("padded", "padded", False),
    ],
)
def test_chosen_kernels_have_the_whole_units_figures_and_are_not_recorded(analyzed, pattern, name, sliced):
    report = analyzed.json("analyze", "main.cu", "--kernel", pattern, "-j1", *FLAGS)
    (result,) = report["kernels"]
    (whole,) = [other for other in analyzed.report["kernels"] if name in other["name"]]
    same = ("id", "file", "line", "occupancy", *FIGURES)
    assert [result[key] for key in same] == [whole[key] for key in same]
    assert report["run"]["preview"] and not report["run"]["complete"]
    assert len(analyzed.json("runs")["runs"]) == 1

    def ptx_bytes(of):
        return next(phase["output_bytes"] for phase in of["phases"] if phase["phase"] == "cicc")

    assert (ptx_bytes(report) < ptx_bytes(analyzed.report)) == sliced
    assert ("not checked against its unit" in (report["units"][0]["targets"][0]["note"] or "")) == sliced


def test_the_whole_unit_beside_the_slice_gives_the_same_figures(analyzed):
    (result,) = analyzed.json("analyze", "main.cu", "--kernel", "padded", "-j2", *FLAGS)["kernels"]
    assert figures(result) == figures(kernel(analyzed.report, "padded"))


def test_an_instantiation_that_the_unit_lacks_can_be_named(tiled):
    words = ("analyze", "turn.cu", "--arch", "sm_90", "--kernel")
    (result,) = tiled.json(*words, "turn<16>")["kernels"]
    assert (result["name"].split("(")[0], result["shared_bytes"]) == ("turn<16, 0>", 1024)
    assert "has no turn<12>, and cannot be given one: static assertion" in tiled.refusal(*words, "turn<12>")


def test_a_kernel_is_chosen_by_its_id_or_by_a_parameters_name(tiled):
    (whole,) = tiled.json("report")["kernels"]
    for pattern in (whole["id"], "turn<WIDTH=32>"):
        (result,) = tiled.json("analyze", "turn.cu", "--arch", "sm_90", "--kernel", pattern, "-j1")["kernels"]
        assert (result["id"], figures(result)) == (whole["id"], figures(whole))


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


def test_a_slice_compiles_with_warnings_off(project):
    project.write(
        "a.cu", TILES + "void run(float* data) { turn<float, 8, Mode::plain><<<1, 8>>>(data); }\n" + hungry()
    )
    text = project.culens("analyze", "a.cu", "--kernel", "turn", "--arch", "80", "-j1", "--", "-w").stdout
    assert "from a slice, and not checked against the whole unit" in " ".join(text.split())


STAGES = """template <int WIDTH, int PAD = 0>
__global__ void turn(const float* from, float* to, int n) {
  static_assert(WIDTH % 8 == 0, "whole sectors");
  __shared__ float tile[WIDTH][WIDTH + PAD];
  const int x = blockIdx.x * WIDTH, y = blockIdx.y * WIDTH;
  tile[threadIdx.y][threadIdx.x] = from[(y + threadIdx.y) * n + x + threadIdx.x];
  __syncthreads();
  to[(x + threadIdx.y) * n + y + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}
void run(const float* from, float* to) {
  constexpr int N = 1024, SIDE = 32;
  turn<SIDE><<<dim3(N / SIDE, N / SIDE), dim3(SIDE, SIDE)>>>(from, to, N);
}
"""


@pytest.fixture(scope="module")
def tiled(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("tiled"))
    project.write("turn.cu", STAGES)
    project.culens("analyze", "turn.cu", "--arch", "sm_90", "--device-only")
    return project


def test_a_sweep_of_template_arguments_has_the_launch_of_each_variant(tiled):
    words = ("--set", "WIDTH=8..32*2", "--set", "PAD=1", "--where", "WIDTH * WIDTH >= 256", "--figures-only")
    rows = list(csv.DictReader(io.StringIO(tiled.culens("tune", "turn", *words, "--format", "csv").stdout)))
    columns = ("WIDTH", "PAD", "instantiation", "shared_bytes", "block")
    assert [[row[column] for column in columns] for row in rows] == [
        ["32", "0", "", "4096", "32x32x1"],
        ["16", "1", "turn<16, 1>", "1088", "16x16x1"],
        ["32", "1", "turn<32, 1>", "4224", "32x32x1"],
    ]
    assert (tiled.root / "turn.cu").read_text() == STAGES


def test_a_sweep_in_which_nothing_compiles_fails_and_says_where(tiled):
    refusal = tiled.refusal("tune", "turn", "-D", "SIDE=12")
    assert "SIDE is no macro: it is set at turn.cu:11; write --set in place of -D" in refusal
    text = tiled.culens("tune", "turn", "--set", "SIDE=12", "--figures-only", code=1).stdout
    assert 'turn.cu:3: static assertion failed with "whole sectors" (with SIDE=12)' in text
    assert "nothing to compare" in text and "highest occupancy" not in text


def test_ptx_is_tuned_by_ptxas_alone_and_the_advice_holds(project):
    project.write("a.cu", hungry(bounds="__maxnreg__(32)", values=48))
    project.run("nvcc", "-arch=sm_90", "-ptx", "a.cu")
    (project.root / "a.cu").unlink()
    assert kernel(project.json("analyze", "a.ptx"), "hungry")["spill_stores"] > 0
    assert "leave out -D and --set" in project.refusal("tune", "hungry", "-D", "A=1")
    (tuning,) = project.json("tune", "hungry", "--figures-only")["tunings"]
    best = next(t for t in tuning["trials"] if t["on_frontier"] and t["spill_stores"] == 0)

    project.write("a.ptx", (project.root / "a.ptx").read_text().replace(".maxnreg 32", best["attribute"]))
    assert figures(kernel(project.json("analyze", "a.ptx"), "hungry")) == figures(best)


def test_a_kernel_without_machine_code_is_tuned_after_the_remedy(project):
    project.write("a.cu", FILL)
    project.culens("analyze", "a.cu", "--device-only", "--", "-arch=compute_80")
    assert "run `culens analyze` with `--arch sm_80` first" in project.refusal("tune", "fill")
    project.culens("analyze", "a.cu", "--device-only", "--arch", "sm_80", "--", "-arch=compute_80")
    text = project.culens("tune", "fill", "--registers", "32", "--figures-only", "--whole-unit").stdout
    assert "Every row was compiled in its whole unit" in " ".join(text.split())
