#include "analyzer/findings/rule_table.h"

namespace culens {

const RuleInfo& infoOf(Rule rule) {
#define CULENS_INFO(id, name, severity, needs, page, check)                                                       \
  RuleInfo{name, Severity::severity, RuleNeeds::needs, page "#" name, check},
  static constexpr std::array table{CULENS_RULES(CULENS_INFO)};
#undef CULENS_INFO
  return table.at(static_cast<std::size_t>(rule));
}

OptionalText whyNotRun(Rule rule, const Unit& unit) {
  const OptionalText& note = unit.facts->outcome.source_note;
  const RuleNeeds needs = infoOf(rule).needs;
  if (!note || needs == RuleNeeds::figures)
    return std::nullopt;
  // A run that leaves out the source leaves out the instructions too.
  if (*note == source_not_read)
    return needs == RuleNeeds::source ? *note : "only its figures were read";
  return needs == RuleNeeds::source ? OptionalText("its host code was not read in full: " + *note) : std::nullopt;
}

} // namespace culens
