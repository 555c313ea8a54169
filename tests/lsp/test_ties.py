"""What other kernels of a unit do to a kernel's figures also happens in its slice."""

from editing import compiled, start

# It has so many live values that the register target which an earlier kernel leaves in cicc changes its code.
PRODUCT = """(float* p, int n) {
  __shared__ float left[1024], right[1024];
  const unsigned t = threadIdx.x, row = t / 16 * 8, column = t % 16 * 8;
  float sum[8][8] = {};
  for (int step = 0; step < n; ++step) {
    float* to = left + t % 2 * 512 + t / 2;
    const float4 from = ((const float4*)p)[t / 2 * n + t % 2 + 2 * step];
    to[0] = from.x, to[128] = from.y, to[256] = from.z, to[384] = from.w;
    ((float4*)right)[t] = ((const float4*)p)[(t / 32 + 8 * step) * n + t % 32];
    __syncthreads();
#pragma unroll 2
    for (int k = 0; k < 8; ++k)
#pragma unroll
      for (int e = 0; e < 64; ++e)
        sum[e / 8][e % 8] += left[k * 128 + row + e / 8] * right[k * 128 + column + e % 8];
    __syncthreads();
  }
#pragma unroll
  for (int e = 0; e < 64; ++e) p[(row + e / 8) * n + column + e % 8] = sum[e / 8][e % 8];
}
"""

SOURCE = f"""template <int N> __global__ void __launch_bounds__(256) leader(float* p) {{ p[0] = N; }}
__global__ void before{PRODUCT}
void* use = (void*)&leader<1>;
__global__ void after{PRODUCT}
__shared__ char flags[37];
__shared__ double sums[9];
__global__ void both(float* p, int n) {{ flags[n] = 1, sums[n] = 2; __syncthreads(); *p = flags[1] + sums[1]; }}
__global__ void one(float* p, int n) {{ flags[n] = 1; __syncthreads(); *p = flags[2]; }}
__global__ void square(double* p) {{ *p = pow(*p, 2.5); }}
__global__ void power(double* p) {{ *p = pow(*p, p[1]); }}
"""


def numbers(figures):
    return {k["family"]: (k["registers"], k["shared_bytes"], k["code_bytes"]) for k in figures["kernels"]}


def previewed(client, source):
    figures = client.figures(source, lambda figures: figures["done"])
    assert figures["fallback"] is None
    return figures, {kernel["family"] for kernel in figures["kernels"] if kernel["freshness"] == "preview"}


def test_previews_keep_the_ties_and_follow_an_edit_of_them(project):
    source = project.write("a.cu", SOURCE)
    with start(project, {"architectures": ["sm_86"], "lineHover": False, "predictions": False}) as client:
        client.open(source)
        whole = numbers(compiled(client, source))
        assert whole["before"] != whole["after"]

        client.replace(
            source, SOURCE.replace("int n) {\n", "int n) {;\n").replace("[2]", "[+2]").replace("2.5", "+2.5")
        )
        figures, families = previewed(client, source)
        assert families == {"before", "after", "both", "one", "square", "power"} and numbers(figures) == whole

        client.replace(source, SOURCE.replace("__launch_bounds__(256)", ""))
        figures, families = previewed(client, source)
        assert "after" in families and "before" not in families and numbers(figures)["after"] == whole["before"]
        assert numbers(compiled(client, source)) == numbers(figures)


def test_the_command_line_has_the_units_figures_without_an_editor(project):
    project.write("a.cu", SOURCE)
    words = ("a.cu", "--arch", "sm_86", "--device-only")
    whole = numbers(project.json("analyze", *words))["after"]
    assert numbers(project.json("analyze", *words, "-j1", "--kernel", "after")) == {"after": whole}
    (tuning,) = project.json("tune", "after", "-D", "UNUSED=1", "--figures-only")["tunings"]
    assert [(t["registers"], t["shared_bytes"], t["code_bytes"]) for t in tuning["trials"]] == [whole, whole]
    assert tuning["unchecked"]
