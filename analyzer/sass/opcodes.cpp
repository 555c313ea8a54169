#include "analyzer/sass/opcodes.h"

#include "analyzer/support/text.h"

#include <array>
#include <unordered_map>

namespace culens::sass {
namespace {

struct CategoryRow {
  std::string_view name;
  std::string_view opcodes;
};

/// In the order of `Category`.
constexpr auto categories = std::to_array<CategoryRow>({
    {"fp32", "FADD FADD2 FADD32I FCHK FFMA FFMA2 FFMA32I FMNMX FMNMX3 FMUL FMUL2 FMUL32I FSEL FSET FSETP FSWZADD"},
    {"fp64", "DADD DFMA DMUL DMNMX DSET DSETP"},
    {"fp16", "HADD2 HADD2_32I HFMA2 HFMA2_32I HMNMX2 HMUL2 HMUL2_32I HSET2 HSETP2"},
    {"tensor", "HMMA IMMA DMMA BMMA QMMA OMMA HGMMA IGMMA QGMMA BGMMA UTCHMMA UTCIMMA UTCQMMA UTCOMMA"},
    {"special function", "MUFU"},
    {"integer", "BMSK BREV FLO IABS IADD IADD3 IADD32I IDP IDP4A IMAD IMNMX IMUL ISCADD ISETP LEA LOP LOP3 LOP32I "
                "POPC SHF SHL SHR VABSDIFF VABSDIFF4 VIADD VIADDMNMX VIMNMX VIMNMX3 XMAD"},
    {"conversion", "F2F F2FP F2I F2IP I2F I2FP I2I I2IP FRND"},
    {"move", "MOV MOV32I MOVM PRMT SEL SGXT CS2R S2R S2UR R2UR P2R R2P PLOP3 PSETP BMOV LEPC"},
    {"global memory",
     "LD LDG LDGSTS LDGDEPBAR ST STG ATOM ATOMG RED REDG CCTL UBLKCP UTMALDG UTMASTG TEX TLD TLD4 "
     "TXD TXQ SULD SUST"},
    {"shared memory", "LDS LDSM STS STSM ATOMS"},
    {"local memory", "LDL STL"},
    {"constant memory", "LDC LDCU ULDC"},
    {"synchronization", "BAR DEPBAR MEMBAR FENCE SYNCS WARPSYNC WARPGROUP SHFL VOTE VOTEU MATCH REDUX ERRBAR"},
    {"control", "BPT BRA BREAK BRX BRXU BSSY BSYNC CALL EXIT JMP JMX KILL NANOSLEEP NOP RET YIELD"},
    {"uniform", "UTMACCTL UTMACMDFLUSH UTMAPF UBLKPF UCGABAR_ARV UCGABAR_WAIT USETMAXREG UTCBAR"},
    {"other", "ACQBULK ARRIVES B2R CGAERRBAR ENDCOLLECTIVE LDTM PREEXIT STTM"},
});

struct OpRow {
  Op op;
  std::string_view opcodes;
};

// clang-format off
constexpr auto operations = std::to_array<OpRow>({
    {Op::bmsk, "BMSK"}, {Op::brev, "BREV"}, {Op::flo, "FLO"}, {Op::iabs, "IABS"}, {Op::iadd, "IADD IADD32I"},
    {Op::iadd3, "IADD3"}, {Op::idp, "IDP"}, {Op::imad, "IMAD"}, {Op::imnmx, "IMNMX VIMNMX"}, {Op::imnmx3, "VIMNMX3"},
    {Op::imul, "IMUL"}, {Op::isetp, "ISETP"}, {Op::lea, "LEA"}, {Op::lop, "LOP LOP32I"}, {Op::lop3, "LOP3"},
    {Op::popc, "POPC"}, {Op::sgxt, "SGXT"}, {Op::shf, "SHF"}, {Op::shl, "SHL"}, {Op::shr, "SHR"},
    {Op::viadd, "VIADD"}, {Op::viaddmnmx, "VIADDMNMX"},
    {Op::mov, "MOV MOV32I"}, {Op::prmt, "PRMT"}, {Op::sel, "SEL FSEL"}, {Op::s2r, "S2R S2UR"}, {Op::cs2r, "CS2R CS2UR"},
    {Op::r2ur, "R2UR"}, {Op::p2r, "P2R UP2UR"}, {Op::r2p, "R2P UR2UP"}, {Op::plop3, "PLOP3"}, {Op::bmov, "BMOV"},
    {Op::fadd, "FADD"}, {Op::fchk, "FCHK"}, {Op::ffma, "FFMA"}, {Op::fmnmx, "FMNMX"}, {Op::fmul, "FMUL"},
    {Op::fset, "FSET"}, {Op::fsetp, "FSETP"}, {Op::frnd, "FRND"}, {Op::mufu, "MUFU"}, {Op::f2f, "F2F"},
    {Op::f2i, "F2I"}, {Op::i2f, "I2F I2FP"}, {Op::hadd2, "HADD2"}, {Op::hfma2, "HFMA2"},
    {Op::ld, "LD"}, {Op::st, "ST"}, {Op::atom, "ATOM RED"}, {Op::ldg, "LDG"}, {Op::stg, "STG"},
    {Op::atomg, "ATOMG REDG"}, {Op::ldgsts, "LDGSTS"}, {Op::lds, "LDS"}, {Op::sts, "STS"}, {Op::ldsm, "LDSM"},
    {Op::stsm, "STSM"}, {Op::atoms, "ATOMS"}, {Op::ldl, "LDL"}, {Op::stl, "STL"}, {Op::ldc, "LDC LDCU ULDC"},
    {Op::qspc, "QSPC"}, {Op::tma, "UBLKCP UBLKRED UTMALDG UTMASTG UTMAREDG"},
    {Op::shfl, "SHFL"}, {Op::vote, "VOTE VOTEU"}, {Op::match, "MATCH"}, {Op::redux, "REDUX CREDUX"},
    {Op::elect, "ELECT"}, {Op::bar, "BAR"}, {Op::warpsync, "WARPSYNC"},
    {Op::bra, "BRA JMP"}, {Op::brx, "BRX BRXU JMX JMXU"}, {Op::call, "CALL"}, {Op::ret, "RET"}, {Op::exit, "EXIT KILL"},
    {Op::trap, "BPT"}, {Op::bssy, "BSSY"}, {Op::bsync, "BSYNC"}, {Op::leave, "BREAK"}, {Op::nop, "NOP"},
});
// clang-format on

std::unordered_map<std::string_view, Opcode> tabulateOpcodes() {
  std::unordered_map<std::string_view, Opcode> table;
  for (const OpRow& row : operations)
    for (const std::string_view name : split(row.opcodes, ' '))
      table[name] = {row.op, name.starts_with('U') ? Category::uniform : Category::other, true};
  for (std::size_t category = 0; category < categories.size(); ++category)
    for (const std::string_view name : split(categories[category].opcodes, ' '))
      table[name] = {table[name].op, static_cast<Category>(category), true};
  return table;
}

} // namespace

Opcode opcodeNamed(std::string_view name) {
  static const auto table = tabulateOpcodes();
  if (const auto found = table.find(name); found != table.end())
    return found->second;
  if (!consumePrefix(name, "U"))
    return {};
  const auto plain = table.find(name);
  return plain == table.end() ? Opcode{.category = Category::uniform}
                              : Opcode{plain->second.op, Category::uniform, true};
}

std::string_view nameOf(Category category) { return categories.at(static_cast<std::size_t>(category)).name; }

} // namespace culens::sass
