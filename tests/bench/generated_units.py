"""Random CUDA units whose kernels can reach one another in every way that is known to change their figures.

They mix launch bounds, callees that are not inlined, shared arrays at every scope, templates and namespaces.
"""

import random
from dataclasses import dataclass

HELPERS = """\
__shared__ char flags[37];
__shared__ double sums[9];
__shared__ __align__(16) float rows[132];
__constant__ float weights[64];
static __device__ float table[256];
static __device__ __noinline__ float chain(const float* p, int stride) {
  float total = 0;
  for (int i = 0; i < 12; ++i) total = total * p[i * stride] + 1;
  return total;
}
__device__ __noinline__ float outer(const float* p, int count) {
  float total = 1;
  for (int i = 0; i < count; ++i) total += chain(p + i, count) * p[threadIdx.x / 4 + i * 64];
  return total;
}
template <int N> __device__ __noinline__ float wide(const float* p, int n) {
  float a[N] = {};
  for (int j = 0; j < n; ++j) {
#pragma unroll
    for (int i = 0; i < N; ++i) a[i] = a[(i + 1) % N] * p[threadIdx.x % 16 * N + i + j] + 1;
  }
  return a[0] + a[N / 2];
}
template <class T, int N> __device__ inline T exchange(T value) {
  __shared__ T slots[N];
  slots[threadIdx.x % N] = value;
  __syncthreads();
  return slots[(threadIdx.x + 1) % N];
}
__device__ float polynomial(const float* p, int degree) {
  float total = 0;
  for (int i = 0; i < degree; ++i) total = total * p[0] + p[i + 1];
  return total;
}
"""

# Enough live values that cicc has to weigh keeping an address against computing it again.
PRODUCT = """\
  __shared__ float left[1024], right[1024];
  const unsigned t = threadIdx.x, row = t / 16 * N, column = t % 16 * N;
  float sum[N][N] = {};
  for (int step = 0; step < n; ++step) {
    float* to = left + t % 2 * 512 + t / 2;
    const float4 from = ((const float4*)p)[t / 2 * n + t % 2 + 2 * step];
    to[0] = from.x, to[128] = from.y, to[256] = from.z, to[384] = from.w;
    ((float4*)right)[t] = ((const float4*)p)[(t / 32 + 8 * step) * n + t % 32];
    __syncthreads();
#pragma unroll 2
    for (int k = 0; k < 8; ++k)
#pragma unroll
      for (int e = 0; e < N * N; ++e)
        sum[e / N][e % N] += left[k * 128 + row + e / N] * right[k * 128 + column + e % N];
    __syncthreads();
  }
#pragma unroll
  for (int e = 0; e < N * N; ++e) p[(row + e / N) * n + column + e % N] = sum[e / N][e % N];
"""

STATEMENTS = [
    "x += chain(p, 1);",
    "x += chain(p, n);",
    "x += chain(rows, 2);",
    "x += outer(p, n);",
    "x += wide<24>(p, n);",
    "x += wide<N * 6>(p, 7);",
    "x += polynomial(p, 9);",
    "x += polynomial(p, n);",
    "x += exchange<float, 32>(x);",
    "x += exchange<char, 7>(x);",
    "x += exchange<double, N + 1>(x);",
    "flags[threadIdx.x % 37] = x; __syncthreads(); x += flags[n];",
    "sums[threadIdx.x % 9] = x; __syncthreads(); x += sums[n];",
    "rows[threadIdx.x] = x; __syncthreads(); x += rows[n];",
    "{ __shared__ volatile short own[N + 3]; own[n] = x; x += own[1]; }",
    "{ extern __shared__ float rest[]; rest[n] = x; __syncthreads(); x += rest[1]; }",
    "{ extern __shared__ __align__(64) char aligned[]; x += aligned[n]; }",
    "x += weights[n] * weights[3];",
    "x += table[threadIdx.x]; table[n] = x;",
    "x += pow((double)x, 2.5);",
    "x += pow((double)x, (double)p[3]);",
    "x += sin((double)x);",
    "x /= p[n];",
    "{ float own[N * 4]; for (int i = 0; i < n; ++i) own[i] = p[i]; x += own[threadIdx.x]; }",
]
ATTRIBUTES = ["__launch_bounds__(256)", "__launch_bounds__(128, 4)", "__launch_bounds__(1024)", "__maxnreg__(96)"]


@dataclass
class Kernel:
    name: str
    definition: str
    addresses: list[str]  # Of its instantiations. A plain kernel has none.


def random_kernel(chance: random.Random, number: int) -> Kernel:
    name = f"kernel{number}"
    attribute = chance.choice(ATTRIBUTES) if chance.random() < 0.25 else ""
    body = "  float x = p[threadIdx.x];\n"
    body += "".join(f"  {statement}\n" for statement in chance.sample(STATEMENTS, chance.randint(0, 3)))
    body += "  p[blockIdx.x] = x;\n" + (PRODUCT if chance.random() < 0.4 else "")
    head = f"{chance.choice(['', '', 'static '])}__global__ void {attribute} {name}(float* p, int n) {{\n"
    sizes = chance.sample([2, 4, 7, 8], chance.randint(1, 2))
    space = chance.choice(["", "", "", "first", "second"])
    if chance.random() < 0.5:
        definition = f"template <int N>\n{head}{body}}}\n"
        addresses = [f"&{space}::{name}<{size}>" for size in sizes]
    else:
        definition, addresses = f"{head}  constexpr int N = {sizes[0]};\n{body}}}\n", []
    return Kernel(name, f"namespace {space} {{\n{definition}}}\n" if space else definition, addresses)


def random_unit(seed: int, kernels: int = 10) -> str:
    """Each template is instantiated anywhere after its definition, directly or from a host template."""
    chance = random.Random(seed)
    parts: list[str] = []
    for kernel in (random_kernel(chance, number) for number in range(kernels)):
        place = chance.randint(0, len(parts))
        parts.insert(place, kernel.definition)
        for index, address in enumerate(kernel.addresses):
            use = f"use_{kernel.name}_{index}"
            direct = f"void* {use}() {{ return (void*){address}; }}\n"
            deferred = f"template <class> {direct}void* call_{use}() {{ return {use}<int>(); }}\n"
            parts.insert(chance.randint(place + 1, len(parts)), chance.choice([direct, direct, deferred]))
    return HELPERS + "".join(parts)
