#include "analyzer/formats/sass.h"

#include "analyzer/formats/loops.h"
#include "analyzer/support/text.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>

namespace culens {
namespace {

class SassReader {
public:
  std::vector<Instruction> read(std::string_view listing) {
    for (std::string_view line : splitLines(listing)) {
      line = trim(line);
      if (consumePrefix(line, "//## File "))
        readLocation(line);
      else if (line.starts_with("/*"))
        readInstruction(line);
      else
        readLabel(trim(line.substr(0, line.find("//"))));
    }
    loops_.assignDepths(instructions_);
    return std::move(instructions_);
  }

private:
  void readLocation(std::string_view text) {
    auto file = consumeQuoted(text);
    const auto line = consumePrefix(text, ", line") ? consumeInteger(text) : std::nullopt;
    if (!file || !line)
      return;
    if (file->starts_with(".nv_debug_ptx_txt")) {
      ptx_line_ = static_cast<int>(*line);
      return;
    }
    if (!chain_continues_)
      origin_.clear();
    chain_continues_ = contains(text, "inlined at");
    if (*line > 0)
      origin_.push_back({std::move(*file), static_cast<int>(*line)});
  }

  void readLabel(std::string_view label) {
    if (!label.ends_with(':'))
      return;
    label.remove_suffix(1);
    if (label.starts_with(".L")) {
      loops_.addLabel(label, instructions_.size());
      last_label_ = label;
    } else if (!label.starts_with('.')) {
      // A kernel's own copy of a callee is `$KERNEL$CALLEE`.
      function_ = label.starts_with('$') ? label.substr(label.find('$', 1) + 1) : label;
      in_padding_ = false;
      origin_.clear();
      ptx_line_ = 0;
    }
  }

  void readInstruction(std::string_view line) {
    const std::string_view text = trim(between(line, "*/", ";"));
    std::int64_t address = 0;
    if (in_padding_ || text.empty() || llvm::StringRef(between(line, "/*", "*/")).getAsInteger(16, address))
      return;
    const llvm::StringRef unguarded =
        text.starts_with('@') ? llvm::StringRef(text).split(' ').second.ltrim() : llvm::StringRef(text);
    const std::string_view opcode = unguarded.split(' ').first;
    const std::string_view target = opcode.starts_with("BRA") ? between(text, "`(", ")") : "";
    // The code ends in a branch to itself, and then NOPs up to the alignment.
    in_padding_ = !target.empty() && target == last_label_ && !text.starts_with('@') && text.starts_with("BRA `");
    last_label_ = {};
    if (in_padding_)
      return;
    // ptxas moves rare paths behind the function's end, and they come back with a plain jump. That is no loop.
    if (!text.starts_with("BRA `"))
      loops_.addBranch(target, instructions_.size());
    std::string_view columns = between(line, "// |", "|");
    instructions_.push_back({.text = std::string(text),
                             .opcode = std::string(opcode),
                             .function = std::string(function_),
                             .ptx_line = ptx_line_,
                             .address = address,
                             .origin = origin_,
                             .live_registers = columns.empty() ? Figure() : consumeInteger(columns).value_or(0)});
  }

  std::vector<Instruction> instructions_;
  LoopFinder loops_;
  std::string_view function_;
  std::string_view last_label_;
  std::vector<SourceLine> origin_;
  int ptx_line_ = 0;
  bool chain_continues_ = false;
  bool in_padding_ = false;
};

struct Category {
  std::string_view name;
  std::string_view
      opcodes; ///< With a blank on each side. From NVIDIA's "CUDA Binary Utilities" instruction tables.
};

constexpr std::array<Category, 14> categories{{
    {"fp32",
     " FADD FADD2 FADD32I FCHK FFMA FFMA2 FFMA32I FMNMX FMNMX3 FMUL FMUL2 FMUL32I FSEL FSET FSETP FSWZADD "},
    {"fp64", " DADD DFMA DMUL DMNMX DSET DSETP "},
    {"fp16", " HADD2 HADD2_32I HFMA2 HFMA2_32I HMNMX2 HMUL2 HMUL2_32I HSET2 HSETP2 "},
    {"tensor", " HMMA IMMA DMMA BMMA QMMA OMMA HGMMA IGMMA QGMMA BGMMA UTCHMMA UTCIMMA UTCQMMA UTCOMMA "},
    {"special function", " MUFU "},
    {"integer",
     " BMSK BREV FLO IABS IADD IADD3 IADD32I IDP IDP4A IMAD IMNMX IMUL ISCADD ISETP LEA LOP LOP3 LOP32I "
     "POPC SHF SHL SHR VABSDIFF VABSDIFF4 VIADD VIADDMNMX VIMNMX VIMNMX3 XMAD "},
    {"conversion", " F2F F2FP F2I F2IP I2F I2FP I2I I2IP FRND "},
    {"move", " MOV MOV32I MOVM PRMT SEL SGXT CS2R S2R S2UR R2UR P2R R2P PLOP3 PSETP BMOV LEPC "},
    {"global memory",
     " LD LDG LDGSTS LDGDEPBAR ST STG ATOM ATOMG RED REDG CCTL UBLKCP UTMALDG UTMASTG TEX TLD TLD4 "
     "TXD TXQ SULD SUST "},
    {"shared memory", " LDS LDSM STS STSM ATOMS "},
    {"local memory", " LDL STL "},
    {"constant memory", " LDC LDCU ULDC "},
    {"synchronization", " BAR DEPBAR MEMBAR FENCE SYNCS WARPSYNC WARPGROUP SHFL VOTE VOTEU MATCH REDUX ERRBAR "},
    {"control", " BPT BRA BREAK BRX BRXU BSSY BSYNC CALL EXIT JMP JMX KILL NANOSLEEP NOP RET YIELD "},
}};

std::string_view categoryOf(const std::string& opcode) {
  const std::string word = " " + opcode.substr(0, opcode.find('.')) + " ";
  for (const Category& category : categories)
    if (contains(category.opcodes, word))
      return category.name;
  return opcode.starts_with('U') ? "uniform" : "other";
}

} // namespace

std::vector<Instruction> parseSass(std::string_view listing) { return SassReader().read(listing); }

std::map<std::string_view, std::string_view> splitSassSections(std::string_view listing) {
  constexpr std::string_view marker = "\t.section\t.text.";
  std::map<std::string_view, std::string_view> sections;
  for (auto at = listing.find(marker); at != std::string_view::npos;) {
    const auto next = listing.find(marker, at + 1);
    const std::string_view section = listing.substr(at, next - at);
    sections[between(section, marker, ",")] = section;
    at = next;
  }
  return sections;
}

std::vector<MixEntry> instructionMix(const std::vector<Instruction>& sass) {
  std::map<std::string_view, int> counts;
  for (const Instruction& instruction : sass)
    ++counts[categoryOf(instruction.opcode)];
  std::vector<MixEntry> mix;
  mix.reserve(counts.size());
  for (const auto& [category, count] : counts)
    mix.push_back({std::string(category), count});
  std::ranges::stable_sort(mix, std::greater(), &MixEntry::instructions);
  return mix;
}

} // namespace culens
