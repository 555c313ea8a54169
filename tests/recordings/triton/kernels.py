import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource


@triton.jit
def matmul(a, b, c, k, BLOCK: tl.constexpr, DEPTH: tl.constexpr):
    rows = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    columns = tl.program_id(1) * BLOCK + tl.arange(0, BLOCK)
    total = tl.zeros((BLOCK, BLOCK), tl.float32)
    for start in range(0, k, DEPTH):
        depth = start + tl.arange(0, DEPTH)
        left = tl.load(a + rows[:, None] * k + depth[None, :])
        right = tl.load(b + depth[:, None] * 4096 + columns[None, :])
        total += tl.dot(left, right)
    tl.store(c + rows[:, None] * 4096 + columns[None, :], total)


@triton.jit
def column_sum(source, out, BLOCK: tl.constexpr):
    rows = tl.arange(0, BLOCK)
    values = tl.load(source + rows * 1024 + tl.program_id(0))
    tl.store(out + tl.program_id(0), tl.sum(values))


def build(function, types, constants, **options):
    signature = {**types, **dict.fromkeys(constants, "constexpr")}
    aligned = {(i,): [["tt.divisibility", 16]] for i in range(len(types))}
    triton.compile(ASTSource(function, signature, constants, aligned), GPUTarget("cuda", 90, 32), options)


types = {"a": "*fp16", "b": "*fp16", "c": "*fp32", "k": "i32"}
build(matmul, types, {"BLOCK": 64, "DEPTH": 32}, num_warps=4, num_stages=3)
build(matmul, types, {"BLOCK": 256, "DEPTH": 32}, num_warps=8, num_stages=2)
build(column_sum, {"source": "*fp32", "out": "*fp32"}, {"BLOCK": 256}, num_warps=4)
