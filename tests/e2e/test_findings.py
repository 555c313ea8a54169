import re
from pathlib import Path

import pytest
from harness import hungry, kernel

FAULTS = (
    hungry("spilling", "__launch_bounds__(1024)").replace("++step)", "++step) // register-spill")
    + """
__global__ void indexed(float* p, int n) {
  float a[64];
  for (int i = 0; i < 64; ++i) a[(i * n) % 64] = p[i];
  p[0] = a[n]; // local-memory
}
template <int N> __global__ void widened(float* p) {
  p[N] *= 0.1; // double-precision
}
template __global__ void widened<1>(float*);
template __global__ void widened<2>(float*);
__global__ void silenced(float* p) {
  *p *= 0.1; // culens: ignore double-precision
}
__global__ void meant(double* p, float x) { *p *= x; printf("%f", sinf(x)); }
__global__ void rotated(float* p, float x) { p[threadIdx.x] = threadIdx.x * cosf(x) - threadIdx.y * sinf(x); }
__device__ __noinline__ void produce(int* out) { *out = clock(); }
__global__ void by_address(int* p) { int value; produce(&value); *p = value; }
__global__ void warm_up() {}
__device__ int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); } // recursion
__global__ void recursive(int* p) { *p = fib(*p); }
__global__ void hopper_only(int* p) { // stub-kernel
#if __CUDA_ARCH__ >= 900
  *p = 1;
#else
  __trap();
#endif
}
__global__ void __launch_bounds__(1024, 4) greedy(int* p) { *p = 1; } // launch-bounds-ignored
void host(float* p) { indexed<<<1, 100>>>(p, 1); } // partial-warp
"""
)

LAUNCHES = """#include <cub/device/device_reduce.cuh>
#define DEFINE(name) __global__ void name() {}
DEFINE(from_macro)
namespace { __global__ void hidden() {} }
template <int N> __global__ void sized() {}
template <class F> __global__ void apply(F f) { f(); }
__global__ void wrapped(int) {}
__global__ void extended() {}
__global__ void cooperative() {}
__global__ void changed() {}
__global__ void configured() {}
__global__ void __launch_bounds__(96) bounded() {}
template <class K, class... A> void launch(K k, dim3 block, size_t bytes, A... a) { k<<<1, block, bytes>>>(a...); }
template <int N> void launchSized() { constexpr int warps = N * 2; sized<N><<<1, warps * 32>>>(); }
void host(int n, int* p, size_t bytes) {
  dim3 block(16, 4);
  from_macro<<<1, block>>>();
  hidden<<<1, 32, 1000>>>(); n = max(min(n, 7), 1);
  launchSized<1>(); launchSized<3>();
  apply<<<1, 160>>>([] __device__ {});
  launch(wrapped, dim3(32, 7), 512, 1);
  cudaLaunchConfig_t config = {};
  config.blockDim = dim3(288);
  cudaLaunchKernelEx(&config, extended);
  cudaLaunchCooperativeKernel((void*)cooperative, 1, 320, nullptr);
  dim3 later(64);
  if (n > 0) later.x = n;
  changed<<<1, later>>>();
  configured<<<1, n>>>();
  bounded<<<1, n>>>();
  cub::DeviceReduce::Sum(p, bytes, p, p, n);
}
"""


def marked(source, pattern):
    return {
        (word, number) for number, line in enumerate(source.splitlines(), 1) for word in re.findall(pattern, line)
    }


@pytest.fixture(scope="module")
def faults(shared_project):
    shared_project.write("faults.cu", "#include <cstdio>\n" + FAULTS)
    return shared_project, shared_project.json("analyze", "faults.cu", "--arch", "80,90", "--device-only")


def test_each_fault_is_found_once_at_its_line(faults):
    found = [(f["rule"], f["line"]) for f in faults[1]["findings"] if f["severity"] != "info"]
    assert sorted(found) == sorted(marked("\n" + FAULTS, r"// ([a-z-]+)$"))
    by_rule = {finding["rule"]: finding for finding in faults[1]["findings"]}
    assert (len(by_rule["double-precision"]["kernels"]), by_rule["double-precision"]["archs"]) == (
        2,
        ["sm_80", "sm_90"],
    )
    assert [f["archs"] for f in faults[1]["findings"] if f["rule"] == "stub-kernel"] == [["sm_80"]]


def test_rules_are_switched_and_regraded_without_compiling(faults):
    project, _ = faults
    settings = project.write("culens.toml", '[rules]\npartial-warp = "off"\nrecursion = "error"\n')
    severities = {finding["rule"]: finding["severity"] for finding in project.json("report")["findings"]}
    settings.unlink()
    assert "partial-warp" not in severities and severities["recursion"] == "error"


def test_failing_launches_and_their_passing_neighbours(project):
    source = Path(__file__).with_name("launches.cu")
    findings = project.json("analyze", source, "--arch", "90", "--device-only")["findings"]
    found = {
        ("fails", f["line"]) for f in findings if f["rule"] == "launch-will-fail" and f["severity"] == "error"
    }
    assert found == marked(source.read_text(), r"// (fails)$") and len(found) == 26


def test_launches_are_evaluated_and_kernels_located(project):
    project.write("culens.toml", '[[launch]]\nkernel = "configured"\nblock = 352\n')
    report = project.json(
        "analyze", project.write("a.cu", LAUNCHES), "--arch", "90", "--device-only", "--", "--extended-lambda"
    )
    own = [k for k in report["kernels"] if not k["library"]]
    launch = lambda k: (k["line"], *(k["occupancy"][key] for key in ("block", "dynamic_shared", "block_source")))  # noqa: E731
    assert sorted(map(launch, own)) == [
        (3, 64, 0, "launch"),
        (4, 32, 1000, "launch"),
        (5, 64, 0, "launch"),
        (5, 192, 0, "launch"),
        (6, 160, 0, "launch"),
        (7, 224, 512, "launch"),
        (8, 288, 0, "launch"),
        (9, 320, 0, "launch"),
        (10, 256, 0, "assumed"),
        (11, 352, 0, "config"),
        (12, 96, 0, "launch_bounds"),
    ]
    assert report["units"][0]["source_note"] is None
    reductions = [k for k in report["kernels"] if "Reduce" in k["family"]]
    assert reductions and {(k["use_file"], k["use_line"]) for k in reductions} == {("a.cu", 31)}


def test_advisories_of_ptxas_are_located(project):
    source = r"""__device__ __noinline__ float other(float x) { return x + 1; }
__global__ void serial(float* p, unsigned long long a) {
  float d[4] = {};
  asm volatile("wgmma.fence.sync.aligned;");
  for (int i = 0; i < 2; ++i) {
    asm volatile("wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 "
                 "{%0,%1,%2,%3}, %4, %4, 1, 1, 1, 0, 0;"
                 : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]) : "l"(a)); // wgmma-serialized
    d[0] = other(d[1]);
  }
  asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;");
  *p = d[0] + d[1] + d[2] + d[3];
}
__global__ void raising(int* p) {
  asm volatile("setmaxnreg.inc.sync.aligned.u32 232;"); // setmaxnreg-ignored
  *p = 1;
}
"""
    findings = project.json("analyze", project.write("a.cu", source), "--arch", "90a", "--device-only")["findings"]
    assert {(f["rule"], f["line"]) for f in findings if f["severity"] == "warning"} == marked(
        source, r"// ([a-z-]+)$"
    )


def test_a_debug_build_has_one_finding(project):
    report = project.json("analyze", project.write("a.cu", hungry()), "--device-only", "--", "-G")
    assert [finding["rule"] for finding in report["findings"]] == ["debug-build"]


def test_occupancy_findings_are_information(project):
    source = """template <int N> __global__ void k(float* p) {
  __shared__ float s[N]; s[threadIdx.x] = *p; __syncthreads(); *p = s[1]; }
void host() { k<10300><<<1, 128>>>(nullptr); }"""
    report = project.json("analyze", project.write("a.cu", source), "--arch", "80", "--device-only")
    assert kernel(report, "k")["occupancy"]["blocks_per_sm"] == 3
    assert {(f["rule"], f["severity"]) for f in report["findings"]} == {
        ("occupancy-cliff", "info"),
        ("low-occupancy", "info"),
    }


def test_what_clang_cannot_read_keeps_its_figures(project):
    source = """#if __has_builtin(__builtin_nondeterministic_value)
#include "only_for_clang.h"
#else
__global__ void k(int* p) { *p = 1; }
#endif
"""
    report = project.json("analyze", project.write("a.cu", source), "--device-only")
    assert (kernel(report, "k")["line"], kernel(report, "k")["located_by"]) == (4, "line-info")
    assert report["units"][0]["diagnostics"] == [] and report["units"][0]["source_note"]
