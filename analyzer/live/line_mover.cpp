#include "analyzer/live/line_mover.h"

namespace culens {

UnitFacts movedFacts(const LiveResult& result, const SourceTexts& to) {
  const LineMover move(result.sources, to);
  UnitFacts facts = *result.unit().facts;
  for (Kernel& kernel : facts.kernels) {
    move(kernel.file, kernel.line);
    move(kernel.file, kernel.end_line);
    move(kernel.use_file, kernel.use_line);
  }
  for (DeviceFunction& function : facts.functions)
    move(function.file, function.line);
  for (Evidence& evidence : facts.evidence)
    move(evidence.file, evidence.line);
  std::erase_if(facts.launches, [&](const Launch& launch) { return !move.survives(launch.file, launch.line); });
  for (Launch& launch : facts.launches)
    move(launch.file, launch.line);
  for (Suppression& comment : facts.suppressions) {
    move(comment.file, comment.first_line);
    move(comment.file, comment.last_line);
  }
  return facts;
}

} // namespace culens
