"""The matrix of kernels by GPU, for builds and for binaries."""

import json

import pytest
from harness import FILL, validate

SOURCE = (
    FILL
    + """
__global__ void newer(int* out) {
#if __CUDA_ARCH__ >= 900
  *out = 1;
#else
  __trap();
#endif
}
__global__ void specific(int* out) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  *out = 1;
#endif
}
__global__ void warm_up() {}
"""
)
LAUNCHES = """
__global__ void roomy(int* out) { extern __shared__ int tile[]; *out = tile[threadIdx.x]; }
__global__ void guarded(int* out) { extern __shared__ int tile[]; *out = tile[threadIdx.x]; }
__global__ void configured(int* out) { extern __shared__ int tile[]; *out = tile[threadIdx.x]; }
void launch(int* out, bool large) {
  cudaFuncSetAttribute(roomy, cudaFuncAttributeMaxDynamicSharedMemorySize, 120000);
  cudaFuncSetAttribute(guarded, cudaFuncAttributeMaxDynamicSharedMemorySize, 120000);
  roomy<<<1, 32, 120000>>>(out);
  if (large) guarded<<<1, 32, 120000>>>(out);
}
"""
GPUS = "T4,A100,RTX 4090,H100,B200,B300,RTX 5090"
LETTERS = {"native": "N", "jit": "J", "stub": "s", "cannot-launch": "x", "no-image": "-", "unknown": "?"}


def rows(project, *words):
    matrix = project.json("gpus", "--gpu", GPUS, *words)
    validate(matrix, "compatibility")
    return {k["family"]: "".join(LETTERS[cell["support"]] for cell in k["cells"]) for k in matrix["kernels"]}


def gaps(report):
    return [finding for finding in report["findings"] if finding["rule"] == "unsupported-gpu"]


@pytest.mark.parametrize(
    ("flags", "fill", "newer", "specific"),
    [
        ("-arch=sm_80", "-NNJJJJ", "-ssssss", "-ssssss"),
        ("-arch=sm_90a", "---NJJJ", "---NJJJ", "---Nsss"),
        (
            "-gencode=arch=compute_75,code=compute_75 -gencode=arch=compute_100f,code=sm_100f",
            "JJJJNNJ",
            "ssssNNs",
            "",
        ),
        ("-gencode=arch=compute_80,code=sm_90 -gencode=arch=compute_90,code=compute_90", "---NJJJ", "---sJJJ", ""),
    ],
)
def test_a_build_and_its_object_have_the_same_matrix(project, flags, fill, newer, specific):
    project.write("kernels.cu", SOURCE)
    project.culens("analyze", "kernels.cu", "--device-only", "--", *flags.split())
    project.culens("export", "kernels.cu", "--what", "fatbin", "-o", "kernels.fatbin")
    matrix = rows(project)
    assert (matrix["fill"], matrix["newer"]) == (fill, newer) and specific in ("", matrix["specific"])
    assert rows(project, "kernels.fatbin") == matrix
    assert len(project.json("runs")["runs"]) == 1
    project.culens("inspect", "kernels.fatbin")
    assert rows(project) == matrix


def test_each_fatbin_of_a_program_counts_alone_and_linked_code_keeps_its_ptx(project):
    project.write("old.cu", FILL + "int main() { fill<<<1, 1>>>(nullptr, 0); }")
    project.write("new.cu", FILL.replace("fill", "other"))
    project.run("nvcc", "-c", "new.cu", "-gencode=arch=compute_90,code=sm_90")
    project.run("nvcc", "-rdc=true", "-arch=sm_80", "old.cu", "new.o", "-o", "program")
    assert rows(project, "./program") == {"fill": "-NNJJJJ", "other": "---N---"}


def test_launches_are_held_to_each_gpus_own_limits(project):
    project.write("launches.cu", LAUNCHES)
    project.write("culens.toml", '[[launch]]\nkernel = "configured"\ndynamic_shared = 110000\n')
    project.culens(
        "analyze", "launches.cu", "--device-only", "--format", "json", "-o", "run.json", "--", "-arch=sm_80"
    )
    expected = {"roomy": "-NxJJJx", "guarded": "-NNJJJJ", "configured": "-NxJJJx"}
    assert rows(project) == rows(project, "run.json") == expected
    text = project.culens("gpus", "--gpu", "A100,L4", "--filter", "guarded").stdout
    assert "native?" in text and "fails if it is reached" in text and "roomy" not in text

    project.write("culens.toml", '[compatibility]\ngpus = ["A100", "L4"]\n')
    (finding,) = gaps(project.json("report"))
    assert finding["line"] == 8 and "cannot launch on L4 (sm_89)" in finding["message"]
    project.culens("report", "--filter", "roomy", "--format", "json", "-o", "part.json")
    assert "filtered" in project.refusal("gpus", "part.json")


def test_a_gap_is_a_finding_and_the_suggested_targets_close_it(project):
    project.write("kernels.cu", SOURCE.replace("specific(int* out) {", "specific(int* out) { *out = 0;"))
    project.write("culens.toml", '[compatibility]\ngpus = ["A100", "NVIDIA H100 PCIe", "rtx5090"]\n')
    report = project.json("analyze", "kernels.cu", "--device-only", "--", "-gencode=arch=compute_80,code=sm_80")
    found = {f["message"].split(":")[0]: (f["severity"], len(f["kernels"])) for f in gaps(report)}
    assert found == {
        "H100 (sm_90) cannot load fill": ("error", 4),
        "RTX 5090 (sm_120) cannot load fill": ("error", 4),
        "newer does not run on A100 (sm_80)": ("error", 1),
    }

    matrix = project.json("gpus")
    assert [gpu["name"] for gpu in matrix["gpus"] if gpu["required"]] == ["A100", "H100", "RTX 5090"]
    assert [gpu["gaps"] for gpu in matrix["gpus"]] == [4, 1, 1, 1, 4, 4, 4]
    advice = matrix["advice"]
    assert (advice["add"], advice["cuda_architectures"]) == (["sm_90", "sm_120"], "80-real;90-real;120-real")
    assert " ".join(advice["gencode"]) in json.dumps(gaps(report))
    assert " ".join(advice["gencode"]) in project.culens("gpus").stdout

    source = (project.root / "kernels.cu").read_text()
    project.write(
        "kernels.cu", source.replace("newer(int* out) {", "newer(int* out) { // culens: ignore unsupported-gpu")
    )
    assert gaps(project.json("analyze", "kernels.cu", "--device-only", "--", *advice["gencode"])) == []
    assert project.json("gpus")["advice"] is None


def test_a_target_that_failed_is_unknown_and_never_a_pass(project):
    project.write("kernels.cu", FILL + "#if __CUDA_ARCH__ >= 900\nstatic_assert(false);\n#endif\n")
    targets = [f"-gencode=arch=compute_{sm},code=sm_{sm}" for sm in (80, 90)]
    project.culens("analyze", "kernels.cu", "--device-only", "--", *targets, code=1)
    assert rows(project)["fill"].startswith("-NN?")
    assert project.json("gpus")["unmeasured"] == ["kernels.cu"]


def test_an_unknown_gpu_is_refused(project):
    assert "'MI300X' is no GPU" in project.refusal("gpus", "--gpu", "MI300X")
    project.write("culens.toml", '[compatibility]\ngpus = ["A100", "A1000"]\n')
    refusal = project.refusal("gpus")
    assert "culens.toml:2" in refusal and "'A1000' is no GPU" in refusal
