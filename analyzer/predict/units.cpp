#include "analyzer/predict/units.h"

#include "analyzer/predict/program/operations.h"

namespace culens::predict {
namespace {

using sass::Category;
using sass::Op;

constexpr double schedulers = 4;

/// What one SM finishes in a cycle, after the throughput table in NVIDIA's programming guide and its papers on
/// each architecture. Where chips of one architecture differ, it is the fastest one's.
struct Rates {
  double fp32;
  double fp64;
  double integer;
  double special;
  double tensor; ///< Multiplications of 16-bit numbers.
};

Rates ratesOf(int sm) {
  if (sm < 80)
    return {64, sm == 75 ? 2.0 : 32, 64, 16, 512};
  if (sm == 80)
    return {64, 32, 64, 16, 1024};
  if (sm < 90)
    return {128, 2, 64, 16, sm == 87 ? 1024.0 : 512};
  if (sm == 90)
    return {128, 64, 64, 16, 2048};
  return {128, sm == 100 ? 64.0 : 2, 128, 32, sm < 120 ? 4096.0 : 512};
}

Unit pipeOf(const sass::Instruction& instruction) {
  const Op op = instruction.op;
  const std::string_view name = instruction.name();
  switch (instruction.category) {
  case Category::fp32:
    return op == Op::fsetp || op == Op::fset || op == Op::sel || name.starts_with("FMNMX") ? Unit::alu
           : op == Op::fchk                                                                ? Unit::other
                                                                                           : Unit::fma;
  case Category::integer:
    return op == Op::imad || op == Op::imul || op == Op::idp || op == Op::viadd ? Unit::fma
           : op == Op::popc || op == Op::flo || op == Op::brev                  ? Unit::xu
                                                                                : Unit::alu;
  case Category::move:
    return op == Op::mov || op == Op::prmt || op == Op::sel || op == Op::plop3 ? Unit::alu : Unit::other;
  case Category::conversion: return name.ends_with('P') || name == "I2I" ? Unit::other : Unit::xu;
  case Category::special_function: return Unit::xu;
  case Category::fp16: return Unit::fp16;
  case Category::fp64: return Unit::fp64;
  case Category::tensor: return Unit::tensor;
  case Category::global_memory:
  case Category::shared_memory:
  case Category::local_memory: return Unit::lsu;
  case Category::synchronization: return op == Op::shfl ? Unit::lsu : Unit::control;
  case Category::control: return Unit::control;
  case Category::uniform: return Unit::uniform;
  default: return Unit::other;
  }
}

double tensorCycles(const sass::Instruction& instruction, const Rates& rates) {
  const auto [m, n, k] = matrixShape(instruction);
  const char type = instruction.opcode.front();
  // Four warps share one warpgroup instruction, and a sparse one leaves out half of its products.
  const double products = static_cast<double>(m) * n * k / (instruction.name().ends_with("GMMA") ? 4 : 1) /
                          (instruction.has("SP") ? 2 : 1);
  if (type == 'D')
    return products / (2 * rates.fp64);
  if (type == 'H')
    return products / rates.tensor * (instruction.has("TF32") ? 2 : 1);
  if (type == 'I' || type == 'Q')
    return products / rates.tensor / (instruction.has("S4") || instruction.has("U4") ? 4 : 2);
  return 0;
}

double pipeCycles(const sass::Instruction& instruction, Unit pipe, const Rates& rates) {
  switch (pipe) {
  case Unit::fma:
    return warp_size / (instruction.category == Category::fp32 ? rates.fp32 : std::max(rates.fp32, rates.integer));
  case Unit::alu: return warp_size / rates.integer;
  case Unit::fp64: return warp_size / rates.fp64;
  case Unit::xu: return warp_size / rates.special;
  case Unit::tensor: return tensorCycles(instruction, rates);
  default: return 0;
  }
}

double& at(PerUnit& numbers, Unit unit) { return numbers[static_cast<std::size_t>(unit)]; }

void addScaled(PerUnit& sum, const PerUnit& part, double times) {
  for (std::size_t unit = 0; times != 0 && unit < sum.size(); ++unit)
    sum[unit] += part[unit] * times;
}

} // namespace

Units::Units(const Program& program, int sm) : program_(program) {
  const Rates rates = ratesOf(sm);
  for (const Segment& segment : program.segments) {
    PerUnit& cycles = cycles_.emplace_back();
    PerUnit& instructions = instructions_.emplace_back();
    for (int index = segment.first; index < segment.end; ++index) {
      const sass::Instruction& instruction = program.code->instructions[index];
      const Unit pipe = pipeOf(instruction);
      at(instructions, Unit::issue) += 1;
      at(instructions, pipe) += 1;
      at(cycles, Unit::issue) += 1 / schedulers;
      // An instruction that no lane runs is issued, but may cost nothing more.
      if (!instruction.guard.isTrue())
        continue;
      at(cycles, pipe) += pipeCycles(instruction, pipe, rates);
      if (instruction.op == Op::shfl || instruction.category == Category::local_memory)
        at(cycles, Unit::l1) += 1;
    }
  }
}

PerUnit Units::cycles(const Counts& counts) const {
  PerUnit total{};
  for (std::size_t segment = 0; segment < cycles_.size(); ++segment)
    addScaled(total, cycles_[segment], counts.at(segment, Counts::runs));
  for (std::size_t index = 0; index < program_.sites.size(); ++index) {
    const Site& site = program_.sites[index];
    // The two halves of an asynchronous copy pass through the cache together.
    if (!site.asynchronous || site.space == MemorySpace::shared)
      at(total, Unit::l1) += counts.at(index, Counts::wavefronts);
    // The L1 cache may hold what is loaded, but it passes every store on.
    if (site.space == MemorySpace::global && site.kind != AccessKind::load)
      at(total, Unit::l2) += counts.at(index, Counts::cost) * 32 / l2_bytes_per_cycle;
  }
  return total;
}

PerUnit Units::instructions(const Counts& counts) const {
  PerUnit total{};
  for (std::size_t segment = 0; segment < instructions_.size(); ++segment)
    addScaled(total, instructions_[segment],
              counts.at(segment, Counts::runs) + counts.at(segment, Counts::guessed_runs));
  return total;
}

} // namespace culens::predict
