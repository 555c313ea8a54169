#include "analyzer/launches/launch_tracer.h"

#include "analyzer/launches/grid_formula.h"
#include "analyzer/launches/launch_list.h"
#include "analyzer/launches/parameters.h"
#include "analyzer/launches/runtime_calls.h"
#include "analyzer/launches/variable_uses.h"
#include "analyzer/model/prediction.h"
#include "analyzer/support/expression.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>

#include <bit>
#include <set>

namespace culens {
namespace {

using Role = Interpreter::Role;
using KernelIndex = std::optional<std::size_t>;

// The values of cudaFuncAttribute.
constexpr Wide max_dynamic_shared_attribute = 8;
constexpr Wide non_portable_cluster_attribute = 14;

/// The value as `KernelArgument` holds it.
Figure argumentBits(const ParameterPart& part, const Term* term, Solver& solver,
                    const clang::ASTContext& context) {
  constexpr Wide allocation_alignment = 256;
  constexpr Wide largest_allocation = Wide{1} << 40;
  const KernelParameter& described = part.described;
  const std::optional<Wide> number = solver.valueOf(term);
  const bool is_real = term->operation == Operation::real;
  // Through an array of pointers an integer can arrive for a float, and only its zero has the same bits.
  if (described.kind == ValueKind::floating && (is_real || number == 0))
    return described.bytes == sizeof(float) ? std::bit_cast<std::uint32_t>(static_cast<float>(term->real))
                                            : std::bit_cast<std::int64_t>(term->real);
  if (!number || described.kind == ValueKind::opaque || described.kind == ValueKind::floating)
    return std::nullopt;
  if (described.kind != ValueKind::pointer)
    return static_cast<std::int64_t>(
        IntegerType{context.getIntWidth(part.type), part.type->isSignedIntegerOrEnumerationType()}.wrap(*number));
  if (*number >= device_allocation && *number < device_allocation + largest_allocation)
    return static_cast<std::int64_t>(*number % allocation_alignment);
  return *number == 0 ? Figure(KernelArgument::null_pointer) : std::nullopt;
}

/// `__block_size__` gives the block, and with a cluster it makes the launch's grid a count of clusters.
void applyBlockSizeAttribute(const clang::FunctionDecl& kernel, Launch& launch) {
  for (const auto* attribute : kernel.getMostRecentDecl()->specific_attrs<clang::AnnotateAttr>()) {
    std::vector<std::int64_t> sizes;
    for (const clang::Expr* size : attribute->args())
      if (const auto value = size->getIntegerConstantExpr(kernel.getASTContext()))
        sizes.push_back(value->getExtValue());
    if (attribute->getAnnotation() != "block_size" || sizes.size() < 3 || launch.threads() != 1)
      continue;
    std::tie(launch.block_x, launch.block_y, launch.block_z) = std::tie(sizes[0], sizes[1], sizes[2]);
    for (std::size_t next = 3; Figure* blocks : {&launch.grid_x, &launch.grid_y, &launch.grid_z})
      if (const std::size_t axis = next++; *blocks && axis < sizes.size())
        **blocks *= sizes[axis];
    if (sizes.size() > 3)
      launch.grid_formula.reset();
  }
}

/// Later rounds look only for the kernels that are still without a launch.
enum class Round : std::uint8_t {
  reached,   ///< From where the program starts, and then from the functions that other units can call.
  guessed,   ///< From the code that names the kernel, with unknown arguments.
  unreached, ///< The same, past the early returns that keep this instantiation from its launch.
};

class LaunchTracer : public Interpreter::Observer {
public:
  LaunchTracer(clang::ASTContext& context, FunctionGraph& graph, Places& places,
               const std::vector<clang::SourceLocation>& problems, SourceIndex& index)
      : context_(context), graph_(graph), places_(places), uses_(context, graph, places, problems), index_(index) {
    // What could not be read may hold an opt-in.
    if (llvm::any_of(problems, [&](clang::SourceLocation place) { return places.isUsers(place); }))
      allowAnything(std::nullopt);
  }

  void run() {
    entries_.insert_range(graph_.entryPoints());
    followEntries();
    // A kernel that no path reaches may be launched by a caller in another unit. Failing that, the code that names
    // it still shows how it is meant to be launched.
    lookForMissing(Round::reached, [](const clang::Decl& code) {
      const clang::FunctionDecl* function = code.getAsFunction();
      return function != nullptr && function->isExternallyVisible() && !function->isInlined() &&
             !function->isTemplateInstantiation();
    });
    for (const Round round : {Round::guessed, Round::unreached})
      lookForMissing(round, [](const clang::Decl& /*code*/) { return true; });

    index_.launches = launches_.all();
    for (auto& [kernel, launch] : index_.launches)
      launch.before_opt_in = launch.before_opt_in && opting_entries_[kernel].size() == 1 &&
                             launch_entries_[kernel] == opting_entries_[kernel] &&
                             opting_entries_[std::nullopt].empty();
    for (const auto& [kernel, bytes, kind] : opt_ins_)
      index_.opt_ins.push_back({kernel, bytes, kind});
  }

  Role roleOf(const clang::FunctionDecl& function) override {
    const bool launches = graph_.leadsToLaunch(function);
    if (isKernel(function) || !places_.isToolkits(function.getLocation()))
      return launches                                                                  ? Role::launching
             : places_.isUsers(function.getLocation()) && function.getBuiltinID() == 0 ? Role::helper
                                                                                       : Role::system;
    if (identifierOf(function).starts_with("cu") &&
        function.getDeclContext()->getRedeclContext()->isTranslationUnit())
      return Role::runtime;
    return launches ? Role::launching : Role::system;
  }

  bool neverChanges(const clang::VarDecl& variable) override { return uses_.neverChanges(variable); }
  bool isSpoiled(const clang::VarDecl& variable) override { return uses_.isSpoiled(variable); }

  void onLaunch(const clang::CUDAKernelCallExpr& call, Value kernel, llvm::ArrayRef<Value> configuration,
                llvm::ArrayRef<Value> arguments) override {
    record(readBracketLaunch(*interpreter_, call, kernel, configuration, arguments));
  }

  bool onRuntimeCall(const clang::CallExpr& call, llvm::ArrayRef<Value> arguments) override {
    if (const std::optional<WrittenLaunch> launch = readLaunchCall(*interpreter_, call, arguments))
      record(*launch);
    else if (runtimeCallOf(*call.getDirectCallee()) == RuntimeCall::set_attribute && arguments.size() > 2)
      setAttribute(arguments[0].number, arguments[1].number, arguments[2].number);
    else
      return storeResultOf(*interpreter_, call, arguments);
    // The call that adds a node to a graph also fills in the node.
    const RuntimeCall kind = runtimeCallOf(*call.getDirectCallee());
    if (kind != RuntimeCall::add_graph_node && kind != RuntimeCall::add_graph_node_of_any_kind)
      return true;
    if (const Address* node = arguments.front().address)
      interpreter_->memory().store(interpreter_->state().contents, *node, {});
    return true;
  }

  void onLost(const clang::FunctionDecl& function) override {
    if (isKernel(function))
      allowAnything(graph_.indexOf(function));
    else if (roleOf(function) == Role::launching)
      entries_.insert(function.getCanonicalDecl());
  }

private:
  void followEntries() {
    for (; entry_ < entries_.size(); ++entry_) {
      const clang::Decl& entry = *entries_[entry_];
      limits_.clear();
      if (interpreter_.emplace(context_, *this).run(entry, round_ == Round::unreached))
        continue;
      allowAnything(std::nullopt);
      if (!index_.problem)
        index_.problem =
            "there are too many paths through " + llvm::cast<clang::NamedDecl>(entry).getNameAsString();
    }
  }

  /// Starts at the nearest code above each kernel without a launch that `is_start` accepts.
  void lookForMissing(Round round, llvm::function_ref<bool(const clang::Decl&)> is_start) {
    settled_ = launched_;
    round_ = round;
    if (round == Round::unreached) {
      entries_.clear();
      entry_ = 0;
    }
    llvm::SetVector<const clang::Decl*> above;
    for (const clang::FunctionDecl* kernel : graph_.kernels())
      if (!launched_.contains(graph_.indexOf(*kernel)))
        above.insert(kernel);
    for (std::size_t next = 0; next < above.size(); ++next)
      for (const FunctionGraph::Reference& reference : graph_.referencesTo(*above[next]))
        if (!places_.isToolkits(reference.from->getLocation()))
          (is_start(*reference.from) ? entries_ : above).insert(reference.from);
    followEntries();
  }

  void allowAnything(KernelIndex kernel) {
    for (const OptInKind kind : {OptInKind::shared_memory, OptInKind::large_cluster})
      opt_ins_.emplace(kernel, std::nullopt, kind);
    opting_entries_[kernel].insert(SIZE_MAX);
  }

  /// The kernel's limit on dynamic shared memory, as a variable that code out of sight may change.
  const Address& limitOf(std::size_t kernel) {
    const Address*& limit = limits_[kernel];
    return *(limit = limit != nullptr ? limit : interpreter_->memory().createExternal());
  }

  void setAttribute(const Term* function, const Term* attribute, const Term* value) {
    if (round_ == Round::unreached)
      return;
    Solver solver(interpreter_->state().path);
    const std::optional<Wide> which = solver.valueOf(attribute);
    const std::optional<Wide> number = which ? solver.valueOf(value) : std::nullopt;
    const std::optional<Wide> chosen = solver.valueOf(function);
    const Term* named = solver.decide(function);
    std::vector<KernelIndex> kernels;
    for (const Interpreter::NamedFunction& kernel : interpreter_->functionsIn(named))
      kernels.emplace_back(graph_.indexOf(*kernel.function));
    const auto is_function = [&](Wide end) { return interpreter_->functionAt(end) != nullptr || end == 0; };
    if (kernels.empty() || !is_function(solver.rangeOf(named).high))
      kernels.emplace_back();
    for (const KernelIndex kernel : kernels) {
      if (!which || (*which == non_portable_cluster_attribute && number != 0))
        opt_ins_.emplace(kernel, std::nullopt, OptInKind::large_cluster);
      if (which && *which != max_dynamic_shared_attribute)
        continue;
      opt_ins_.emplace(kernel, number ? Figure(static_cast<std::int64_t>(*number)) : std::nullopt,
                       OptInKind::shared_memory);
      opting_entries_[kernel].insert(entry_);
      const auto set = [&](const Address& limit, const Term* bytes) {
        interpreter_->memory().store(interpreter_->state().contents, limit, {.number = bytes});
      };
      if (kernel)
        set(limitOf(*kernel), chosen && which ? value : nullptr);
      else
        for (const auto& limit : limits_)
          set(*limit.second, nullptr);
    }
  }

  void record(const WrittenLaunch& written) {
    const Decision* path = interpreter_->state().path;
    const bool conditional = isConditional(path) || interpreter_->mayHaveLeft();
    const bool doubtful =
        round_ != Round::reached || interpreter_->isAstray() ||
        llvm::any_of(interpreter_->frames(), [&](const Interpreter::Frame& frame) {
          // The toolkit's libraries choose among launches by the GPU that they find.
          return frame.function != nullptr &&
                 (uses_.isSpoiled(*frame.function) || places_.isToolkits(frame.function->getLocation()));
        });
    for (LaunchCase& chosen : casesOf(written.terms, path, interpreter_->terms())) {
      Launch launch = figuresOf(written.terms, chosen, context_);
      launch.uncertain = launch.uncertain || doubtful || isVetted(path, launch);
      launch.conditional = conditional || launch.uncertain;
      const std::optional<Wide> number = chosen.solver.valueOf(written.terms.kernel);
      const std::vector<Interpreter::NamedFunction> kernels =
          interpreter_->functionsIn(chosen.solver.decide(written.terms.kernel));
      // With too many kernels to tell apart, nothing says which of them goes with these figures.
      launch.uncertain = launch.uncertain || kernels.size() > 1;
      if (kernels.empty() && number != 0 && round_ != Round::unreached)
        launches_.add(std::nullopt, placed(launch, interpreter_->frames().size() - 1, nullptr), {});
      for (const Interpreter::NamedFunction& named : kernels)
        if (isKernel(*named.function))
          recordFor(*named.function, placed(launch, named.depth, named.function), written, chosen.solver);
    }
  }

  void recordFor(const clang::FunctionDecl& function, Launch launch, const WrittenLaunch& written,
                 Solver& solver) {
    const std::size_t kernel = graph_.indexOf(function);
    if (settled_.contains(kernel))
      return;
    const Arguments arguments = argumentsOf(function, written.arguments, solver);
    if (round_ != Round::unreached)
      launch.grid_formula = gridFormulaOf(written.terms.grid, arguments.open, solver);
    applyBlockSizeAttribute(function, launch);
    // The return may be there because the launch would fail, so only a block that works is of use.
    if (round_ == Round::unreached) {
      if (launch.threads().value_or(most_threads + 1) > most_threads)
        return;
      launch.dynamic_shared = launch.grid_x = launch.grid_y = launch.grid_z = std::nullopt;
      launch.cluster_x = launch.cluster_y = launch.cluster_z = std::nullopt;
    }
    launched_.insert(kernel);
    if (const auto limit = solver.valueOf(interpreter_->load({.address = &limitOf(kernel)}).number))
      launch.shared_limit = static_cast<std::int64_t>(*limit);
    launch.before_opt_in = !launch.conditional && opting_entries_[kernel].empty();
    if (launch.before_opt_in)
      launch_entries_[kernel].insert(entry_);
    launches_.add(kernel, launch, arguments.constant);
  }

  struct Arguments {
    LaunchList::Arguments constant;
    std::vector<NamedTerm> open; ///< The integers that are only known at run time.
  };

  Arguments argumentsOf(const clang::FunctionDecl& kernel, const std::vector<Value>& given, Solver& solver) {
    const auto [parts, is_new] = parameters_.try_emplace(&kernel);
    if (is_new)
      parts->second = parameterPartsOf(kernel);
    Arguments arguments;
    for (const ParameterPart& part : parts->second) {
      Value value = part.parameter < given.size() ? given[part.parameter] : Value();
      for (auto element = part.elements.begin(); const PartKey key : part.path)
        value = interpreter_->memory().partOf(
            value, key.field != nullptr ? key : PartKey{.index = interpreter_->terms().constant(*element++)});
      if (part.ambiguous || value.number == nullptr)
        continue;
      if (const Figure bits = argumentBits(part, value.number, solver, context_))
        arguments.constant[part.described.offset] = *bits;
      else if (part.described.kind == ValueKind::integer && isName(part.described.name) &&
               part.described.bytes >= std::int64_t{sizeof(int)})
        arguments.open.push_back({part.described.name, value.number});
    }
    return arguments;
  }

  /// A launch through wrappers is placed where the user names the kernel, or calls the library that does.
  Launch placed(Launch launch, std::size_t depth, const clang::FunctionDecl* kernel) {
    const std::deque<Interpreter::Frame>& frames = interpreter_->frames();
    // A kernel that a function returned, or a global variable holds, is placed at the launch itself.
    depth = depth == 0 || depth >= frames.size() || frames[depth].function == nullptr ? frames.size() - 1 : depth;
    std::size_t users = depth;
    while (kernel != nullptr && users > 0 && !graph_.canStandFor(*kernel, frames[users].current_call))
      --users;
    const Place place = places_.placeOf(frames[users > 0 ? users : depth].current_call);
    launch.file = place.file;
    launch.line = place.line;
    launch.column = place.column;
    return launch;
  }

  clang::ASTContext& context_;
  FunctionGraph& graph_;
  Places& places_;
  VariableUses uses_;
  SourceIndex& index_;
  std::map<const clang::FunctionDecl*, std::vector<ParameterPart>> parameters_;

  llvm::SetVector<const clang::Decl*> entries_;
  std::size_t entry_ = 0; ///< The one that is being followed.
  std::optional<Interpreter> interpreter_;
  std::map<std::size_t, const Address*> limits_;
  Round round_ = Round::reached;

  LaunchList launches_;
  std::set<std::size_t> launched_;
  std::set<std::size_t> settled_; ///< Kernels whose launches an earlier round found.
  std::set<std::tuple<KernelIndex, Figure, OptInKind>> opt_ins_;
  /// The entries that raise a kernel's limit on shared memory, and those that launch it before any did.
  std::map<KernelIndex, std::set<std::size_t>> opting_entries_;
  std::map<KernelIndex, std::set<std::size_t>> launch_entries_;
};

} // namespace

void traceLaunches(clang::ASTContext& context, FunctionGraph& graph, Places& places,
                   const std::vector<clang::SourceLocation>& problems, SourceIndex& index) {
  LaunchTracer(context, graph, places, problems, index).run();
}

} // namespace culens
