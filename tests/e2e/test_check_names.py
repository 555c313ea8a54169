"""Kernels with long names go by their short ones in verdicts, tables, budgets and waivers."""

from typing import Any

import pytest
from harness import Project, validate

SOURCE = """namespace library::detail {
template <int kRows, int kLive, class Element> struct TileTraits { static constexpr int live = kLive; };
template <class Traits, bool kCausal> __global__ void __launch_bounds__(1024) attend(float* data, int steps) {
  constexpr int count = Traits::live * SCALE;
  float live[count];
#pragma unroll
  for (int i = 0; i < count; ++i) live[i] = data[threadIdx.x + i * 1024];
#pragma unroll 1
  for (int step = 0; step < steps; ++step)
#pragma unroll
    for (int i = 0; i < count; ++i) live[i] = live[i] * live[(i + 1) % count] + 1.0f;
#pragma unroll
  for (int i = 0; i < count; ++i) data[threadIdx.x + i * 1024] = live[i];
}
}
using namespace library::detail;
void go(float* data) {
  attend<TileTraits<128, 2, float>, true><<<1, 1024>>>(data, 1);
  attend<TileTraits<128, 36, float>, true><<<1, 1024>>>(data, 1);
#if SCALE == 1
  attend<TileTraits<128, 3, float>, true><<<1, 1024>>>(data, 1);
#endif
}
"""


@pytest.fixture(scope="module")
def runs(shared_project: Project) -> Project:
    """In run 2, one instantiation spills and one is gone."""
    for scale in (1, 2):
        shared_project.write("k.cu", f"#define SCALE {scale}\n{SOURCE}")
        shared_project.culens("analyze", "k.cu", "--arch", "80", "--device-only")
    shared_project.culens("baseline", 1, "-o", "base.json")
    shared_project.culens("report", 1, "--format", "json", "-o", "report.json")
    return shared_project


def failing(verdict: Any) -> dict[str, str]:
    return {breach["check"]: breach["message"] for breach in verdict["breaches"] if breach["fails"]}


def short_names(project: Project) -> list[str]:
    """Of the small instantiation, the one that spills, and the one that goes."""
    kernels = project.json("report", 1)["kernels"]
    return [k["short_name"] for live in (2, 36, 3) for k in kernels if f"<128, {live}," in k["name"]]


def test_a_report_has_both_names(runs: Project) -> None:
    report = runs.json("report", 1)
    validate(report, "report")
    assert len({name for name in short_names(runs) if name.startswith("attend<") and "kCausal" not in name}) == 3
    assert all("library::detail::TileTraits<128" in kernel["name"] for kernel in report["kernels"])
    validate(runs.json("baseline", 1), "baseline")


@pytest.mark.parametrize("baseline", ["1", "base.json", "report.json"])
def test_the_name_in_a_breach_can_be_waived_against_every_baseline(runs: Project, baseline: str) -> None:
    _, large, gone = short_names(runs)
    policy = 'check = { fail_on = "kernel-removed", warn_on = "occupancy-dropped" }\n'
    runs.write("culens.toml", policy)
    messages = failing(runs.json("check", "--baseline", baseline, code=1))
    assert (
        messages["spills-grew"].startswith(f"{large} spills") and messages["kernel-removed"] == f"{gone} is gone"
    )
    for form in ("text", "markdown", "html", "sarif", "junit"):
        report = runs.culens("diff", baseline, "--format", form).stdout
        assert "attend" in report and "library::detail::TileTraits" not in report

    for check, name in (("spills-grew", large), ("kernel-removed", gone)):
        policy += f'[[waiver]]\ncheck = "{check}"\nkernel = "{name}"\nreason = "meant"\n'
    runs.write("culens.toml", policy)
    runs.culens("check", "--baseline", baseline)
    (change,) = runs.json("diff", baseline, "--kernel", gone)["changes"]
    assert change["base"]["short_name"] == gone


def test_a_budget_takes_a_short_name(runs: Project) -> None:
    small, large, _ = short_names(runs)
    runs.write("culens.toml", f'[[budget]]\nkernel = "{small}"\nmax_spill_bytes = 0\n')
    assert runs.json("check", "--no-baseline")["breaches"] == []
    runs.write("culens.toml", f'[[budget]]\nkernel = "{large}"\nmax_spill_bytes = 0\n')
    assert failing(runs.json("check", "--no-baseline", code=1))["over-budget"].startswith(f"{large} has spills")
