#pragma once

#include <cstdint>
#include <string_view>

namespace culens::sass {

/// The operations whose meaning culens knows. The uniform form of one, such as UIADD3, is the same operation.
enum class Op : std::uint8_t {
  other,
  // clang-format off
  bmsk, brev, flo, iabs, iadd, iadd3, idp, imad, imnmx, imnmx3, imul, isetp, lea, lop, lop3, popc, sgxt, shf, shl, shr,
  viadd, viaddmnmx,
  mov, prmt, sel, s2r, cs2r, r2ur, p2r, r2p, plop3, bmov,
  fadd, fchk, ffma, fmnmx, fmul, fset, fsetp, frnd, mufu, f2f, f2i, i2f, hadd2, hfma2,
  ld, st, atom, ldg, stg, atomg, ldgsts, lds, sts, ldsm, stsm, atoms, ldl, stl, ldc, qspc, tma,
  shfl, vote, match, redux, elect, bar, warpsync,
  bra, brx, call, ret, exit, trap, bssy, bsync, leave, nop,
  // clang-format on
};

/// The kind of work that an instruction does, after the tables in NVIDIA's "CUDA Binary Utilities".
enum class Category : std::uint8_t {
  // clang-format off
  fp32, fp64, fp16, tensor, special_function, integer, conversion, move, global_memory, shared_memory, local_memory,
  constant_memory, synchronization, control, uniform, other,
  // clang-format on
};

struct Opcode {
  Op op = Op::other;
  Category category = Category::other;
  bool known = false;
};

/// By the name before the first dot, such as `LDG`.
[[nodiscard]] Opcode opcodeNamed(std::string_view name);
[[nodiscard]] std::string_view nameOf(Category category);

} // namespace culens::sass
