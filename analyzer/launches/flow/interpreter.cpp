#include "analyzer/launches/flow/interpreter.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ASTLambda.h>

namespace culens {
namespace {

constexpr long steps_per_entry_point = 3'000'000;

bool isNamedAfterWarpSize(const clang::Expr& source) {
  const auto* member = llvm::dyn_cast<clang::MemberExpr>(source.IgnoreParens());
  const llvm::StringRef name = member != nullptr && member->getMemberDecl()->getIdentifier() != nullptr
                                   ? member->getMemberDecl()->getName()
                                   : "";
  return name.equals_insensitive("warpSize") || name.equals_insensitive("warp_size");
}

} // namespace

bool isConstantNumberReference(clang::QualType type) {
  return type->isReferenceType() && type->getPointeeType().isConstQualified() &&
         type->getPointeeType()->isArithmeticType();
}

Interpreter::Interpreter(clang::ASTContext& context, Observer& observer)
    : context_(context), observer_(observer), memory_(terms_,
                                                      [this](const Term* number) {
                                                        for (const NamedFunction& named : functionsIn(number))
                                                          observer_.onLost(*named.function);
                                                      }),
      frames_(1), last_step_(steps_per_entry_point) {}

bool Interpreter::run(const clang::Decl& entry, bool past_returns) {
  past_returns_ = past_returns;
  if (const auto* variable = llvm::dyn_cast<clang::VarDecl>(&entry)) {
    const Value value = evaluate(variable->getAnyInitializer());
    if (!observer_.neverChanges(*variable) || variable->isExternallyVisible())
      lose(value);
  } else if (const clang::FunctionDecl* definition = entry.getAsFunction()->getDefinition();
             definition != nullptr && definition->getBody() != nullptr) {
    std::vector<Value> arguments;
    for (const clang::ParmVarDecl* parameter : definition->parameters())
      arguments.push_back(
          {.address = parameter->getType()->isReferenceType() ? memory_.createExternal() : nullptr});
    lose(invoke(*definition,
                {.address = clang::isLambdaCallOperator(definition) ? nullptr : memory_.createExternal()},
                arguments, Origin::input));
  }
  memory_.forgetExternals(state_.contents);
  return steps_ < last_step_;
}

bool Interpreter::proceed() { return state_.reachable && ++steps_ < last_step_; }

bool Interpreter::isAstray() const {
  return llvm::any_of(frames_, [&](const Frame& open) { return irregular_.lookup(open.function); });
}

bool Interpreter::mayHaveLeft() const {
  return llvm::any_of(frames_, [](const Frame& open) {
    return !open.returned.empty() ||
           llvm::any_of(open.at_labels, [](const auto& label) { return !label.second.empty(); }) ||
           llvm::any_of(open.targets, [](const JumpTarget& target) {
             return !target.broken.empty() || !target.continued.empty();
           });
  });
}

const Interpreter::NamedFunction* Interpreter::functionAt(Wide number) const {
  const Wide index = number - first_function;
  return index >= 0 && index < Wide{functions_.size()} ? &functions_[static_cast<std::size_t>(index)] : nullptr;
}

std::vector<Interpreter::NamedFunction> Interpreter::functionsIn(const Term* term) const {
  std::vector<NamedFunction> found;
  forEachTerm(term, [&](const Term& part) {
    if (const NamedFunction* named = part.isConstant() ? functionAt(part.value) : nullptr)
      found.push_back(*named);
    return part.names_function;
  });
  return found;
}

std::optional<IntegerType> Interpreter::integerTypeOf(clang::QualType type) const {
  if (type->isPointerType() || type->isNullPtrType())
    return IntegerType();
  if (!type->isIntegralOrEnumerationType() || context_.getIntWidth(type) > IntegerType().bits)
    return std::nullopt;
  return IntegerType{context_.getIntWidth(type), type->isSignedIntegerOrEnumerationType()};
}

Interpreter::State Interpreter::assuming(State state, const Term* condition, bool holds) {
  if (condition->isConstant() || !state.reachable) {
    state.reachable = state.reachable && (condition->value != 0) == holds;
    return state;
  }
  Solver solver(state.path);
  state.reachable = solver.assume(condition, holds);
  if (state.reachable && !solver.assumed().empty())
    state.path = &decisions_.add(state.path, condition, holds, solver.assumed());
  return state;
}

void Interpreter::join(State other) {
  if (!other.reachable || !state_.reachable) {
    if (other.reachable)
      state_ = std::move(other);
    return;
  }
  // The first decision in which the paths differ tells their values apart.
  const auto count = [](const Decision* decision) { return decision != nullptr ? decision->count : 0; };
  const Decision* mine = nullptr;
  const Decision* theirs = nullptr;
  while (state_.path != other.path)
    if (count(state_.path) >= count(other.path))
      mine = std::exchange(state_.path, state_.path->earlier);
    else
      theirs = std::exchange(other.path, other.path->earlier);
  const bool opposed =
      mine != nullptr && theirs != nullptr && mine->condition == theirs->condition && mine->holds != theirs->holds;
  const Term* condition = opposed ? mine->condition : anyCondition();
  if (opposed && !mine->holds) {
    std::swap(state_.contents, other.contents);
    std::swap(state_.result, other.result);
  }
  std::vector<Value> dropped;
  memory_.merge(condition, state_.contents, other.contents, dropped);
  state_.result = memory_.either(condition, state_.result, other.result, dropped);
  for (const Value value : dropped)
    lose(value);
}

void Interpreter::joinAll(std::vector<State> others) {
  // The latest paths share the most decisions.
  for (State& other : llvm::reverse(others))
    join(std::move(other));
}

/// That all the tests were passed which ended the program on their other ways, after the decision `start`.
const Term* Interpreter::guardSince(const Decision* path, const Decision* start) {
  const Term* all = terms_.constant(1);
  for (; path != nullptr && path != start && (start == nullptr || path->count > start->count);
       path = path->earlier)
    if (path->asserted && !isErrorCheck(*path))
      all = terms_.select(path->holds ? path->condition : terms_.isZero(path->condition), all, terms_.constant(0));
  return all;
}

Value Interpreter::branch(const Term* condition, Action first, Action second) {
  if (condition->isConstant())
    return condition->value != 0 ? first() : second();
  const Decision* before = state_.path;
  std::array<State, 2> arms{assuming(state_, condition, true), assuming(state_, condition, false)};
  const bool both_possible = arms[0].reachable && arms[1].reachable;
  std::array<Decision*, 2> decided{};
  if (both_possible && arms[0].path != before && arms[1].path != before)
    decided = {&decisions_.latest(1), &decisions_.latest()};
  for (std::size_t arm = 0; arm < arms.size(); ++arm) {
    if (!arms.at(arm).reachable)
      continue;
    const long jumps_before = jumps_;
    state_ = std::move(arms.at(arm));
    if (!both_possible)
      state_.path = before;
    const Value result = arm == 0 ? first() : second();
    state_.result = result;
    if (Decision* other = decided.at(1 - arm); other != nullptr && !state_.reachable && jumps_ == jumps_before)
      other->asserted = true;
    arms.at(arm) = std::move(state_);
  }
  // Joining forgets the tests inside the arms, but one that ends the program still guards what follows.
  const Term* guard =
      arms[0].reachable && arms[1].reachable && decided[0] != nullptr
          ? terms_.select(condition, guardSince(arms[0].path, decided[0]), guardSince(arms[1].path, decided[1]))
          : terms_.constant(1);
  state_ = std::move(arms[0]);
  join(std::move(arms[1]));
  if (const Decision* joined = state_.path; !guard->isConstant())
    if (state_ = assuming(std::move(state_), terms_.isTrue(guard), true); state_.path != joined)
      decisions_.latest().asserted = true;
  return std::exchange(state_.result, {});
}

const Address& Interpreter::objectFor(const void* owner, Origin origin) {
  const Address*& address = frame().objects[owner];
  if (address == nullptr)
    address = memory_.create(frames_.size(), origin);
  return *address;
}

Value Interpreter::temporary(const clang::Expr& owner, Value value) {
  const Address& address = objectFor(&owner);
  memory_.store(state_.contents, address, value);
  return {.address = &address};
}

Value Interpreter::locate(const clang::ValueDecl& variable) {
  if (const Address* local = frame().objects.lookup(&variable)) {
    // A jump back may come with other values than those of the first time.
    if (irregular_.lookup(frame().function) && !variable.getType().isConstQualified() &&
        !variable.getType()->isReferenceType())
      if (const auto* declared = llvm::dyn_cast<clang::VarDecl>(&variable);
          declared == nullptr || !observer_.neverChanges(*declared))
        lose({.address = local});
    return variable.getType()->isReferenceType() ? load({.address = local}) : Value{.address = local};
  }
  if (frame().self.address != nullptr && frame().function != nullptr &&
      clang::isLambdaCallOperator(frame().function)) {
    llvm::DenseMap<const clang::ValueDecl*, clang::FieldDecl*> captures;
    clang::FieldDecl* captured_this = nullptr;
    llvm::cast<clang::CXXMethodDecl>(frame().function)->getParent()->getCaptureFields(captures, captured_this);
    if (const clang::FieldDecl* field = captures.lookup(&variable)) {
      const Value member{.address = memory_.at(*frame().self.address, {field})};
      return field->getType()->isReferenceType() ? load(member) : member;
    }
  }
  const auto* lasting = llvm::dyn_cast<clang::VarDecl>(&variable);
  return lasting != nullptr && !llvm::isa<clang::ParmVarDecl>(lasting) ? locateLasting(*lasting) : Value();
}

/// A global or static variable, or one of an enclosing function that is not being followed.
Value Interpreter::locateLasting(const clang::VarDecl& variable) {
  if (variable.getType()->isReferenceType())
    return {};
  if (const Address* known = lasting_.lookup(variable.getCanonicalDecl()))
    return {.address = known};
  const clang::Expr* initializer = variable.getAnyInitializer();
  const bool is_fixed = initializer != nullptr && !initializer->isValueDependent() &&
                        observer_.neverChanges(variable) && !observer_.isSpoiled(variable);
  const Address* address = is_fixed ? memory_.create(0) : memory_.createExternal();
  lasting_[variable.getCanonicalDecl()] = address;
  if (is_fixed && state_.reachable) {
    // The initializer ran at some other time, so nothing that this path knows holds for it.
    State here = std::exchange(state_, {});
    const clang::SourceLocation reader = frame().current_call;
    frames_.emplace_back().current_call = reader;
    const Value value = valueOf(initializer);
    frames_.pop_back();
    state_ = std::move(here);
    memory_.freeze(*address, value);
  }
  return {.address = address};
}

void Interpreter::declare(const clang::VarDecl& variable) {
  if (!variable.hasLocalStorage()) {
    // Only the first call runs a static variable's initializer.
    if (variable.getInit() != nullptr && !variable.hasConstantInitialization())
      branch(anyCondition(), [&] { return evaluate(variable.getInit()), Value(); }, [] { return Value(); });
    return;
  }
  const Address& address = objectFor(&variable);
  initialize(address, variable.getInit());
  const clang::CXXRecordDecl* record = variable.getType()->getAsCXXRecordDecl();
  // Destructors are not followed, and may change what the object points to.
  if (record != nullptr && record->hasDefinition() && record->hasUserDeclaredDestructor() &&
      !record->isInStdNamespace())
    lose(load({.address = &address}));
  if (observer_.neverChanges(variable))
    memory_.freeze(address);
  if (observer_.isSpoiled(variable))
    memory_.freeze(address, Value());
  if (const auto* decomposed = llvm::dyn_cast<clang::DecompositionDecl>(&variable))
    for (const clang::BindingDecl* binding : decomposed->flat_bindings())
      if (const clang::VarDecl* holder = binding->getHoldingVar())
        declare(*holder);
}

Value Interpreter::load(Value pointer) {
  return pointer.address != nullptr ? memory_.load(state_.contents, *pointer.address) : Value();
}

Value Interpreter::read(Value pointer, const clang::Expr& source) {
  Value value = load(pointer);
  const std::optional<IntegerType> type = integerTypeOf(source.getType());
  if (source.getType()->isScalarType())
    value.parts = nullptr;
  if (source.getType()->isRealFloatingType() && value.number != nullptr && value.number->isConstant())
    value.number = terms_.real(0);
  if (!type || value != Value())
    return value;
  const Origin origin = pointer.address != nullptr ? memory_.originOf(*pointer.address) : Origin::other;
  value.number = terms_.unknown(*type, &source, isNamedAfterWarpSize(source) ? Origin::warp_size : origin);
  // The next reading gives the same unknown, so that a test of one holds for the other.
  const auto is_plain = [](PartKey key) {
    return key.field != nullptr ? !key.field->getParent()->isUnion() : key.index->isConstant();
  };
  if (pointer.address != nullptr && !source.getType().isVolatileQualified() &&
      llvm::all_of(pointer.address->path, is_plain))
    memory_.store(state_.contents, *pointer.address, value);
  return value;
}

void Interpreter::write(Value pointer, Value value, clang::QualType type) {
  if (pointer.address != nullptr) {
    memory_.store(state_.contents, *pointer.address, value);
    return;
  }
  lose(value);
  if (!type->isRealFloatingType())
    memory_.forgetExternals(state_.contents);
}

} // namespace culens
