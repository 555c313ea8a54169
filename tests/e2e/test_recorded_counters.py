"""Predictions from source alone, beside what an H100 counted for the same launches."""

import json
import statistics
from collections import Counter

import pytest
from harness import REPOSITORY

FOLDER = REPOSITORY / "tests/predictions"
RECORDED = json.loads((FOLDER / "h100.json").read_text())
# The addresses on these lines of patterns.cu, or whether they are reached, come from memory.
DATA_LINES = {"65 global", "182 global", "193 global"}
# An H100 needs more wavefronts for this cp.async, whose lanes read from several cache lines.
TOO_LOW = "141 shared"


def predictions(project, file, architectures):
    """By architecture and mangled name."""
    project.write(file, (FOLDER / file).read_text())
    report = project.json("analyze", file, "--arch", ",".join(architectures), "--device-only")
    mangled = {kernel["id"]: kernel["mangled"] for kernel in report["kernels"]}
    found = {f"sm_{arch}": {} for arch in architectures}
    for kernel in project.json("predict")["kernels"]:
        found[kernel["arch"]][mangled[kernel["id"]]] = kernel
    return found


def costs(kernel):
    """The sum for each line and space, or None if a part of it depends on data."""
    sums, on_data = Counter(), {}
    for access in kernel["accesses"]:
        place = f"{access['line']} {access['space']}"
        if access["basis"] == "data":
            on_data[place] = None
        else:
            sums[place] += access["cost"]
    return {**sums, **on_data}


def recorded_costs(name):
    return {place: cost for place, cost in RECORDED[name].items() if " " in place}


@pytest.fixture(scope="module")
def patterns(shared_project):
    return predictions(shared_project, "patterns.cu", ["75", "80", "86", "90", "100", "120"])


@pytest.fixture(scope="module")
def matmuls(shared_project):
    return predictions(shared_project, "matmuls.cu", ["90"])["sm_90"]


def test_each_line_costs_what_the_gpu_counted(patterns, matmuls):
    kernels = patterns["sm_90"] | matmuls
    assert kernels.keys() == RECORDED.keys()
    for name, kernel in kernels.items():
        predicted, recorded = costs(kernel), recorded_costs(name)
        assert predicted.keys() == recorded.keys(), name
        for place, cost in recorded.items():
            if name not in matmuls and place in DATA_LINES:
                assert predicted[place] is None
            elif name not in matmuls and place == TOO_LOW:
                assert cost / 4 <= predicted[place] <= cost
            else:
                assert predicted[place] == pytest.approx(cost, rel=0.05), (name, place)


def test_warp_instructions_are_those_that_the_gpu_ran(patterns, matmuls):
    kernels = {name: kernel for name, kernel in (patterns["sm_90"] | matmuls).items() if "positives" not in name}
    assert {name: kernel["warp_instructions"] for name, kernel in kernels.items()} == pytest.approx(
        {name: RECORDED[name]["warp_instructions"] for name in kernels}, rel=0.05
    )


def test_no_launch_was_faster_than_its_bound(patterns, matmuls):
    for name, kernel in (patterns["sm_90"] | matmuls).items():
        assert 0 < kernel["bound"]["cycles"] <= RECORDED[name]["cycles"], name


def test_the_bound_orders_matrix_multiplies_as_their_times_do(matmuls):
    def ranks(values):
        return [sum(other < value for other in values) + values.count(value) / 2 for value in values]

    bounds = [kernel["bound"]["cycles"] for kernel in matmuls.values()]
    cycles = [RECORDED[name]["cycles"] for name in matmuls]
    assert statistics.correlation(ranks(bounds), ranks(cycles)) >= 0.9
    assert statistics.median(bound / taken for bound, taken in zip(bounds, cycles, strict=True)) >= 0.7


@pytest.mark.parametrize("arch", ["sm_75", "sm_80", "sm_86", "sm_100", "sm_120"])
def test_other_architectures_give_the_same_costs(patterns, arch):
    def by_kind(kernel):
        """Not by line, since ptxas gives two neighbouring lines the same number on some architectures."""
        sums = Counter()
        for access in kernel["accesses"]:
            sums[access["space"], access["kind"]] += access["cost"] or 0
        return dict(sums)

    assert patterns[arch].keys() == patterns["sm_90"].keys()
    for name, kernel in patterns[arch].items():
        assert kernel["unknown_instructions"] == 0, name
        assert by_kind(kernel) == pytest.approx(by_kind(patterns["sm_90"][name]), rel=0.06), name
