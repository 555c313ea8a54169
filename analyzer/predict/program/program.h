#pragma once

// A kernel's code, cut down to the steps that an address or a branch depends on.

#include "analyzer/model/prediction.h"
#include "analyzer/predict/program/request_cost.h"
#include "analyzer/predict/program/step.h"
#include "analyzer/sass/code.h"

#include <bitset>
#include <set>

namespace culens::predict {

using sass::none;
using SlotSet = std::bitset<unknown_slot>;

/// An operand that is not a register. It gets a slot of its own, which is filled before a warp starts.
struct Constant {
  enum class Kind : std::uint8_t { number, bank, special, symbol };
  Kind kind{};
  std::int64_t value = 0; ///< The number, or the offset in the bank.
  int bank = 0;
  int section = 0;
  int bytes = 4;
  bool is_signed = false;
  std::string name; ///< Of a special register or a symbol.

  auto operator<=>(const Constant&) const = default;
};

/// One instruction's accesses to one space. A generic access and an asynchronous copy have two sites each, of
/// which the shared one comes first.
struct Site {
  int instruction = 0;
  MemorySpace space{};
  AccessKind kind{};
  int width = 0;
  Service service{};
  bool generic = false;
  bool matrices = false; ///< Each of the first `2 * width` lanes names a row of 16 bytes.
  bool asynchronous = false;
  bool by_hardware = false; ///< The hardware makes its addresses.
};

/// Instructions that the same lanes run together.
struct Segment {
  /// At `meet`, lanes wait for others of their warp.
  enum class Ending : std::uint8_t { next, jump, table, call, leave_function, exit, meet };

  int first = 0; ///< Its instructions.
  int end = 0;
  std::vector<Step> steps;
  Ending ending = Ending::next;
  Source guard = always; ///< The ending takes effect in the lanes in which both hold.
  Source condition = always;
  Source operand{.slot = unknown_slot}; ///< The address that a table gave, or the lanes that are to meet.
  int barrier = none;                   ///< Which holds the lanes that are to meet.
  std::vector<int> targets;
  int next = none;
  int header_of = none; ///< The loop that starts here.
  SlotSet needed;       ///< The registers whose values at its start matter.
};

struct Program {
  const sass::Code* code = nullptr;
  std::vector<Segment> segments;
  std::vector<int> segment_of; ///< For each instruction.
  std::vector<Site> sites;
  std::vector<Constant> constants; ///< From the slot `first_constant` on.
  std::set<Slot> needed_constants;
  std::optional<std::int64_t> indexed_from; ///< The first byte of bank 0 that is read with a computed index.
  int comparisons = 0;

  [[nodiscard]] const Constant& constantAt(Slot slot) const { return constants[slot - first_constant]; }
  [[nodiscard]] int blockOf(int segment) const { return code->block_of[segments[segment].first]; }
  [[nodiscard]] int startOf(int block) const { return segment_of[code->blocks[block].first]; }
  [[nodiscard]] bool isInLoop(int segment, int loop) const;
};

/// `code` must outlive the result.
[[nodiscard]] Program translate(const sass::Code& code);

} // namespace culens::predict
