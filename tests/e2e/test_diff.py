"""`culens diff` on real compiles."""

import pytest
from harness import FILL, NVCC_12, Project, validate

LIBRARY = """#include <thrust/execution_policy.h>
#include <thrust/for_each.h>
#include <cassert>
namespace {
struct Twice { __device__ void operator()(float& x) const { x *= 2; } };
__device__ int calls;
__global__ void hidden(float* data) { assert(data); data[threadIdx.x] = atomicAdd(&calls, 1); }
template <class F> __global__ void apply(float* data, F f) { data[threadIdx.x] = f(data[threadIdx.x]); }
void run(float* data) {
  hidden<<<1, 64>>>(data);
  apply<<<1, 64>>>(data, [] __device__(float x) { return x + 1; });
  apply<<<1, 64>>>(data, [] __device__(float x) { return x * x; });
  thrust::for_each(thrust::device, data, data + 64, Twice());
  thrust::for_each(thrust::device, data, data + 64, [] __device__(float& x) { x = sinf(x); });
}
void (*volatile keep)(float*) = run;
}
"""

BEFORE = """
template <class F> __global__ void apply(float* d, F f) { d[threadIdx.x] = f(d[threadIdx.x]); }
__global__ void same(float* d) { d[threadIdx.x] += 1; }
__global__ void shifted(float* d) { (d + threadIdx.x)[1] = 7; }
__global__ void scaled(float* d) { d[threadIdx.x] *= 3; }
__global__ void swapped(volatile int* d) { asm volatile("membar.gl;"); asm volatile("bar.sync 0;"); d[0] = 1; }
__global__ void widened(float* d, int n) { d[n] = n; }
__global__ void blur(float* d) { int i = threadIdx.x; d[i] = (d[i + 32] + d[i + 64] + d[i + 96]) / 3; }
void run(float* d) {
  // NEW
  apply<<<1, 64>>>(d, [] __device__(float x) { return x * 5; });
  apply<<<1, 64>>>(d, [] __device__(float x) { return x * 9; });
}
"""
EDITS = [
    ("[1] = 7", "[2] = 7"),
    ("*= 3", "*= 11"),
    ('"membar.gl;"); asm volatile("bar.sync 0;"', '"bar.sync 0;"); asm volatile("membar.gl;"'),
    ("int n", "long n"),
    ("blur", "smooth"),
    ("// NEW", "apply<<<1, 64>>>(d, [] __device__(float x) { return x * 7; });"),
]
QUICK = ("--device-only", "--arch", "sm_80")
LAMBDAS = ("--", "--extended-lambda")


def summary(comparison):
    return sorted((c["kind"], c["name"], c["code"]) for c in comparison["changes"])


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    """Runs 1 and 2 are one commit in two folders."""
    first = Project(tmp_path_factory.mktemp("one"))
    first.write("library.cu", LIBRARY)
    first.commit()
    second = first.root.parent / "an other é" / "deeper"
    first.run("git", "clone", "--quiet", ".", second)
    for folder in (first.root, second):
        store = ("--db", first.root / ".culens/culens.db")
        first.culens("analyze", folder / "library.cu", *QUICK, *store, *LAMBDAS, cwd=folder)
    return first


@pytest.fixture(scope="module")
def edited(shared_project):
    source = BEFORE
    shared_project.write("k.cu", source)
    shared_project.culens("analyze", "k.cu", "--device-only", "--arch", "sm_80,sm_90", "--label", "old", *LAMBDAS)
    for old, new in EDITS:
        source = source.replace(old, new)
    shared_project.write("k.cu", source)
    shared_project.culens("analyze", "k.cu", "--device-only", "--arch", "sm_80,sm_90", "--label", "new", *LAMBDAS)
    return shared_project


def test_one_commit_in_two_folders_has_no_changes(library):
    symbols = [{k["mangled"] for k in library.json("report", run)["kernels"]} for run in (1, 2)]
    assert symbols[0] != symbols[1]
    comparison = library.json("diff", 1, 2)
    assert (comparison["changes"], comparison["verdict"]) == ([], "pass")
    assert comparison["counts"]["unchanged"] == len(symbols[0]) >= 5
    assert comparison["cause"] == {"sources": [], "flags": [], "toolkit": None, "host_compiler": None}
    assert comparison["new_findings"] == comparison["resolved_findings"] == []
    assert library.culens("baseline", 1).stdout == library.culens("baseline", 2).stdout


def test_another_toolkit_pairs_every_kernel(library):
    library.culens("analyze", "library.cu", *QUICK, "--compiler", NVCC_12, "--label", "12", *LAMBDAS)
    comparison = library.json("diff", "12", 1)
    assert {c["kind"] for c in comparison["changes"]} <= {"changed", "renamed"}
    for change in comparison["changes"]:
        assert ("Twice" in change["base"]["name"]) == ("Twice" in change["head"]["name"])
    assert comparison["cause"]["toolkit"].startswith("12.6")
    assert comparison["cause"]["sources"] == comparison["cause"]["flags"] == []


def test_edits_are_paired_and_classed(edited):
    comparison = edited.json("diff", "old", "new", "--base-arch", "80")
    validate(comparison, "comparison")
    apply = "apply<run(float*)::'lambda{0}'(float)>(float*, run(float*)::'lambda{0}'(float))"
    assert summary(comparison) == [
        ("added", apply.format(""), None),
        ("changed", "scaled(float*)", "changed"),
        ("changed", "shifted(float*)", "renumbered"),
        ("changed", "swapped(int volatile*)", "reordered"),
        ("renamed", apply.format(0), "identical"),
        ("renamed", apply.format(1), "identical"),
        ("renamed", "smooth(float*)", "identical"),
        ("renamed", "widened(float*, long)", "changed"),
    ]
    assert comparison["counts"]["unchanged"] == 1
    assert all(c["pairing"]["certain"] for c in comparison["changes"] if c["pairing"])
    assert (comparison["cause"]["sources"], comparison["cause"]["flags"]) == (["k.cu"], [])


@pytest.mark.parametrize("form, removed, added", [("sass", ", 3", ", 11"), ("ptx", "0f40400000", "0f41300000")])
def test_the_code_diff_shows_only_what_changed(edited, form, removed, added):
    text = edited.culens("diff", "old", "new", "--base-arch", "80", "--kernel", "scaled", "--code", form).stdout
    (minus, plus) = [line for line in text.splitlines() if line[:2] in ("- ", "+ ")]
    assert removed in minus and added in plus and "k.cu:5" in text


def test_two_architectures_of_one_run(edited):
    comparison = edited.json("diff", "new", "new", "--base-arch", "80", "--head-arch", "90", "--code", "ptx")
    validate(comparison, "comparison")
    assert {(c["kind"], c["base"]["arch"], c["arch"]) for c in comparison["changes"]} == {
        ("changed", "sm_80", "sm_90")
    }
    assert "it has sm_80, sm_90" in edited.refusal("diff", "new", "new", "--head-arch", "75")


def test_reports_are_compared_without_a_database(edited, project):
    for label in ("old", "new"):
        text = edited.culens("report", label, "--format", "json").stdout
        project.write(f"{label}.json", "\ufeff" + text.replace("\n", "\r\n"))
    changes = {c["name"]: c for c in project.json("diff", "old.json", "new.json")["changes"]}
    assert changes["smooth(float*)"]["base"]["name"] == "blur(float*)"
    assert changes["smooth(float*)"]["pairing"]["by"] == "figures"
    assert "--db" in project.refusal("diff", "old.json", "new.json", "--code", "ptx")
    assert not (project.root / ".culens").exists()


@pytest.mark.parametrize(
    "text, cause",
    [
        ("", "no JSON found"),
        ('{"format_version": 1, "run": {"id": 1', "ended early"),
        ('{"format_version": 1} {}', "more text after its end"),
        ('{"format_version": 1,\n"units": [,\n]}', "at line 2"),
        ("[]", "no JSON object"),
        ('{"format_version": 1}', 'no "run"'),
        ('{"format_version": 1, "kernels": [{"registers": "many"}]}', '"registers" holds a value'),
        ('{"format_version": 2, "kernels": 3}', "newer culens"),
        ('{"x":' * 100 + "1" + "}" * 100, "nests more than"),
        (
            '{"format_version": 1, "baseline": [{"file": "a.cu", "results": [{"arch": "sm_80"}]}]}',
            "none of the targets",
        ),
    ],
)
def test_a_file_that_is_no_report_is_refused(project, text, cause):
    project.write("bad.json", text)
    message = project.refusal("diff", "bad.json", "bad.json")
    assert "bad.json" in message and cause in message


def test_flags_are_named_as_the_cause(project):
    project.write("k.cu", FILL + "__global__ void ratio(float* d) { d[0] /= d[1]; }")
    project.culens("analyze", "k.cu", *QUICK)
    project.culens("analyze", "k.cu", *QUICK, "--", "--prec-div=false", "-DTILE=8")
    comparison = project.json("diff", 1, 2)
    assert [(c["name"], c["causes"]) for c in comparison["changes"]] == [("ratio(float*)", ["flags"])]
    assert comparison["cause"]["flags"] == ["+ -DTILE=8", "+ -prec_div=0", "- -prec_div=1"]
