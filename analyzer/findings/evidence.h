#pragma once

// For the rules that report what was seen at a kernel's lines.

#include "analyzer/findings/rules.h"

namespace culens {

using EvidenceList = std::vector<const Evidence*>;

[[nodiscard]] EvidenceList evidenceOf(const KernelResult& result, EvidenceKind kind);
/// The line itself, unless it is in a library's kernel and outside the project: then the line that uses the
/// kernel.
[[nodiscard]] Site siteInProject(const KernelResult& result, const OptionalText& file, Figure line);
[[nodiscard]] Site siteOf(const KernelResult& result, const Evidence& evidence);
/// " in a loop", or nothing.
[[nodiscard]] std::string inLoop(const Evidence& evidence);

/// An observation about the kernel, placed at the first of its lines, with all of them as related locations.
[[nodiscard]] Observation atLines(const KernelResult& result, const EvidenceList& lines, std::string_view what);

/// Reports each piece of evidence of the kind as "KERNEL CONSEQUENCE: its text".
void reportEach(RuleContext& context, EvidenceKind kind, std::string_view consequence, const std::string& remedy);

} // namespace culens
