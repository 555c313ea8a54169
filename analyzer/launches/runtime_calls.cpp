#include "analyzer/launches/runtime_calls.h"

#include "analyzer/launches/function_graph.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>

namespace culens {
namespace {

// The values of cudaGraphNodeType, cudaLaunchAttributeID and cudaDeviceAttr.
constexpr Wide kernel_node = 0;
constexpr Wide cooperative_attribute = 2;
constexpr Wide cluster_attribute = 4;
constexpr Wide max_threads_attribute = 1;
constexpr Wide warp_size_attribute = 10;

constexpr Wide most_attributes = 16;
constexpr std::size_t most_arguments = 64;
constexpr IntegerType dimension_type{32, false};

class LaunchReader {
public:
  explicit LaunchReader(Interpreter& interpreter)
      : interpreter_(interpreter), terms_(interpreter.terms()), memory_(interpreter.memory()) {}

  /// `block_source` and `shared_source` are named if the values are not known at all.
  LaunchTerms read(Value kernel, Value grid, Value block, Value shared, const clang::Expr* block_source,
                   const clang::Expr* shared_source) {
    const Term* one = terms_.constant(1);
    return {.kernel = numberOf(kernel, {}),
            .grid = extentOf(grid),
            .block = extentOf(block, block_source),
            .cluster = {one, one, one},
            .dynamic_shared = numberOf(shared, {}, shared_source),
            .cooperative = terms_.constant(0)};
  }

  /// From a cudaLaunchConfig_t.
  LaunchTerms readConfig(Value kernel, Value pointer, const clang::Expr* source) {
    const Value config = interpreter_.load(pointer);
    LaunchTerms launch = read(kernel, part(config, "gridDim"), part(config, "blockDim"),
                              part(config, "dynamicSmemBytes"), source, source);
    const Term* count = numberOf(part(config, "numAttrs"), dimension_type);
    const Wide most = Solver(interpreter_.state().path).rangeOf(count).high;
    if (most > most_attributes)
      launch.cluster = extentOf({});
    for (Wide index = 0; most <= most_attributes && index < most; ++index) {
      const Value attribute = elementOf(part(config, "attrs"), index);
      const Term* id = numberOf(part(attribute, "id"), dimension_type);
      const Term* is_given = terms_.apply(Operation::less, bool_type, terms_.constant(index), count);
      const auto set = [&](Wide wanted, const Term*& target, const Term* value) {
        const Term* is_wanted = terms_.apply(Operation::equal, bool_type, id, terms_.constant(wanted));
        target = terms_.select(is_given, terms_.select(is_wanted, value, target), target);
      };
      const TermExtent cluster = extentOf(part(part(attribute, "val"), "clusterDim"));
      for (std::size_t axis = 0; axis < cluster.size(); ++axis)
        set(cluster_attribute, launch.cluster.at(axis), cluster.at(axis));
      set(cooperative_attribute, launch.cooperative,
          numberOf(part(part(attribute, "val"), "cooperative"), dimension_type));
    }
    return launch;
  }

  /// From an array of pointers to them.
  std::vector<Value> argumentsAt(Value pointer) {
    std::vector<Value> arguments;
    arguments.reserve(most_arguments);
    for (std::size_t index = 0; index < most_arguments; ++index)
      arguments.push_back(interpreter_.load(elementOf(pointer, index)));
    return arguments;
  }

  Value part(Value whole, std::string_view name) { return memory_.partNamed(whole, name); }

private:
  const Term* numberOf(Value value, IntegerType type, const clang::Expr* source = nullptr) {
    return value.number != nullptr ? value.number : terms_.unknown(type, source);
  }

  TermExtent extentOf(Value value, const clang::Expr* source = nullptr) {
    return {numberOf(part(value, "x"), dimension_type, source), numberOf(part(value, "y"), dimension_type, source),
            numberOf(part(value, "z"), dimension_type, source)};
  }

  Value elementOf(Value pointer, Wide index) {
    if (index == 0 || pointer.address == nullptr)
      return interpreter_.load(pointer);
    Address element = *pointer.address;
    if (element.path.empty() || element.path.back().index == nullptr || !element.path.back().index->isConstant())
      return {};
    element.path.back().index = terms_.constant(element.path.back().index->value + index);
    return interpreter_.load({.address = &element});
  }

  Interpreter& interpreter_;
  Terms& terms_;
  Memory& memory_;
};

/// cudaOccupancyMaxPotentialBlockSize gives the largest of the best sizes. Registers go to four warps at a time,
/// so unless something caps the block, no size below 128 does better than 128.
bool storeBestBlock(Interpreter& interpreter, const clang::CallExpr& call, llvm::ArrayRef<Value> arguments) {
  constexpr Wide least = 128;
  constexpr Wide most = 1024;
  Terms& terms = interpreter.terms();
  const Term* kernel = arguments.size() > 4 ? arguments[2].number : nullptr;
  const auto* named = kernel != nullptr && kernel->isConstant() ? interpreter.functionAt(kernel->value) : nullptr;
  if (named == nullptr || named->function->getMostRecentDecl()->hasAttr<clang::CUDALaunchBoundsAttr>() ||
      arguments[4].number != terms.constant(0) || arguments[1].address == nullptr)
    return false;
  const Term* above = terms.apply(Operation::remainder, dimension_type, terms.unknown(dimension_type, &call),
                                  terms.constant(most - least + 1));
  interpreter.memory().store(interpreter.state().contents, *arguments[0].address, {});
  interpreter.memory().store(interpreter.state().contents, *arguments[1].address,
                             {.number = terms.apply(Operation::add, {32, true}, above, terms.constant(least))});
  return true;
}

} // namespace

WrittenLaunch readBracketLaunch(Interpreter& interpreter, const clang::CUDAKernelCallExpr& call, Value kernel,
                                llvm::ArrayRef<Value> configuration, llvm::ArrayRef<Value> arguments) {
  const clang::CallExpr& brackets = *call.getConfig();
  const auto written = [&](unsigned from_end) {
    return brackets.getNumArgs() >= from_end ? brackets.getArg(brackets.getNumArgs() - from_end) : nullptr;
  };
  return {LaunchReader(interpreter)
              .read(kernel, configuration[0], configuration[1], configuration[2], written(3), written(2)),
          arguments.vec()};
}

std::optional<WrittenLaunch> readLaunchCall(Interpreter& interpreter, const clang::CallExpr& call,
                                            llvm::ArrayRef<Value> arguments) {
  LaunchReader reader(interpreter);
  const RuntimeCall kind = runtimeCallOf(*call.getDirectCallee());
  if ((kind == RuntimeCall::launch || kind == RuntimeCall::cooperative_launch) && arguments.size() > 4) {
    WrittenLaunch launch{
        reader.read(arguments[0], arguments[1], arguments[2], arguments[4], call.getArg(2), call.getArg(4)),
        reader.argumentsAt(arguments[3])};
    launch.terms.cooperative = interpreter.terms().constant(kind == RuntimeCall::cooperative_launch ? 1 : 0);
    return launch;
  }
  if (kind == RuntimeCall::launch_with_config_and_array && arguments.size() > 2)
    return WrittenLaunch{reader.readConfig(arguments[1], arguments[0], call.getArg(0)),
                         reader.argumentsAt(arguments[2])};
  if (kind == RuntimeCall::launch_with_config && arguments.size() > 1) {
    WrittenLaunch launch{reader.readConfig(arguments[1], arguments[0], call.getArg(0))};
    for (const Value reference : arguments.drop_front(2))
      launch.arguments.push_back(interpreter.load(reference));
    return launch;
  }
  if ((kind == RuntimeCall::add_graph_node || kind == RuntimeCall::add_graph_node_of_any_kind) &&
      arguments.size() > 4) {
    Value node = interpreter.load(arguments.back());
    if (kind == RuntimeCall::add_graph_node_of_any_kind) {
      if (reader.part(node, "type").number != interpreter.terms().constant(kernel_node))
        return std::nullopt;
      // It lies in a union that has no name.
      node = reader.part(reader.part(node, ""), "kernel");
    }
    const clang::Expr* source = call.getArg(call.getNumArgs() - 1);
    const auto member = [&](std::string_view name) { return reader.part(node, name); };
    return WrittenLaunch{reader.read(member("func"), member("gridDim"), member("blockDim"),
                                     member("sharedMemBytes"), source, source),
                         reader.argumentsAt(member("kernelParams"))};
  }
  return std::nullopt;
}

bool storeResultOf(Interpreter& interpreter, const clang::CallExpr& call, llvm::ArrayRef<Value> arguments) {
  if (arguments.size() < 2 || arguments[0].address == nullptr)
    return false;
  Terms& terms = interpreter.terms();
  const Value warp{.number = terms.constant(32)};
  const Value block{.number = terms.constant(1024)};
  const llvm::StringRef name = identifierOf(*call.getDirectCallee());
  if (name == "cudaOccupancyMaxPotentialBlockSize")
    return storeBestBlock(interpreter, call, arguments);
  Value result;
  if (llvm::is_contained({"cudaMalloc", "cudaMallocManaged", "cudaMallocAsync"}, name)) {
    result.number = terms.constant(device_allocation);
  } else if (name == "cudaDeviceGetAttribute") {
    const Term* asked = arguments[1].number;
    result = asked == terms.constant(warp_size_attribute)     ? warp
             : asked == terms.constant(max_threads_attribute) ? block
                                                              : Value();
  } else if (const clang::CXXRecordDecl* properties = call.getArg(0)->getType()->getPointeeCXXRecordDecl();
             properties != nullptr && name.starts_with("cudaGetDeviceProperties")) {
    Parts parts;
    for (const clang::FieldDecl* field : properties->fields())
      if (field->getName() == "warpSize" || field->getName() == "maxThreadsPerBlock")
        parts.known.emplace_back(PartKey{field}, field->getName() == "warpSize" ? warp : block);
    result = interpreter.memory().make(std::move(parts));
  } else {
    return false;
  }
  interpreter.memory().store(interpreter.state().contents, *arguments[0].address, result);
  return true;
}

} // namespace culens
