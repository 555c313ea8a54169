#include "analyzer/report/interchange/code_csv.h"

#include "analyzer/findings/access_costs.h"
#include "analyzer/report/interchange/csv.h"
#include "analyzer/support/text.h"

#include <fmt/core.h>

namespace culens {
namespace {

std::string figureField(Figure figure) { return figure ? std::to_string(*figure) : ""; }

std::string placeFields(const Kernel& kernel, const OptionalText& file, Figure line) {
  return join({csvField(kernel.id), csvField(kernel.name), csvField(kernel.arch), csvField(file.value_or("")),
               figureField(line)},
              ",");
}

} // namespace

std::string accessesCsv(const std::vector<KernelResult>& kernels) {
  std::string text = "id,name,arch,file,line,space,kind,width,requests,cost,ideal,basis,share,depends_on,"
                     "warp_instructions,bound_cycles,bound_unit,hot_loop\r\n";
  for (const KernelResult& result : kernels) {
    if (result.prediction == nullptr)
      continue;
    const Prediction& prediction = *result.prediction;
    const std::string of_kernel = fmt::format("{},{},{},{}", prediction.warp_instructions, result.bound->cycles,
                                              csvField(result.bound->unit),
                                              csvField(prediction.hot_loop ? loopText(*prediction.hot_loop) : ""));
    for (const Access& access : prediction.accesses)
      text += fmt::format("{},{},{},{},{},{},{},{},{:.3f},{},{}\r\n",
                          placeFields(*result.kernel, access.file, access.line), nameOf(access.space),
                          nameOf(access.kind), access.width, access.requests, figureField(access.cost),
                          figureField(access.ideal), nameOf(access.basis), access.share,
                          csvField(join(access.depends_on, " ")), of_kernel);
  }
  return text;
}

std::string loopsCsv(const std::vector<KernelResult>& kernels, const std::vector<Listing>& listings) {
  std::string text = "id,name,arch,file,line,address,depth,innermost,loop_instructions,opcode,instructions\r\n";
  for (std::size_t index = 0; index < listings.size(); ++index)
    for (const LoopSummary& loop : listings[index].loops)
      for (const MixEntry& entry : loop.mix)
        text += fmt::format("{},{},{},{},{},{},{}\r\n", placeFields(*kernels[index].kernel, loop.file, loop.line),
                            loop.address, loop.depth, loop.innermost, loop.instructions, csvField(entry.category),
                            entry.instructions);
  return text;
}

} // namespace culens
