"""`culens predict`, and the predictions that `analyze` keeps. The counts follow from the launches by hand."""

import csv
import io
import shutil

import pytest
from harness import TOOLS, kernel, validate

KERNELS = """__global__ void transpose(float* out, const float* in, int n) {
  __shared__ float tile[32][32];
  int x = blockIdx.x * 32, y = blockIdx.y * 32;
  tile[threadIdx.y][threadIdx.x] = in[(y + threadIdx.y) * n + x + threadIdx.x];
  __syncthreads();
  out[(x + threadIdx.y) * n + y + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}
__global__ void spread(float* out, int stride) { out[(blockIdx.x * blockDim.x + threadIdx.x) * stride] = 1; }
__global__ void gather(float* out, const float* in, const int* at) {
  out[threadIdx.x] = in[at[threadIdx.x]];
}
__global__ void askew(float4* out, const float* in) { out[threadIdx.x] = *(const float4*)(in + threadIdx.x); }
__global__ void beyond(float* out) {
  extern __shared__ float pool[];
  pool[threadIdx.x] = out[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = pool[0];
}
__global__ void column(float* out, const float* in) {
  float sum = 0;
#pragma unroll 1
  for (int i = 0; i < 100; ++i) sum += in[threadIdx.x * 100 + i];
  out[threadIdx.x] = sum;
}
void launch(float* a, float* b, int* at, int stride) {
  transpose<<<dim3(32, 32), dim3(32, 32)>>>(a, b, 1024);
  spread<<<64, 128>>>(a, stride);
  gather<<<1, 32>>>(a, b, at);
  askew<<<1, 32>>>((float4*)a, b);
  beyond<<<1, 512, 512>>>(a);
  column<<<1, 64>>>(a, b);
}
"""
ANALYZE = ("analyze", "k.cu", "--arch", "90", "--device-only")
RULES = ("bank-conflict", "uncoalesced-access", "misaligned-access", "shared-out-of-bounds")


def predicted_findings(report):
    return {(f["rule"], f["line"], f["severity"]) for f in report["findings"] if f["rule"] in RULES}


def costs(predicted):
    keys = ("line", "space", "kind", "requests", "cost", "ideal", "basis")
    return {tuple(access[key] for key in keys) for access in predicted["accesses"]}


def watch_nvdisasm(project):
    """Returns a function that counts its starts. It fails while there is a file `fail`."""
    real = shutil.which("nvdisasm") or TOOLS / "test/bin/nvdisasm"
    starts = project.write("starts", "")
    body = f'echo >> "{starts}"\n[ -e "{project.root}/fail" ] && echo no memory >&2 && exit 1\nexec "{real}" "$@"'
    project.environment["CULENS_NVDISASM"] = str(project.script("watched", body))
    return lambda: len(starts.read_text())


@pytest.fixture(scope="module")
def analyzed(shared_project):
    shared_project.write("k.cu", KERNELS)
    shared_project.starts = watch_nvdisasm(shared_project)
    shared_project.report = shared_project.json(*ANALYZE, code=None)
    assert shared_project.starts() == 1
    return shared_project


def test_findings_stand_at_the_lines_that_cost(analyzed):
    assert predicted_findings(analyzed.report) >= {
        ("bank-conflict", 6, "warning"),
        ("uncoalesced-access", 22, "warning"),
        ("misaligned-access", 12, "error"),
        ("shared-out-of-bounds", 15, "error"),
    }
    assert not {line for _, line, _ in predicted_findings(analyzed.report)} & {4, 8, 10, 23}
    assert kernel(analyzed.report, "transpose")["bound_cycles"] > 0


def test_an_unchanged_run_and_predict_start_no_nvdisasm(analyzed):
    before = analyzed.starts()
    assert analyzed.json(*ANALYZE, code=None)["findings"] == analyzed.report["findings"]
    analyzed.culens("prune", "--max-size", "1")
    document = analyzed.json("predict")
    assert analyzed.starts() == before
    validate(document, "prediction")
    by_name = {k["name"].split("(")[0]: k for k in document["kernels"]}
    warps = 32 * 32 * 32
    assert costs(by_name["transpose"]) == {
        (4, "global", "load", warps, 4 * warps, 4 * warps, "launch"),
        (4, "shared", "store", warps, warps, warps, "launch"),
        (6, "shared", "load", warps, 32 * warps, warps, "launch"),
        (6, "global", "store", warps, 4 * warps, 4 * warps, "launch"),
    }
    assert by_name["transpose"]["bound"]["unit"] == "l1"
    assert by_name["transpose"]["assumptions"] == []
    assert (10, "global", "load", 1, None, None, "data") in costs(by_name["gather"])
    assert [a["name"] for a in by_name["spread"]["assumptions"]] == ["stride"]


def test_flags_beat_the_settings_and_are_cached(analyzed):
    settings = analyzed.write("culens.toml", '[[launch]]\nkernel = "spread"\narguments = {stride = 2}\n')
    (configured,) = analyzed.json("predict", "spread")["kernels"]
    assert costs(configured) == {(8, "global", "store", 256, 256 * 8, 256 * 4, "launch")}
    flags = ("predict", "spread", "--arg", "stride=8", "--grid", "2", "--block", "64x1")
    (given,) = analyzed.json(*flags)["kernels"]
    assert costs(given) == {(8, "global", "store", 4, 4 * 32, 4 * 4, "launch")}
    before = analyzed.starts()
    assert analyzed.json(*flags)["kernels"] == [given] and analyzed.starts() == before
    settings.unlink()
    assert analyzed.json("report")["findings"] == analyzed.report["findings"]


def test_text_markdown_and_csv_say_the_same(analyzed):
    text = analyzed.culens("predict", "transpose", "--gpu", "h100").stdout
    assert "k.cu:6: the 4-byte shared load takes 1,048,576 wavefronts where 32,768 would do" in text
    assert "bank conflicts on line 6" in text and "waves" in text and "= tile[threadIdx.x][threadIdx.y]" in text
    assert "| 1,048,576 |" in analyzed.culens("predict", "transpose", "--format", "markdown").stdout.replace(
        "*", ""
    )
    rows = list(csv.DictReader(io.StringIO(analyzed.culens("predict", "k.cu", "--format", "csv").stdout)))
    assert [row["cost"] for row in rows if (row["line"], row["space"]) == ("6", "shared")] == ["1048576"]
    assert "32× shared load, line 6" in analyzed.culens("predict").stdout


def test_the_bound_is_for_the_board_that_is_named_or_says_that_it_is_not(analyzed):
    def bound(gpu):
        return analyzed.json("predict", "transpose", "--gpu", gpu)["kernels"][0]["bound"]

    assert bound("NVIDIA H100 PCIe")["sms"] < bound("H100")["sms"]
    assert bound("NVIDIA H100 PCIe")["microseconds"] > bound("H100")["microseconds"]
    assert "so the bound is for H100" in analyzed.culens("predict", "spread", "--gpu", "H800").stderr
    assert analyzed.culens("predict", "spread", "--gpu", "sm_90").stderr == ""


def test_the_hot_loop_is_in_show_and_in_csv(analyzed):
    assert "The hot loop, at line 22" in analyzed.culens("show", "column").stdout
    kernels = csv.DictReader(io.StringIO(analyzed.culens("report", "--format", "csv").stdout))
    assert ["1 LDG" in row["hot_loop"] for row in kernels if row["name"].startswith("column")] == [True]
    loops = csv.DictReader(io.StringIO(analyzed.culens("show", "column", "--format", "csv").stdout))
    assert ("22", "FADD", "1") in {(row["line"], row["opcode"], row["instructions"]) for row in loops}


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["missing"], "no kernel 'missing'"),
        (["--block", "64,32"], "2048 threads"),
        (["--block", "1,1,1,1"], "one to three numbers"),
        (["--grid", "1,70000"], "65535"),
        (["spread", "--arg", "stride"], "NAME=VALUE"),
        (["spread", "--arg", "step=2"], "there are out, stride"),
        (["--arg", "stride=wide"], "a whole number"),
        (["--gpu", "T4"], "analyze with --arch sm_75"),
    ],
)
def test_bad_input_is_refused_with_the_cause(analyzed, words, cause):
    assert cause in analyzed.refusal("predict", *words)


def test_a_binary_is_predicted_from_the_file_while_that_is_unchanged(analyzed):
    analyzed.culens("export", "spread", "--what", "cubin", "-o", "k.cubin")
    flags = ("--block", "32", "--grid", "3", "--arg", "arg1=8")
    direct = analyzed.json("predict", "spread", "--binary", "k.cubin", *flags)["kernels"]
    assert costs(direct[0]) == {(8, "global", "store", 3, 96, 12, "launch")}
    analyzed.culens("inspect", "k.cubin", "--db", "binary.db")
    assert analyzed.json("predict", "spread", "--db", "binary.db", *flags)["kernels"] == direct
    (analyzed.root / "k.cubin").unlink()
    assert "inspect it again" in analyzed.refusal("predict", "--db", "binary.db")


def test_a_failure_of_nvdisasm_is_told_and_tried_again(project):
    project.write("k.cu", KERNELS)
    starts = watch_nvdisasm(project)
    failing = project.write("fail", "")
    assert predicted_findings(project.json(*ANALYZE)) == set()
    assert "no memory" in project.culens("report").stdout
    assert "no memory" in project.refusal("predict")
    failing.unlink()
    assert ("bank-conflict", 6, "warning") in predicted_findings(project.json(*ANALYZE, code=None))
    before = starts()
    project.write("culens.toml", '[analyze]\npredictions = "none"\n')
    assert predicted_findings(project.json(*ANALYZE)) == set() and starts() == before


def test_a_librarys_accesses_stand_at_the_users_lines_until_they_are_unfolded(project):
    project.write(
        "third_party/tiles/tiles.cuh",
        """inline __device__ float down(float (*tile)[32]) { return tile[threadIdx.x][0]; }
""",
    )
    project.write(
        "../library/apply.cuh",
        """template <class F> __global__ void apply(float* out, F f) {
  out[threadIdx.x * 32] = f(threadIdx.x);
}
""",
    )
    project.write(
        "k.cu",
        """#include <apply.cuh>
#include <tiles.cuh>
__global__ void own(float* out) {
  __shared__ float tile[32][32];
  tile[0][threadIdx.x] = 1;
  __syncthreads();
  out[threadIdx.x] = down(tile);
}
struct Read { const float* in; __device__ float operator()(int i) { return in[i]; } };
void go(float* a) { own<<<4096, 32>>>(a); }
void use(float* a) { apply<<<4096, 32>>>(a, Read{a}); }
""",
    )
    report = project.json(*ANALYZE, "--", "-Ithird_party/tiles", "-I../library")
    found = {(f["rule"], f["file"], f["line"]) for f in report["findings"] if f["rule"] in RULES}
    assert found == {("bank-conflict", "k.cu", 7), ("uncoalesced-access", "k.cu", 11)}

    def places(*flags):
        kernels = project.json("predict", *flags)["kernels"]
        return {(a["file"].split("/")[-1], a["line"]) for k in kernels for a in k["accesses"]}

    assert places() == {("k.cu", line) for line in (5, 7, 9, 11)}
    assert places("--unfold") - places() == {("tiles.cuh", 1), ("apply.cuh", 2)}


def test_linked_code_is_predicted_for_a_launch_in_another_unit(project):
    project.write("k.cu", KERNELS.split("__global__ void spread")[0])
    launch = "void go(float* a) { transpose<<<dim3(2, 2), dim3(32, 32)>>>(a, a, 64); }"
    project.write("main.cu", f"__global__ void transpose(float*, const float*, int);\n{launch}\n")
    report = project.json("analyze", "k.cu", "main.cu", "--arch", "90", "--device-only", "--", "-rdc=true")
    assert predicted_findings(report) == {("bank-conflict", 6, "warning")}
    assert (6, "shared", "load", 128, 4096, 128, "launch") in costs(project.json("predict")["kernels"][0])


def test_assumed_values_that_skip_the_work_are_said_to(project):
    source = """__global__ void k(float* data, int mode) {
  if (mode != 7) return;
#pragma unroll
  for (int i = 0; i < 16; ++i) data[threadIdx.x + 512 * i] = data[threadIdx.x + 32 * i] + 1;
}
"""
    project.culens("analyze", project.write("k.cu", source), "--arch", "90", "--device-only")
    (assumed,) = project.json("predict", "k")["kernels"]
    assert assumed["estimated"] and "only 0 of the kernel's 32 loads and stores run" in assumed["notes"][0]
    (given,) = project.json("predict", "k", "--arg", "mode=7")["kernels"]
    assert not given["estimated"] and given["notes"] == []
