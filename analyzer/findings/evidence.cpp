#include "analyzer/findings/evidence.h"

#include "analyzer/support/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace culens {

EvidenceList evidenceOf(const KernelResult& result, EvidenceKind kind) {
  EvidenceList lines;
  std::ranges::copy_if(result.evidence, std::back_inserter(lines),
                       [&](const Evidence* evidence) { return evidence->kind == kind; });
  return lines;
}

Site siteInProject(const KernelResult& result, const OptionalText& file, Figure line) {
  return file && !isLibrarysFile(*result.kernel, *file) ? Site{*file, line} : siteOf(result);
}

Site siteOf(const KernelResult& result, const Evidence& evidence) {
  return siteInProject(result, evidence.file, evidence.line);
}

std::string inLoop(const Evidence& evidence) { return evidence.loop_depth > 0 ? " in a loop" : ""; }

Observation atLines(const KernelResult& result, const EvidenceList& lines, std::string_view what) {
  Observation observation{.result = &result,
                          .site = lines.empty() ? siteOf(result) : siteOf(result, *lines.front()),
                          .subject = siteOf(result)};
  for (const Evidence* evidence : lines)
    if (evidence->file && evidence->line)
      observation.related.push_back(
          {*evidence->file, *evidence->line, counted(evidence->instructions, what) + inLoop(*evidence)});
  return observation;
}

void reportEach(RuleContext& context, EvidenceKind kind, std::string_view consequence, const std::string& remedy) {
  for (const KernelResult& result : context.optimizedKernels())
    for (const Evidence* evidence : evidenceOf(result, kind))
      context.report({&result, siteOf(result, *evidence),
                      fmt::format("{} {}: {}", shortNameOf(result), consequence, evidence->text), remedy});
}

} // namespace culens
