#include "analyzer/launches/launch_tracer.h"

#include "analyzer/launches/interpreter.h"

#include <clang/AST/ASTContext.h>
#include <clang/Basic/SourceManager.h>

#include <set>

namespace culens {
namespace {

constexpr std::int64_t max_dynamic_shared_attribute = 8; // cudaFuncAttributeMaxDynamicSharedMemorySize

class LaunchTracer : public Interpreter::Observer {
public:
  LaunchTracer(clang::ASTContext& context, FunctionGraph& graph, Places& places,
               const std::vector<clang::SourceLocation>& problems)
      : sources_(context.getSourceManager()), graph_(graph), places_(places), problems_(problems),
        interpreter_(context, *this) {}

  void run(SourceIndex& index) {
    for (const clang::FunctionDecl* function : graph_.entryPoints())
      if (!interpreter_.run(*function) && !index.problem)
        index.problem = "there are too many paths through " + function->getNameAsString();
    // What could not be read may hold an opt-in.
    if (llvm::any_of(problems_, [&](clang::SourceLocation place) { return places_.isUsers(place); }))
      opt_ins_.insert({});
    for (const auto& [kernel, launch] : launches_)
      index.launches.push_back({kernel, launch});
    for (const auto& [kernel, bytes] : opt_ins_)
      index.opt_ins.push_back({kernel, bytes});
  }

  bool wantsToFollow(const clang::FunctionDecl& function) override { return graph_.leadsToLaunch(function); }

  void onLaunch(const KnownValue& kernel, const KnownValue& block, const KnownValue& dynamic_shared) override {
    const auto& frames = interpreter_.frames();
    Launch launch;
    if (llvm::none_of(frames, [&](const Interpreter::Frame& frame) { return isSpoiled(*frame.function); })) {
      launch.block_x = block.field("x").integer;
      launch.block_y = block.field("y").integer;
      launch.block_z = block.field("z").integer;
      launch.dynamic_shared = dynamic_shared.integer;
    }
    launch.conditional = kernel.kernels.size() > 1 || llvm::any_of(frames, [](const Interpreter::Frame& frame) {
                           return frame.open_conditions > 0 || frame.may_have_returned;
                         });
    if (kernel.kernels.empty())
      add(std::nullopt, launch, frames.size() - 1);
    for (const NamedKernel& named : kernel.kernels)
      add(graph_.indexOf(*named.function), launch, named.depth);
  }

  void onOpaqueCall(const clang::FunctionDecl* callee, const std::vector<KnownValue>& arguments) override {
    const auto argument = [&](std::size_t index) {
      return index < arguments.size() ? arguments[index] : KnownValue();
    };
    switch (callee != nullptr ? runtimeCallOf(*callee) : RuntimeCall::none) {
    case RuntimeCall::launch: onLaunch(argument(0), argument(2), argument(4)); break;
    case RuntimeCall::launch_with_config:
      onLaunch(argument(1), argument(0).field("blockDim"), argument(0).field("dynamicSmemBytes"));
      break;
    case RuntimeCall::set_attribute:
      if (argument(1).integer.value_or(max_dynamic_shared_attribute) != max_dynamic_shared_attribute)
        break;
      if (argument(0).kernels.empty())
        opt_ins_.insert({});
      addOptIns(argument(0), argument(1).integer ? argument(2).integer : std::nullopt);
      break;
    case RuntimeCall::none:
      if (callee == nullptr || mayOptIn(*callee))
        for (const KnownValue& value : arguments)
          addOptIns(value, std::nullopt);
    }
  }

private:
  /// Code out of sight that is handed a kernel may opt it in. The runtime's other functions do not.
  bool mayOptIn(const clang::FunctionDecl& function) {
    if (places_.isUsers(function.getLocation()))
      return function.getDefinition() == nullptr || graph_.leadsToLaunch(function);
    return function.getIdentifier() == nullptr || !function.getName().starts_with("cuda");
  }

  void addOptIns(const KnownValue& kernel, Figure bytes) {
    for (const NamedKernel& named : kernel.kernels)
      opt_ins_.emplace(graph_.indexOf(*named.function), bytes);
  }

  /// A launch through wrappers is placed where the user names the kernel.
  void add(std::optional<std::size_t> kernel, Launch launch, std::size_t depth) {
    const auto& frames = interpreter_.frames();
    const Place place = places_.placeOf(frames[std::min(depth, frames.size() - 1)].current_call);
    launch.file = place.file;
    launch.line = place.line;
    launch.column = place.column;
    launches_.emplace(kernel, std::move(launch));
  }

  bool isSpoiled(const clang::FunctionDecl& function) {
    if (!places_.isUsers(function.getLocation()))
      return false;
    const clang::CharSourceRange range = sources_.getExpansionRange(function.getBody()->getSourceRange());
    return llvm::any_of(problems_, [&](clang::SourceLocation place) {
      return range.getBegin() <= place && place <= range.getEnd();
    });
  }

  const clang::SourceManager& sources_;
  FunctionGraph& graph_;
  Places& places_;
  const std::vector<clang::SourceLocation>& problems_;
  Interpreter interpreter_;
  std::set<std::pair<std::optional<std::size_t>, Launch>> launches_;
  std::set<std::pair<std::optional<std::size_t>, Figure>> opt_ins_;
};

} // namespace

void traceLaunches(clang::ASTContext& context, FunctionGraph& graph, Places& places,
                   const std::vector<clang::SourceLocation>& problems, SourceIndex& index) {
  LaunchTracer(context, graph, places, problems).run(index);
}

} // namespace culens
