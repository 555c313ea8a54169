#include "analyzer/launches/interpreter.h"

#include <clang/AST/ASTContext.h>

namespace culens {
namespace {

using llvm::dyn_cast;
using llvm::isa;

constexpr long steps_per_entry_point = 2'000'000;
constexpr std::size_t max_call_depth = 32;

} // namespace

bool Interpreter::run(const clang::FunctionDecl& function) {
  budget_ = steps_per_entry_point;
  if (const clang::FunctionDecl* definition = function.getDefinition(); canInvoke(definition))
    invoke(*definition, {}, {});
  return budget_ > 0;
}

bool Interpreter::spend() { return --budget_ > 0; }

bool Interpreter::canInvoke(const clang::FunctionDecl* definition) const {
  return definition != nullptr && definition->getBody() != nullptr && frames_.size() < max_call_depth &&
         llvm::none_of(frames_, [&](const Frame& open) { return open.function == definition; });
}

KnownValue Interpreter::invoke(const clang::FunctionDecl& definition, const std::vector<KnownValue>& arguments,
                               const KnownValue& object) {
  const auto [uses, is_new] = uses_.try_emplace(&definition);
  if (is_new)
    uses->second = findVariableUses(definition.getBody());
  frames_.push_back({.function = &definition, .uses = &uses->second});
  auto& variables = frame().state.variables;
  for (unsigned index = 0; index < definition.getNumParams(); ++index)
    variables[definition.getParamDecl(index)] = index < arguments.size() ? arguments[index] : KnownValue();
  const auto adopt = [&](const KnownValue& record) {
    for (const auto& [member, value] : record.fields)
      variables.emplace(member, value);
  };
  adopt(object);

  const auto* constructor = dyn_cast<clang::CXXConstructorDecl>(&definition);
  if (constructor != nullptr)
    for (const clang::CXXCtorInitializer* initializer : constructor->inits()) {
      const KnownValue value = evaluate(initializer->getInit());
      if (initializer->isMemberInitializer())
        frame().state.variables[initializer->getMember()] = value;
      else if (initializer->isDelegatingInitializer())
        adopt(value);
    }
  execute(definition.getBody());

  KnownValue result = budget_ > 0 ? frame().result.value_or(KnownValue()) : KnownValue();
  // After an early `return` the members would be another path's.
  if (constructor != nullptr && !frame().result && budget_ > 0)
    for (const clang::FieldDecl* member : constructor->getParent()->fields())
      result.fields.emplace_back(member, evaluateName(*member));
  frames_.pop_back();
  return result;
}

Interpreter::State Interpreter::eitherOf(State left, const State& right) {
  if (!left.reachable)
    return right;
  if (!right.reachable)
    return left;
  for (const auto& entry : right.variables)
    left.variables.try_emplace(entry.first);
  for (auto& [variable, value] : left.variables) {
    const auto other = right.variables.find(variable);
    value = KnownValue::eitherOf(value, other != right.variables.end() ? other->second : KnownValue());
  }
  return left;
}

void Interpreter::branch(Figure condition, llvm::function_ref<void()> first, llvm::function_ref<void()> second) {
  if (condition) {
    (*condition != 0 ? first : second)();
    return;
  }
  State before = frame().state;
  ++frame().open_conditions;
  first();
  State after_first = std::exchange(frame().state, std::move(before));
  second();
  --frame().open_conditions;
  frame().state = eitherOf(std::move(after_first), frame().state);
}

void Interpreter::execute(const clang::Stmt* statement) {
  if (statement == nullptr || !spend())
    return;
  if (isa<clang::LabelStmt>(statement))
    frame().state.reachable = true;
  if (!frame().state.reachable)
    return;
  if (const auto* expression = dyn_cast<clang::Expr>(statement)) {
    evaluate(expression);
  } else if (const auto* declarations = dyn_cast<clang::DeclStmt>(statement)) {
    for (const clang::Decl* declaration : declarations->decls())
      if (const auto* variable = dyn_cast<clang::VarDecl>(declaration))
        declare(*variable);
  } else if (const auto* condition = dyn_cast<clang::IfStmt>(statement)) {
    executeIf(*condition);
  } else if (const auto* selection = dyn_cast<clang::SwitchStmt>(statement)) {
    executeSwitch(*selection);
  } else if (isa<clang::ForStmt, clang::WhileStmt, clang::DoStmt, clang::CXXForRangeStmt, clang::CXXTryStmt>(
                 statement)) {
    executeRepeated(*statement);
  } else if (const auto* exit = dyn_cast<clang::ReturnStmt>(statement)) {
    const KnownValue value = evaluate(exit->getRetValue());
    std::optional<KnownValue>& result = frame().result;
    result = result ? KnownValue::eitherOf(*result, value) : value;
    frame().may_have_returned = true;
    frame().state.reachable = false;
  } else if (isa<clang::BreakStmt, clang::ContinueStmt>(statement)) {
    if (!frame().at_break.empty())
      frame().at_break.back() = eitherOf(frame().state, frame().at_break.back());
    frame().state.reachable = false;
  } else {
    for (const clang::Stmt* child : statement->children())
      execute(child);
  }
}

void Interpreter::declare(const clang::VarDecl& variable) {
  KnownValue value = evaluate(variable.getInit());
  // A reference or pointer would go on showing the value of this moment.
  const bool aliases = variable.getType()->isReferenceType() || variable.getType()->isPointerType();
  const bool goes_stale =
      aliases && llvm::any_of(findVariableUses(variable.getInit()).mentioned, [&](const clang::ValueDecl* source) {
        return frame().uses->assigned.contains(source);
      });
  // A static keeps what an earlier call left in it.
  const bool carried_over =
      variable.isStaticLocal() && (frame().uses->assigned.contains(&variable) || variable.getInit() == nullptr ||
                                   !variable.getInit()->isEvaluatable(context_));
  if (goes_stale || carried_over)
    value = {.kernels = value.kernels};
  frame().state.variables[&variable] = std::move(value);
}

void Interpreter::executeIf(const clang::IfStmt& statement) {
  execute(statement.getInit());
  execute(statement.getConditionVariableDeclStmt());
  branch(
      evaluate(statement.getCond()).integer, [&] { execute(statement.getThen()); },
      [&] { execute(statement.getElse()); });
}

void Interpreter::leaveBreakable() {
  frame().state = eitherOf(std::move(frame().state), frame().at_break.back());
  frame().at_break.pop_back();
}

void Interpreter::executeSwitch(const clang::SwitchStmt& statement) {
  execute(statement.getInit());
  execute(statement.getConditionVariableDeclStmt());
  Figure selector = evaluate(statement.getCond()).integer;
  const clang::SwitchCase* chosen = nullptr;
  bool has_default = false;
  for (const clang::SwitchCase* label = statement.getSwitchCaseList(); label != nullptr;
       label = label->getNextSwitchCase()) {
    const auto* valued = dyn_cast<clang::CaseStmt>(label);
    has_default = has_default || valued == nullptr;
    if (valued != nullptr && valued->caseStmtIsGNURange())
      selector.reset();
    if (valued != nullptr ? evaluate(valued->getLHS()).integer == selector : chosen == nullptr)
      chosen = label;
  }

  const State entry = frame().state;
  const bool may_skip_all = selector ? chosen == nullptr : !has_default;
  frame().at_break.push_back(may_skip_all ? entry : State{.reachable = false});
  frame().state.reachable = false;
  frame().open_conditions += selector ? 0 : 1;
  const auto execute_labelled = [&](const clang::Stmt* part) {
    while (const auto* label = llvm::dyn_cast_or_null<clang::SwitchCase>(part)) {
      if (!selector || label == chosen)
        frame().state = eitherOf(std::move(frame().state), entry);
      part = label->getSubStmt();
    }
    execute(part);
  };
  if (const auto* block = llvm::dyn_cast_or_null<clang::CompoundStmt>(statement.getBody()))
    llvm::for_each(block->body(), execute_labelled);
  else
    execute_labelled(statement.getBody());
  frame().open_conditions -= selector ? 0 : 1;
  leaveBreakable();
}

void Interpreter::executeRepeated(const clang::Stmt& statement) {
  const auto* do_loop = dyn_cast<clang::DoStmt>(&statement);
  if (bool repeats = true; do_loop != nullptr && !do_loop->getCond()->isValueDependent() &&
                           do_loop->getCond()->EvaluateAsBooleanCondition(repeats, context_) && !repeats) {
    frame().at_break.push_back({.reachable = false});
    execute(do_loop->getBody());
    leaveBreakable();
    return;
  }
  const auto* for_loop = dyn_cast<clang::ForStmt>(&statement);
  const clang::Stmt* once = for_loop != nullptr ? for_loop->getInit() : nullptr;
  execute(once);
  for (const clang::ValueDecl* variable : findVariableUses(&statement).assigned)
    frame().state.variables[variable] = {};
  // Each part starts from what holds on every pass; so does each handler of a `try`, and the code that follows.
  const State always = frame().state;
  frame().at_break.push_back(always);
  for (const clang::Stmt* part : statement.children()) {
    if (part != once)
      execute(part);
    frame().state = always;
  }
  frame().at_break.pop_back();
}

} // namespace culens
