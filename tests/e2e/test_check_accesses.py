"""Predictions in `diff` and `check`, on real compiles. The finer rules are in accesses_test.cpp."""

from typing import Any

import pytest
from harness import Project, validate

ANALYZE = ("analyze", "k.cu", "--arch", "80", "--device-only")
TRANSPOSE = """__global__ void transpose(float* out, const float* in, int n) {
  __shared__ float tile[32][WIDTH];
#pragma unroll 1
  for (int row = threadIdx.y; row < 32; row += 8)
    tile[row][threadIdx.x] = in[(blockIdx.y * 32 + row) * n + blockIdx.x * 32 + threadIdx.x];
  __syncthreads();
#pragma unroll 1
  for (int row = threadIdx.y; row < 32; row += 8)
    out[(blockIdx.x * 32 + row) * n + blockIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][row];
}
"""
KNOWN = "void go(float* a, float* b) { transpose<<<dim3(32, 32), dim3(32, 8)>>>(a, b, 1024); }\n"
UNKNOWN = "void go(float* a, float* b, dim3 block, int n) { transpose<<<n, block>>>(a, b, n); }\n"
BUDGET = "[[budget]]\nmax_shared_cost_ratio = 2\n"


def analyze(project: Project, width: int, launch: str = KNOWN) -> None:
    project.write("k.cu", TRANSPOSE.replace("WIDTH", str(width)) + launch)
    project.culens(*ANALYZE)


def breaches(verdict: Any) -> list[tuple[str, bool, int]]:
    return [(breach["check"], breach["fails"], breach["line"]) for breach in verdict["breaches"]]


@pytest.fixture(scope="module")
def unpadded(shared_project: Project) -> Project:
    """Run 1 pads its tile and run 2 does not."""
    analyze(shared_project, 33)
    shared_project.culens("baseline", "-o", "base.json")
    shared_project.culens("report", "--format", "json", "-o", "report.json")
    analyze(shared_project, 32)
    return shared_project


@pytest.mark.parametrize("baseline", ["1", "base.json", "report.json"])
def test_a_lost_padding_warns_and_fails_on_request(unpadded: Project, baseline: str) -> None:
    unpadded.write("culens.toml", "")
    verdict = unpadded.json("check", 2, "--baseline", baseline)
    validate(verdict, "comparison")
    assert breaches(verdict) == [("access-worse", False, 9)]
    (change,) = verdict["changes"]
    (access,) = change["accesses"]
    # A column of 32 floats lies in one bank.
    assert access["head"]["cost"] == 32 * access["head"]["ideal"] == 32 * 32 * 1024
    assert change["class"] == "worse" and change["head"]["bound_cycles"] > change["base"]["bound_cycles"]

    unpadded.write("culens.toml", 'check.fail_on = "access-worse"\n')
    assert breaches(unpadded.json("check", 2, "--baseline", baseline, code=1)) == [("access-worse", True, 9)]
    assert "Accesses that got better" in unpadded.culens("diff", 2, baseline).stdout


def test_a_budget_fails_on_a_known_launch_and_only_warns_on_an_assumed_one(unpadded: Project) -> None:
    unpadded.write("culens.toml", BUDGET)
    assert breaches(unpadded.json("check", 2, "--no-baseline", code=1)) == [("over-budget", True, 9)]
    unpadded.culens("check", 1, "--no-baseline")
    analyze(unpadded, 32, UNKNOWN)
    verdict = unpadded.json("check", "--no-baseline")
    assert breaches(verdict) == [("over-budget", False, 9)] and "assuming" in verdict["breaches"][0]["message"]


def test_the_rules_on_predictions_do_not_pass_without_any(unpadded: Project) -> None:
    def result(verdict: Any) -> Any:
        return {entry["check"]: entry["result"] for entry in verdict["checks"]}["shared-out-of-bounds"]

    unpadded.write("culens.toml", 'analyze.predictions = "none"\n')
    assert result(unpadded.json("check", 2, "--no-baseline")) == "passed"
    analyze(unpadded, 16)
    assert result(unpadded.json("check", "--no-baseline")) == "not-run"
    assert unpadded.json("diff", 2)["resolved_findings"] == [] != unpadded.json("diff", 2, 1)["resolved_findings"]
    unpadded.write("culens.toml", "")
    unpadded.culens(*ANALYZE)
    assert result(unpadded.json("check", "--baseline", 1, code=1)) == "failed"
