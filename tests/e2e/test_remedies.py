"""Following a finding's remedy has to remove the finding. The remedies with numbers are in rules_test.cpp."""

from harness import hungry

WGMMA = r"""__device__ %s float other(float x) { return x + 1; }
__global__ void k(float* p, unsigned long long a) {
  float d[4] = {};
  asm volatile("wgmma.fence.sync.aligned;");
  for (int i = 0; i < 2; ++i) {
    asm volatile("wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%%0,%%1,%%2,%%3}, %%4, %%4, 1, 1, 1, 0, 0;"
                 : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]) : "l"(a));
    %s
  }
  asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;");
  *p = d[0] + d[1] + d[2] + d[3];
}"""
INDEXED = """__global__ void k(float* p, int n) {
  %s float a[64];
  for (int i = 0; i < 64; ++i) a[(i * n) %% 64] = p[i];
  p[0] = a[n];
}"""
RAISING = """__global__ void %s k(int* p) { asm volatile("setmaxnreg.inc.sync.aligned.u32 232;"); *p = 1; }"""

# The rule, the words of its remedy that are followed, and the code before and after.
CASES = [
    ("register-spill", "allow more registers", hungry("k", "__launch_bounds__(1024)"), hungry("k", "")),
    ("local-memory", "move it to shared memory", INDEXED % "", INDEXED % "__shared__"),
    (
        "double-precision",
        "end literals with f",
        "__global__ void k(float* p) { *p *= 0.1; }",
        "__global__ void k(float* p) { *p *= 0.1f; }",
    ),
    (
        "double-precision",
        "declare variables as float",
        "__global__ void k(float* p) { double sum = p[1]; sum = sum * p[2] + p[3]; *p = sum; }",
        "__global__ void k(float* p) { float sum = p[1]; sum = sum * p[2] + p[3]; *p = sum; }",
    ),
    (
        "recursion",
        "a template of bounded depth",
        "__device__ int f(int n) { return n < 2 ? n : f(n - 1) + f(n - 2); }\n"
        "__global__ void k(int* p) { *p = f(*p); }",
        "template <int D> __device__ int f(int n) {\n"
        "  if constexpr (D == 0) return n; else return n < 2 ? n : f<D - 1>(n - 1) + f<D - 1>(n - 2); }\n"
        "__global__ void k(int* p) { *p = f<3>(*p); }",
    ),
    (
        "launch-bounds-ignored",
        "Lower the second argument",
        "__global__ void __launch_bounds__(1024, 4) k(int* p) { *p = 1; }",
        "__global__ void __launch_bounds__(1024, 2) k(int* p) { *p = 1; }",
    ),
    (
        "wgmma-serialized",
        "leave the accumulators alone",
        WGMMA % ("__noinline__", "d[0] = other(d[1]);"),
        WGMMA % ("", ""),
    ),
    ("setmaxnreg-ignored", "__launch_bounds__(threads, 1)", RAISING % "", RAISING % "__launch_bounds__(384, 1)"),
]


def test_each_remedy_for_code_works(project):
    source = "".join(
        f"namespace {side}{index} {{\n{code}\n}}\n"
        for index, (_, _, *sides) in enumerate(CASES)
        for side, code in zip(("before", "after"), sides, strict=True)
    )
    report = project.json("analyze", project.write("a.cu", source), "--arch", "90a", "--device-only")
    spaces = {kernel["id"]: kernel["family"].partition("::")[0] for kernel in report["kernels"]}
    remedies = {(spaces[id], f["rule"]): f["remedy"] for f in report["findings"] for id in f["kernels"]}
    for index, (rule, words, _, _) in enumerate(CASES):
        assert words in remedies[f"before{index}", rule]
        assert (f"after{index}", rule) not in remedies


def test_a_comment_silences_a_finding_whatever_ends_the_lines(project):
    lines = ["// culens: ignore double-precision", "__global__ void k(float* p) { *p *= 0.1; }"]
    lines += ["__global__ void loud(float* p) { *p *= 0.1; }", ""]
    (project.root / "a.cu").write_bytes("\r".join(lines).encode())
    assert [finding["line"] for finding in project.json("analyze", "a.cu", "--device-only")["findings"]] == [3]
