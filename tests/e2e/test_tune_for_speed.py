"""`tune` ranks variants by their bounds, and `predict` proves paddings. Both are held against edited sources."""

import pytest
from harness import REPOSITORY, Project

TURN = """template <int WIDTH, int PAD>
__global__ void turn(const float* from, float* to, int n) {
  __shared__ float tile[WIDTH][WIDTH + PAD];
  const int x = blockIdx.x * WIDTH, y = blockIdx.y * WIDTH;
  tile[threadIdx.y][threadIdx.x] = from[(y + threadIdx.y) * n + x + threadIdx.x];
  __syncthreads();
  to[(x + threadIdx.y) * n + y + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}
__global__ void flat(float* data) {
  __shared__ float cells[1024];
  cells[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = cells[threadIdx.x % 32 * 32 + threadIdx.x / 32];
}
void run(float* from, float* to) {
  constexpr int N = 1024, SIDE = 32;
  turn<SIDE, 0><<<dim3(N / SIDE, N / SIDE), dim3(SIDE, SIDE)>>>(from, to, N);
  flat<<<1024, 1024>>>(to);
}
"""
ANALYZE = ("analyze", "turn.cu", "--arch", "sm_90", "--device-only")


@pytest.fixture(scope="module")
def analyzed(shared_project: Project) -> Project:
    shared_project.write("turn.cu", TURN)
    shared_project.culens(*ANALYZE)
    return shared_project


def predicted_after(project: Project, old: str, new: str, kernel: str) -> dict:
    project.write("turn.cu", TURN.replace(old, new))
    try:
        project.culens(*ANALYZE, "--db", "edited.db")
    finally:
        project.write("turn.cu", TURN)
    (result,) = project.json("predict", kernel, "--db", "edited.db")["kernels"]
    return result


def shared_load(prediction: dict) -> dict:
    (access,) = [a for a in prediction["accesses"] if (a["space"], a["kind"]) == ("shared", "load")]
    return access


def test_the_first_rank_has_the_bound_of_a_source_with_its_values(analyzed: Project) -> None:
    (tuning,) = analyzed.json("tune", "turn", "--set", "WIDTH,PAD=(32,1),(16,0)")["tunings"]
    as_it_is, padded, small = tuning["trials"]
    assert (padded["rank"], as_it_is["rank"]) == (1, 3)
    assert (small["block"], small["grid"]) == ([16, 16, 1], [64, 64, 1])
    written = predicted_after(analyzed, "turn<SIDE, 0>", "turn<SIDE, 1>", "turn")
    assert padded["bound"]["cycles"] == written["bound"]["cycles"] < as_it_is["bound"]["cycles"]


def test_variants_that_do_other_work_are_not_ranked_until_the_grid_follows_them(analyzed: Project) -> None:
    words = ("tune", "turn", "--set", "WIDTH=16,32", "--grid")
    assert "do not do the same work" in " ".join(analyzed.culens(*words, "32,32").stdout.split())
    assert "The lowest bound is that of WIDTH=16" in analyzed.culens(*words, "n/WIDTH,n/WIDTH").stdout


def test_variants_that_reuse_more_of_what_they_read_are_ranked(project: Project) -> None:
    project.write("gemm.cuh", (REPOSITORY / "examples/include/gemm.cuh").read_text())
    project.write("a.cu", '#include "gemm.cuh"\nvoid run(float* p) { launch_gemm<float, 2, 1>(p, p, p, 4096); }\n')
    project.write("culens.toml", 'analyze.predictions = "none"\n')
    project.culens("analyze", "a.cu", "--arch", "sm_90", "--device-only")
    (tuning,) = project.json("tune", "gemm", "--set", "Patch=4")["tunings"]
    assert [(trial["grid"], trial["rank"]) for trial in tuning["trials"]] == [([128, 128, 1], 2), ([64, 64, 1], 1)]


def test_the_grid_follows_each_variant_where_only_the_caller_knows_the_size(project: Project) -> None:
    source = TURN.replace("float* to) {\n  constexpr int N = 1024,", "float* to, int N) {\n  constexpr int")
    project.write("turn.cu", source)
    project.culens(*ANALYZE)
    for words, side in (((), 4096), (("--arg", "n=512"), 512)):
        (tuning,) = project.json("tune", "turn", "--set", "SIDE=16", *words)["tunings"]
        assert [(trial["grid"][0], trial["rank"]) for trial in tuning["trials"]] == [
            (side / 32, 2),
            (side / 16, 1),
        ]


def test_a_padding_gives_what_was_promised_when_it_is_written(analyzed: Project) -> None:
    text = " ".join(analyzed.culens("predict", "turn").stdout.split())
    assert "`tile[WIDTH][WIDTH + PAD + 1]` takes 1,048,576 wavefronts to 32,768, at the same occupancy." in text
    assert shared_load(predicted_after(analyzed, "WIDTH + PAD]", "WIDTH + PAD + 1]", "turn"))["cost"] == 32_768
    assert "wavefronts to 32,768" not in analyzed.culens("predict", "turn", "--no-fixes").stdout


def test_an_array_without_rows_gets_a_swizzle_that_works(analyzed: Project) -> None:
    text = " ".join(analyzed.culens("predict", "flat").stdout.split())
    assert "There is no __shared__ array with rows to pad. A swizzle would take 1,048,576" in text
    swizzle = text.partition("use element `")[2].partition("`")[0]
    old = "cells[threadIdx.x % 32 * 32 + threadIdx.x / 32];"
    new = f"[&](int i) {{ return cells[{swizzle}]; }}(threadIdx.x % 32 * 32 + threadIdx.x / 32);"
    access = shared_load(predicted_after(analyzed, old, new, "flat"))
    assert access["cost"] == access["ideal"]
