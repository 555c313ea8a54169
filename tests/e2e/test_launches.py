"""Reading launches from host code, and what is shown of them."""

import re
from collections import defaultdict
from pathlib import Path

import pytest
from harness import kernel

FORMS = Path(__file__).with_name("launch_forms.cu").read_text()

LIBRARY = """namespace lib {
template <int N> struct Int {};
template <class Op> __global__ void __launch_bounds__(Op::threads, 1) entry(typename Op::Params params) {
  extern __shared__ char memory[];
  Op()(params, memory);
}
template <class Element, class Rows, class Stages, bool Transposed> struct SomeLongWindedMultiplication;
template <class Element, int R, int S, bool T> struct SomeLongWindedMultiplication<Element, Int<R>, Int<S>, T> {
  static constexpr int threads = 384;
  struct Params { Element* data; int size; };
  struct Storage { Element tiles[S][R][64]; };
  __device__ void operator()(Params params, char* memory) {
    if (threadIdx.x < 128) asm volatile("setmaxnreg.dec.sync.aligned.u32 24;");
    else asm volatile("setmaxnreg.inc.sync.aligned.u32 240;");
    params.data[threadIdx.x] *= 0.1 * memory[threadIdx.x];
  }
};
struct RowMajor { __host__ __device__ int operator()(int row) const { return row; } };
template <class Element, class Layout, class Compute, int Rows> __global__ void reference(Element* out) {
  out[Layout()(threadIdx.x)] = Rows;
}
template <int Rows> void check(float* p) { reference<float, RowMajor, float, Rows><<<1, 64>>>(p); }
template <class Op> struct OnlyOnHopper : Op {};
template <class Op> struct Adapter {
  void run(typename Op::Params params) {
    cudaFuncSetAttribute(entry<Op>, cudaFuncAttributeMaxDynamicSharedMemorySize, sizeof(typename Op::Storage));
    entry<Op><<<1, Op::threads, sizeof(typename Op::Storage)>>>(params);
  }
};
}
"""

USER = """#include <lib/entry.h>
template <int Stages> using Op = lib::SomeLongWindedMultiplication<float, lib::Int<128>, lib::Int<Stages>, false>;
using Gemm = lib::Adapter<Op<4>>;
void host(float* p) {
  Gemm().run({p, 1});
  lib::Adapter<Op<2>>().run({p, 1});
  lib::Adapter<Op<3>>().run({p, 1});
}
__global__ void open_ended(float* p) { extern __shared__ float s[]; p[threadIdx.x] = s[threadIdx.x]; }
void other(float* p, int width, int rows) { open_ended<<<1, width, rows * 4>>>(p); }
using Layout = lib::RowMajor;
void verify(float* p) { lib::check<4>(p); }
"""


def figure(launch: dict[str, object], key: str) -> str:
    if key in ("grid", "cluster"):
        return "x".join(str(launch[f"{key}_{axis}"]) for axis in "xyz")
    return str(launch["dynamic_shared" if key == "shared" else key]).replace(" ", ",")


def test_each_way_to_write_a_launch(project):
    report = project.json("analyze", project.write("a.cu", FORMS), "--arch", "90", "--device-only")
    launches = defaultdict(list)
    for launch in report["units"][0]["launches"]:
        launches[launch["kernel_name"].split("(")[0]].append(launch)
    expected = re.findall(r"^(?:KERNEL\(|__global__ void )(\w+).*// (.*)$", FORMS, re.MULTILINE)
    assert len(expected) == len(report["kernels"])
    for name, comment in expected:
        blocks = {str(launch["block_x"] or "?") for launch in launches[name]} or {"none"}
        assert blocks == {word for word in comment.split() if "=" not in word}, name
        for key, value in re.findall(r"(\w+)=(\S+)", comment):
            assert ",".join(figure(launch, key) for launch in launches[name]) == value, (name, key)
    assert report["units"][0]["source_note"] is None
    failures = [(f["severity"], f["message"]) for f in report["findings"] if f["rule"] == "launch-will-fail"]
    assert [(severity, "vetted fails if it is reached" in message) for severity, message in failures] == [
        ("warning", True)
    ]


GRIDS = {
    "(n + 255) / 256": "ceil_div(n, 256); 1; 1",
    "dim3(up(n, 128), up(shape.rows, 64))": "ceil_div(n, 128); ceil_div(shape.rows, 64); 1",
    "ceil(n / 256.0)": "ceil_div(n, 256); 1; 1",
    "(int)ceilf((float)n / shape.rows)": "ceil_div(n, shape.rows); 1; 1",
    "min(n >> 3, 1024)": "min(1024, n >> 3); 1; 1",
    "n < 9 ? 1 : n - (shape.rows - 1)": "(n < 9 ? 1 : n - (shape.rows - 1)); 1; 1",
    "n / (shape.rows * 2) * (n + 1)": "n / (shape.rows * 2) * (n + 1); 1; 1",
    "dim3(hidden, n, 4)": "?; n; 4",
    "(n + -1u) / 256": "?; 1; 1",
    "(char)n": "?; 1; 1",
    "floor(n / 2.0) + sqrt(n)": "?; 1; 1",
    "dim3(2, 3)": None,
}


def test_a_grid_is_kept_as_a_formula_of_the_arguments(project):
    source = "struct Shape { int rows; };\nstatic int up(int a, int b) { return (a + b - 1) / b; }\n"
    for index, grid in enumerate(GRIDS):
        source += f"""__global__ void k{index}(float* p, int n, Shape shape) {{ p[blockIdx.x] = 0; }}
void run{index}(float* p, size_t count, int rows, int hidden) {{
  const int n = count;
  const Shape shape{{rows}};
  k{index}<<<{grid}, 32>>>(p, count, shape);
}}
"""
    report = project.json("analyze", project.write("a.cu", source), "--arch", "90", "--device-only")
    launches = sorted(report["units"][0]["launches"], key=lambda launch: launch["line"])
    assert [launch["grid_formula"] for launch in launches] == list(GRIDS.values())
    assert "is (ceil_div(n, 256), 1, 1)." in project.culens("show", "k0").stdout

    def grid_of(*words):
        (predicted,) = project.json("predict", "k1", "--arg", "n=1000", *words)["kernels"]
        return predicted["grid"], [assumption["name"] for assumption in predicted["assumptions"]]

    assert grid_of("--arg", "shape.rows=65") == ([8, 2, 1], [])
    assert grid_of() == ([8, 64, 1], ["grid", "shape.rows"])
    assert grid_of("--grid", "5") == ([5, 1, 1], [])
    # The formula was written for the source's block.
    assert grid_of("--arg", "shape.rows=65", "--block", "64")[1] == ["grid"]


def test_a_shared_variable_with_a_constructor_does_not_spoil_the_reading(project):
    source = """struct Barrier { int count; __device__ Barrier() : count(0) {} };
__global__ void k(int* p) { __shared__ Barrier barrier; barrier.count = *p; __syncthreads(); *p = barrier.count; }
void run(int* p) { k<<<1, 64, 65536>>>(p); }
"""
    words = ("analyze", project.write("a.cu", source), "--arch", "90", "--device-only", "--", "-rdc=true")
    report = project.json(*words)
    assert report["units"][0]["source_note"] is None
    assert [(f["rule"], f["severity"]) for f in report["findings"]] == [("launch-will-fail", "error")]


def test_a_launch_inside_the_toolkit_stands_at_the_users_call(project):
    source = """#include <cub/device/device_scan.cuh>
void scan(void* room, size_t bytes, int* data, int count) {
  cub::DeviceScan::InclusiveSum(room, bytes, data, data, count);
}
"""
    project.write("culens.toml", '[analyze]\npredictions = "none"\n')
    report = project.json("analyze", project.write("a.cu", source), "--arch", "90", "--device-only")
    kernels = {kernel["family"].rpartition("::")[2]: kernel for kernel in report["kernels"]}
    # The first has no launch bounds that could give its block.
    start, scan = kernels["DeviceScanInitKernel"], kernels["DeviceScanKernel"]
    assert [kernel["occupancy"]["block_source"] for kernel in (start, scan)] == ["launch", "launch"]
    assert [kernel["occupancy"]["block"] for kernel in (start, scan)] == [128, scan["max_threads"]]
    assert {(launch["file"], launch["line"]) for launch in report["units"][0]["launches"]} == {("a.cu", 3)}
    assert [finding for finding in report["findings"] if finding["rule"] == "launch-will-fail"] == []


@pytest.fixture(scope="module")
def with_library(shared_project):
    shared_project.write("third_party/lib/entry.h", LIBRARY)
    source = shared_project.write("a.cu", USER)
    return shared_project, shared_project.json(
        "analyze", source, "--arch", "90a", "--device-only", "--", "-Ithird_party"
    )


def test_a_generic_kernel_has_the_users_name_and_line(with_library):
    project, report = with_library
    assert "SomeLongWindedMultiplication<Stages=2>" in {compiled["short_name"] for compiled in report["kernels"]}
    shown = project.culens("show", "Gemm").stdout
    assert re.search(r"Used at +a.cu:5\n", shown) and re.search(r"a.cu:5 +384×1×1 +131072", shown)
    assert "setmaxnreg asks for 24 and 240 registers a thread, which fit" in shown
    assert "low-occupancy" not in {finding["rule"] for finding in report["findings"]}
    widened = [f for f in report["findings"] if f["rule"] == "double-precision"]
    assert {(f["file"], f["line"]) for f in widened} == {("a.cu", 5), ("a.cu", 6), ("a.cu", 7)}


def test_a_guard_around_the_functor_is_not_its_name(project):
    project.write("third_party/lib/entry.h", LIBRARY)
    source = project.write("a.cu", re.sub(r"Adapter<(Op<.>)>", r"Adapter<lib::OnlyOnHopper<\1>>", USER))
    report = project.json("analyze", source, "--arch", "90a", "--device-only", "--", "-Ithird_party")
    names = {compiled["short_name"] for compiled in report["kernels"]}
    assert {"Gemm", "SomeLongWindedMultiplication<Stages=2>", "SomeLongWindedMultiplication<Stages=3>"} <= names


def test_a_function_among_the_template_arguments_has_its_own_parameters_names(project):
    source = """template <int width, class T> __device__ float unpack_a_row(const T* p) { return p[width]; }
template <float (*unpack)(const float*)> __global__ void rows(float* p) { *p = unpack(p); }
void run(float* p) { rows<unpack_a_row<4, float>><<<1, 32>>>(p); rows<unpack_a_row<8, float>><<<1, 32>>>(p); }
"""
    report = project.json("analyze", project.write("a.cu", source), "--arch", "90", "--device-only")
    assert {compiled["short_name"] for compiled in report["kernels"]} == {"rows<width=4>", "rows<width=8>"}


def test_a_vendored_kernel_without_a_functor_keeps_its_name_and_stands_at_its_use(with_library):
    reference = kernel(with_library[1], "lib::reference")
    assert (reference["short_name"], reference["use_file"], reference["use_line"]) == (
        "reference<...>",
        "a.cu",
        12,
    )


@pytest.mark.parametrize("command", [["gpus", "--expand"], ["report", "--build"], ["report", "--expand"]])
def test_each_table_tells_the_kernels_apart(with_library, command):
    table = with_library[0].culens(*command).stdout
    for name in ("Gemm ", "SomeLongWindedMultiplication<Stages=2", "SomeLongWindedMultiplication<Stages=3"):
        assert re.search(f"^{name}", table, re.MULTILINE)


def test_what_is_not_known_is_named_and_the_offered_table_gives_it(with_library):
    project, report = with_library
    assert kernel(report, "open_ended")["occupancy"]["upper_bound"]
    shown = project.culens("show", "open_ended").stdout
    assert "depends on `width`" in shown and "depends on `rows`" in shown and "at most 100% occupancy" in shown
    settings = project.write("culens.toml", re.search(r"\[\[launch\]\]\n(?:  .*\n)+", shown)[0])
    occupancy = kernel(project.json("report"), "open_ended")["occupancy"]
    settings.unlink()
    assert (occupancy["block_source"], occupancy["dynamic_shared_source"]) == ("config", "config")
    assert not occupancy["upper_bound"]
