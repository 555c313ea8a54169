"""Loops in real SASS, as spills, listings and instruction mixes show them."""

import shutil

from harness import CULENS, hungry, kernel

ENDLESS = """__global__ void __launch_bounds__(512, 3) persistent(float* data, volatile int* work) {
  float live[48];
#pragma unroll
  for (int i = 0; i < 48; ++i) live[i] = data[i * 32 + threadIdx.x];
  for (;;) {
    int item = *work;
#pragma unroll
    for (int i = 0; i < 48; ++i) live[i] = live[i] * live[(i + 1) % 48] + data[item];
    data[item] = live[0];
  }
}
"""

# On sm_86, ptxas closes a loop this long with a call and an unconditional branch.
LONG = """__global__ void lengthy(float* data, int steps) {
  float x = data[threadIdx.x];
#pragma unroll 1
  for (int step = 0; step < steps; ++step) {
    float4 four = reinterpret_cast<float4*>(data)[step];
#pragma unroll
    for (int j = 0; j < 150; ++j) {
      x = x * x + four.x, x = x * x + four.y, x = x * x + four.z, x = x * x + four.w;
    }
  }
  data[threadIdx.x] = x;
}
"""


def test_loops_without_an_exit_and_long_ones_are_loops(project):
    project.write("k.cu", ENDLESS + LONG)
    report = project.json("analyze", "k.cu", "--arch", "86", "--device-only")
    assert [e["loop_depth"] for e in kernel(report, "persistent")["evidence"] if e["line"] == 8] == [1]

    shown = kernel(project.json("show", "lengthy", "--lines"), "lengthy")
    sass = shown["listing"]["sass"]
    assert any(instruction["opcode"].startswith("CALL") for instruction in sass)
    assert [i["loop_depth"] for i in sass if i["opcode"] == "FFMA"] == [1] * 600
    assert shown["sass_instructions"] == len(sass)
    (loop,) = shown["listing"]["loops"]
    mix = {entry["category"]: entry["instructions"] for entry in loop["mix"]}
    assert (loop["line"], mix["FFMA"], mix["LDG.128"]) == (15, 600, 1)


def test_a_failure_of_nvdisasm_is_not_cached(project):
    real = shutil.which("nvdisasm") or CULENS.parent.parent / "libexec/culens/nvdisasm"
    flaky = project.script(
        "flaky", f'[ -e "{project.root}/fail" ] && echo no memory >&2 && exit 1\nexec "{real}" "$@"'
    )
    project.environment["CULENS_NVDISASM"] = str(flaky)
    project.write("k.cu", hungry(bounds="__launch_bounds__(1024)"))
    words = ("analyze", "k.cu", "--arch", "80", "--device-only")
    failing = project.write("fail", "")
    first = project.json(*words)
    assert kernel(first, "hungry")["evidence"] == []
    assert "no memory" in first["units"][0]["diagnostics"][0]["message"]
    failing.unlink()
    second = project.json(*words)
    assert kernel(second, "hungry")["evidence"] and second["units"][0]["diagnostics"] == []
