// One kernel: its figures, source, code and history; and the occupancy calculator.

#include "analyzer/extract/kernel_code.h"
#include "analyzer/findings/launch_choice.h"
#include "analyzer/findings/occupancy_advice.h"
#include "analyzer/occupancy/curves.h"
#include "analyzer/stored/code_view.h"
#include "analyzer/support/text.h"
#include "web/api_call.h"

namespace culens {

BOOST_DESCRIBE_STRUCT(Plateau, (), (from, to, blocks_per_sm, warps_per_sm, fraction))
BOOST_DESCRIBE_STRUCT(OccupancyCurves, (), (block, registers, shared))
BOOST_DESCRIBE_STRUCT(RoleBudget, (), (warpgroups, least, with_most))

} // namespace culens

namespace culens::web {
namespace {

/// Whether the source lets the kernel use more than 48 KiB of shared memory, or its occupancy assumes that.
bool isOptedIn(const ArchLimits& arch, const KernelResult& result, const BlockDemand& demand,
               const OptIns& opt_ins) {
  if (result.occupancy->needs_opt_in)
    return blocksPerSm(arch, demand) == result.occupancy->blocks_per_sm;
  const Launch just_over{.dynamic_shared = shared_without_opt_in + 1 - demand.static_shared};
  return isSharedAllowed(arch, *result.kernel, just_over, opt_ins);
}

/// The parameters with which the calculator gives this result's own occupancy.
Json calculatorInputs(const KernelResult& result, const OptIns& opt_ins) {
  const ArchLimits* arch = limitsOf(result.kernel->arch);
  if (!result.occupancy || arch == nullptr)
    return nullptr;
  BlockDemand demand = demandOf(*result.kernel);
  demand.threads = result.occupancy->block;
  demand.dynamic_shared = result.occupancy->dynamic_shared;
  return {{"block", demand.threads},
          {"registers", demand.registers},
          {"shared", demand.static_shared},
          {"dynamic_shared", demand.dynamic_shared},
          {"barriers", demand.barriers},
          {"max_threads", toJson(demand.max_threads)},
          {"opted_in", isOptedIn(*arch, result, demand, opt_ins)}};
}

/// What `culens show` says about the launch beside the occupancy.
Json launchJson(const KernelResult& result) {
  Json usual = Json::array();
  for (const auto& [block, fraction] : occupancyAtUsualBlocks(result))
    usual.push_back({{"block", block}, {"fraction", fraction}});
  std::vector<Launch> launches;
  launches.reserve(result.launches.size());
  for (const Launch* written : result.launches)
    launches.push_back(asExecuted(*result.kernel, *written));
  return {{"launches", toJson(launches)},
          {"usual_blocks", usual},
          {"built_for_one_block", isBuiltForOneBlock(result)},
          {"role_registers", result.kernel->role_registers},
          {"role_budget", toJson(roleBudgetOf(result))}};
}

std::string instructionsText(const std::vector<Instruction>& instructions) {
  std::string text = "[";
  for (const Instruction& instruction : instructions)
    text.append(text.size() > 1 ? "," : "").append(dumpJson(toJson(instruction)));
  return text += ']';
}

/// For each instruction of the PTX and of the SASS, the position among the listing's lines of the one that it
/// counts for.
Json countsForJson(const Listing& listing, const LineFolding& folding) {
  std::map<SourceLine, std::size_t> positions;
  for (const LineCost& cost : listing.lines)
    positions.emplace(SourceLine{cost.file, cost.line}, positions.size());
  const auto positions_of = [&](const std::vector<Instruction>& instructions) {
    Json json = Json::array();
    for (const Instruction& instruction : instructions) {
      const SourceLine* line = folding.lineOf(instruction.origin);
      json.push_back(line != nullptr ? Json(positions.at(*line)) : Json());
    }
    return json;
  };
  return {{"ptx", positions_of(listing.ptx)}, {"sass", positions_of(listing.sass)}};
}

} // namespace

std::string routes::kernel(const Call& call) {
  const auto assessment = call.store.assessment(call.run());
  const std::vector<const KernelResult*> results = resultsOf(*assessment, call.path.at("kernel"));
  const Kernel& first = *results.front()->kernel;

  const OptInLookup opt_ins_of = findOptIns(*assessment->run);
  Json listed = Json::array();
  for (const KernelResult* result : results) {
    Json& json = listed.emplace_back(kernelJson(*result));
    json.update(labelsJson(*result));
    json["note"] = toJson(result->target().note);
    json["figures"] = figuresJson(*result);
    json["calculator"] = calculatorInputs(*result, opt_ins_of(*result));
    json.update(launchJson(*result));
    json["functions"] = toJson(result->callees);
  }
  std::vector<const Finding*> about;
  for (const Finding& finding : assessment->findings)
    if (std::ranges::count(finding.kernels, first.id) > 0)
      about.push_back(&finding);
  std::vector<std::string> files;
  for (const SourceFile& source : results.front()->unit->facts->sources)
    files.push_back(source.file);
  return dumpJson({{"files", files}, {"findings", toJson(about)}, {"results", std::move(listed)}});
}

std::string routes::source(const Call& call) {
  const auto assessment = call.store.assessment(call.run());
  const KernelResult& result = resultOf(*assessment, call.path.at("kernel"), std::nullopt);
  const std::string file = call.url.text("file").value_or(siteOf(result).file);
  const OptionalText text = sourceText(call.store.borrowDatabase()->store(), *result.unit, file);
  if (!text)
    throw HttpError(HttpStatus::not_found, "no text of {} is stored for {}; only the project's own sources are",
                    file, result.unit->name.display());
  return dumpJson({{"file", file}, {"text", withoutByteOrderMark(*text)}});
}

std::string routes::code(const Call& call) {
  const auto assessment = call.store.assessment(call.run());
  const KernelResult& result = resultOf(*assessment, call.path.at("kernel"), call.arch());
  bool incomplete = false;
  const auto list = [&] {
    Listing listing;
    try {
      listing = listKernel(call.store.borrowDatabase()->store(), *assessment->run, result);
    } catch (const Error& failure) {
      listing.sass_note = failure.what();
    }
    incomplete = listing.sass_note.has_value();
    const std::string head =
        dumpJson({{"arch", result.kernel->arch},
                  {"sass_note", toJson(listing.sass_note)},
                  {"mix", toJson(listing.mix)},
                  {"lines", toJson(listing.lines)},
                  {"loops", toJson(listing.loops)},
                  {"counts_for", countsForJson(listing, {*result.kernel, userFilesOf(*result.unit)})}});
    return withMember(withMember(head, "ptx", instructionsText(listing.ptx)), "sass",
                      instructionsText(listing.sass));
  };
  // By what it is made of, so that runs with the same code share one disassembly.
  const std::string key = dumpJson(
      Json::array({toJson(result.target()), toJson(result.unit->facts->sources), result.kernel->mangled}));
  const auto text = call.caches.documents.get(key, list);
  if (incomplete)
    call.caches.documents.forget(key); // The user may go and install nvdisasm.
  return *text;
}

std::string routes::kernelHistory(const Call& call) {
  const std::map<std::int64_t, Assessment> history = call.store.kernelHistory(call.path.at("kernel"));
  if (history.empty())
    throw HttpError(HttpStatus::not_found, "no run has a kernel with the id '{}'", call.path.at("kernel"));
  const OptionalText branch = call.url.text("branch");
  std::vector<const CatalogEntry*> shown = call.catalog->inHistoryOrder();
  std::ranges::reverse(shown);
  std::erase_if(shown, [&](const CatalogEntry* run) {
    return !history.contains(run->info().id) || (branch && run->info().branch != branch);
  });
  return call.paged({}, shown.size(), [&](std::size_t index) {
    Json results = Json::array();
    for (const KernelResult& result : history.at(shown[index]->info().id).kernels) {
      results.push_back({{"arch", result.kernel->arch},
                         {"provisional", result.kernel->provisional},
                         {"figures", figuresJson(result)}});
      results.back().update(labelsJson(result));
      results.back().erase("short_name"); // It needs the run's other kernels.
    }
    return Json{{"run", runJson(*shown[index])},
                {"previous", previousJson(*call.catalog, *shown[index])},
                {"results", std::move(results)}};
  });
}

std::string routes::occupancy(const Call& call) {
  const Url& url = call.url;
  const OptionalText name = call.arch();
  const Figure block = url.integer("block", 0, INT64_MAX);
  const Figure registers = url.integer("registers", 0, max_registers_per_thread);
  if (!name || !block || !registers)
    throw HttpError(HttpStatus::bad_request, "occupancy needs arch, block and registers");
  const ArchLimits* arch = limitsOf(*name);
  if (arch == nullptr)
    throw HttpError(HttpStatus::bad_request,
                    "the limits of {} are not known; name a real GPU's architecture, such as sm_90", *name);
  const BlockDemand demand{.threads = std::min<std::int64_t>(*block, INT32_MAX),
                           .registers = *registers,
                           .static_shared = url.integer("shared", 0, INT32_MAX).value_or(0),
                           .dynamic_shared = url.integer("dynamic_shared", 0, INT64_MAX).value_or(0),
                           .barriers = url.integer("barriers", 0, max_barriers_per_block).value_or(0),
                           .max_threads = url.integer("max_threads", 1, INT32_MAX),
                           .opted_in = url.boolean("opted_in").value_or(true)};
  Occupancy computed = computeOccupancy(*arch, demand);
  computed.block_source = computed.dynamic_shared_source = LaunchSource::config;
  return dumpJson({{"arch", *name},
                   {"max_warps_per_sm", arch->max_threads_per_sm / warp_size},
                   {"occupancy", toJson(computed)},
                   {"curves", toJson(occupancyCurves(*arch, demand))}});
}

} // namespace culens::web
