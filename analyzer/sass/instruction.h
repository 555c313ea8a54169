#pragma once

#include "analyzer/model/listing.h"
#include "analyzer/sass/opcodes.h"

#include <string_view>

namespace culens::sass {

inline constexpr int zero_register = 255; ///< RZ and URZ.
inline constexpr int true_predicate = 7;  ///< PT and UPT.

struct Operand {
  enum class Kind : std::uint8_t {
    other,     ///< Only its `name` is known.
    reg,       ///< `R4` or `UR4`.
    predicate, ///< `P0` or `UP0`.
    barrier,   ///< `B0`, which holds the lanes that are to meet again.
    special,   ///< `SR_TID.X`, `PR`.
    integer,
    real,
    constant, ///< `c[bank][R + UR + value]`.
    memory,   ///< `[R * scale + UR + value]`.
    label,
  };

  Kind kind = Kind::other;
  bool uniform = false;
  bool negated = false;              ///< `-`
  bool inverted = false;             ///< `~` or `!`
  bool absolute = false;             ///< `|R0|`
  int index = zero_register;         ///< The register's number; in an address, that of the lanes' own register.
  int uniform_index = zero_register; ///< In an address.
  int scale = 1;
  int bank = 0;
  std::int64_t value = 0;
  double real = 0;
  std::string
      name; ///< Of a label or a special register, or what follows a register's dot, such as `H0_H0` or `64`.

  [[nodiscard]] bool is(Kind wanted) const { return kind == wanted; }
  [[nodiscard]] bool isTrue() const { return is(Kind::predicate) && index == true_predicate && !inverted; }
};

struct Instruction {
  std::string text;   ///< As nvdisasm prints it.
  std::string opcode; ///< With its modifiers, as in `LDG.E.128`.
  Op op = Op::other;
  Category category = Category::other;
  bool known = false; ///< The opcode is in culens's table. One that is not still has its text and operands.
  Operand guard{.kind = Operand::Kind::predicate, .index = true_predicate};
  std::vector<Operand> operands;

  std::int64_t address = 0; ///< In its section.
  int function = 0;         ///< An index of `Code::functions`.
  int origin = 0;           ///< An index of `Code::origins`.
  int ptx_line = 0;         ///< 0 if unknown.
  std::vector<int> targets; ///< The instructions that its labels name.
  SpillRole spill = SpillRole::none;
  Figure live_registers;

  /// The opcode without its modifiers.
  [[nodiscard]] std::string_view name() const { return std::string_view(opcode).substr(0, opcode.find('.')); }
  [[nodiscard]] bool has(std::string_view modifier) const;
  /// The first operand of that kind; null if there is none.
  [[nodiscard]] const Operand* first(Operand::Kind kind) const;
  /// Whether it may fall through where it would otherwise jump, return or exit.
  [[nodiscard]] bool isConditional() const;
  /// The bytes that a load, store or atomic moves for each lane; 0 for other instructions.
  [[nodiscard]] int accessBytes() const;
};

/// Reads one instruction, such as `@!P0 LDS.128 R4, [R6+0x10]`. It never fails.
[[nodiscard]] Instruction parseInstruction(std::string_view text);

} // namespace culens::sass
