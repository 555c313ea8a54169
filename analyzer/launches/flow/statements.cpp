#include "analyzer/launches/flow/interpreter.h"

#include <clang/AST/ASTContext.h>

namespace culens {
namespace {

using llvm::dyn_cast;
using llvm::isa;

constexpr std::size_t most_passes = 32;
constexpr int most_doubtful_passes = 12; // Enough to double 1 up to the largest block.
// What following a loop pass by pass may cost.
constexpr long steps_for_launching_loop = 40'000;
constexpr long steps_for_other_loop = 1'000;

/// Whether every `goto` leads forward to a statement of a block around it, and every `case` stands directly in its
/// switch. `ahead` has the labels that a jump from here may lead to.
bool hasOnlyRegularJumps(const clang::Stmt* statement, llvm::DenseSet<const clang::Stmt*>& ahead) {
  if (statement == nullptr || isa<clang::LambdaExpr>(statement))
    return true;
  if (const auto* jump = dyn_cast<clang::GotoStmt>(statement))
    return ahead.contains(jump->getLabel()->getStmt());
  const auto* selection = dyn_cast<clang::SwitchStmt>(statement);
  if (isa<clang::CompoundStmt>(statement))
    for (const clang::Stmt* child : statement->children())
      for (; isa<clang::LabelStmt>(child); child = llvm::cast<clang::LabelStmt>(child)->getSubStmt())
        ahead.insert(child);
  if (selection != nullptr && selection->getBody() != nullptr) {
    const auto* block = dyn_cast<clang::CompoundStmt>(selection->getBody());
    for (const clang::Stmt* child : block != nullptr
                                        ? std::vector<const clang::Stmt*>(block->body_begin(), block->body_end())
                                        : std::vector{selection->getBody()})
      for (; child != nullptr && isa<clang::SwitchCase>(child);
           child = llvm::cast<clang::SwitchCase>(child)->getSubStmt())
        ahead.insert(child);
  }
  const bool was_ahead = isa<clang::LabelStmt, clang::SwitchCase>(statement) && ahead.erase(statement);
  if (isa<clang::IndirectGotoStmt>(statement) || (isa<clang::SwitchCase>(statement) && !was_ahead))
    return false;
  return llvm::all_of(statement->children(),
                      [&](const clang::Stmt* child) { return hasOnlyRegularJumps(child, ahead); });
}

/// In `while (threads < n && threads < 1024)`, the second test ends the loop soon whatever the first one says.
bool mayBeCapped(const clang::Expr* condition) {
  const auto* both =
      condition != nullptr ? dyn_cast<clang::BinaryOperator>(condition->IgnoreParenImpCasts()) : nullptr;
  return both != nullptr && both->getOpcode() == clang::BO_LAnd;
}

bool endsInReturn(const clang::Stmt* statement) {
  const auto* block = llvm::dyn_cast_or_null<clang::CompoundStmt>(statement);
  return llvm::isa_and_nonnull<clang::ReturnStmt>(block != nullptr ? block->body_back() : statement);
}

} // namespace

bool Interpreter::hasIrregularJumps(const clang::FunctionDecl& definition) {
  const auto [entry, is_new] = irregular_.try_emplace(&definition);
  if (llvm::DenseSet<const clang::Stmt*> ahead; is_new)
    entry->second = !hasOnlyRegularJumps(definition.getBody(), ahead);
  return entry->second;
}

void Interpreter::jump(std::vector<State>& target) {
  ++jumps_;
  if (state_.reachable)
    target.push_back(state_);
  state_.reachable = false;
}

void Interpreter::execute(const clang::Stmt* statement) {
  if (const auto* label = llvm::dyn_cast_or_null<clang::LabelStmt>(statement)) {
    joinAll(std::exchange(frame().at_labels[label->getDecl()], {}));
    execute(label->getSubStmt());
    return;
  }
  if (statement == nullptr || !proceed())
    return;
  const auto run = [this](const clang::Stmt* part) { return [this, part] { return execute(part), Value(); }; };
  const auto test = [this](const clang::Stmt* declaration, const clang::Expr* condition) {
    return [=, this] {
      execute(declaration);
      return Value{.number = condition != nullptr ? conditionOf(condition) : terms_.constant(1)};
    };
  };
  if (const auto* expression = dyn_cast<clang::Expr>(statement)) {
    evaluate(expression);
  } else if (const auto* declarations = dyn_cast<clang::DeclStmt>(statement)) {
    for (const clang::Decl* declaration : declarations->decls())
      if (const auto* variable = dyn_cast<clang::VarDecl>(declaration))
        declare(*variable);
  } else if (const auto* choice = dyn_cast<clang::IfStmt>(statement)) {
    execute(choice->getInit());
    execute(choice->getConditionVariableDeclStmt());
    const Term* condition = choice->isConsteval() ? terms_.constant(choice->isNegatedConsteval() ? 1 : 0)
                                                  : conditionOf(choice->getCond());
    if (past_returns_ && frames_.size() == 2 && !choice->isConstexpr() && endsInReturn(choice->getThen()))
      condition = anyCondition();
    branch(condition, run(choice->getThen()), run(choice->getElse()));
  } else if (const auto* selection = dyn_cast<clang::SwitchStmt>(statement)) {
    executeSwitch(*selection);
  } else if (const auto* for_loop = dyn_cast<clang::ForStmt>(statement)) {
    execute(for_loop->getInit());
    executeLoop(test(for_loop->getConditionVariableDeclStmt(), for_loop->getCond()), for_loop->getBody(),
                run(for_loop->getInc()), true, mayBeCapped(for_loop->getCond()));
  } else if (const auto* while_loop = dyn_cast<clang::WhileStmt>(statement)) {
    executeLoop(test(while_loop->getConditionVariableDeclStmt(), while_loop->getCond()), while_loop->getBody(),
                run(nullptr), true, mayBeCapped(while_loop->getCond()));
  } else if (const auto* do_loop = dyn_cast<clang::DoStmt>(statement)) {
    executeLoop(test(nullptr, do_loop->getCond()), do_loop->getBody(), run(nullptr), false);
  } else if (const auto* range_loop = dyn_cast<clang::CXXForRangeStmt>(statement)) {
    executeRangeLoop(*range_loop);
  } else if (const auto* attempt = dyn_cast<clang::CXXTryStmt>(statement)) {
    executeTry(*attempt);
  } else if (const auto* exit = dyn_cast<clang::ReturnStmt>(statement)) {
    const bool by_value =
        frame().function != nullptr && isConstantNumberReference(frame().function->getReturnType());
    const Value result = by_value ? valueOf(exit->getRetValue()) : evaluate(exit->getRetValue());
    state_.result = result;
    jump(frame().returned);
  } else if (const auto* go = dyn_cast<clang::GotoStmt>(statement)) {
    jump(frame().at_labels[go->getLabel()]);
  } else if (isa<clang::BreakStmt, clang::ContinueStmt>(statement)) {
    const bool breaks = isa<clang::BreakStmt>(statement);
    for (JumpTarget& target : llvm::reverse(frame().targets))
      if (breaks || target.is_loop) {
        jump(breaks ? target.broken : target.continued);
        break;
      }
  } else {
    for (const clang::Stmt* child : statement->children())
      isa<clang::AsmStmt>(statement) ? lose(evaluate(dyn_cast<clang::Expr>(child))) : execute(child);
  }
}

void Interpreter::executeSwitch(const clang::SwitchStmt& statement) {
  execute(statement.getInit());
  execute(statement.getConditionVariableDeclStmt());
  const Term* selector = valueOf(statement.getCond()).number;
  std::vector<const clang::SwitchCase*> labels;
  for (const clang::SwitchCase* label = statement.getSwitchCaseList(); label != nullptr;
       label = label->getNextSwitchCase())
    labels.push_back(label);

  // The cases are tried in turn, as a chain of `if` would try them.
  llvm::DenseMap<const clang::SwitchCase*, State> entries;
  const clang::SwitchCase* otherwise = nullptr;
  for (const clang::SwitchCase* label : llvm::reverse(labels)) {
    const auto* valued = dyn_cast<clang::CaseStmt>(label);
    if (valued == nullptr || !state_.reachable) {
      otherwise = valued == nullptr ? label : otherwise;
      continue;
    }
    const Term* value = valued->caseStmtIsGNURange() ? nullptr : valueOf(valued->getLHS()).number;
    const Term* matches = selector != nullptr && value != nullptr
                              ? terms_.apply(Operation::equal, bool_type, selector, value)
                              : anyCondition();
    entries[label] = assuming(state_, matches, true);
    state_ = assuming(std::move(state_), matches, false);
  }
  entries[otherwise] = std::exchange(state_, {.reachable = false});

  frame().targets.emplace_back();
  const auto execute_labelled = [&](const clang::Stmt* part) {
    while (const auto* label = llvm::dyn_cast_or_null<clang::SwitchCase>(part)) {
      if (const auto entry = entries.find(label); entry != entries.end())
        join(std::move(entry->second));
      part = label->getSubStmt();
    }
    execute(part);
  };
  if (const auto* block = llvm::dyn_cast_or_null<clang::CompoundStmt>(statement.getBody()))
    llvm::for_each(block->body(), execute_labelled);
  else
    execute_labelled(statement.getBody());
  if (otherwise == nullptr)
    join(std::move(entries[nullptr]));
  joinAll(std::move(frame().targets.back().broken));
  frame().targets.pop_back();
}

void Interpreter::executePass(const clang::Stmt* body) {
  execute(body);
  joinAll(std::exchange(frame().targets.back().continued, {}));
}

void Interpreter::executeLoop(Action test, const clang::Stmt* body, Action step, bool tests_first,
                              bool may_be_capped) {
  std::vector<State>& exits = frame().targets.emplace_back(JumpTarget{.is_loop = true}).broken;
  // True if the pass is certain to be made.
  const auto make_pass = [&](bool tested) {
    const Term* condition = tested ? test().number : terms_.constant(1);
    State leaving = assuming(state_, condition, false);
    const bool certain = !leaving.reachable;
    if (!certain) {
      exits.push_back(std::move(leaving));
      state_ = assuming(std::move(state_), condition, true);
    }
    executePass(body);
    step();
    return certain;
  };

  const long first_step = steps_;
  const long launches_before = launches_;
  const std::size_t returns_before = frame().returned.size();
  State head = state_;
  bool certain = true;
  int doubtful_passes = 0;
  for (std::size_t pass = 0;
       certain && state_.reachable && pass < most_passes &&
       steps_ - first_step < (launches_ > launches_before ? steps_for_launching_loop : steps_for_other_loop);
       ++pass) {
    head = state_;
    if (make_pass(tests_first || pass > 0))
      continue;
    if (++doubtful_passes > most_doubtful_passes)
      uncapped_.insert(body);
    certain = may_be_capped && launches_ == launches_before && !uncapped_.contains(body);
  }
  // The remaining passes start from what they all agree on.
  const bool is_open_ended = state_.reachable;
  for (bool first = true;
       state_.reachable && steps_ < last_step_ && (memory_.keepCommon(head.contents, state_.contents) || first);
       first = false) {
    state_ = head;
    make_pass(true);
  }
  state_.reachable = false;
  joinAll(std::move(exits));
  frame().targets.pop_back();
  if (is_open_ended && state_.reachable) {
    // That the loop has ended says nothing of use about the path, unless it could also return.
    state_.path = head.path;
    if (frame().returned.size() > returns_before)
      state_ = assuming(std::move(state_), anyCondition(), true);
  }
}

void Interpreter::executeRangeLoop(const clang::CXXForRangeStmt& loop) {
  execute(loop.getInit());
  Value range = evaluate(loop.getRangeInit());
  const clang::VarDecl* variable = loop.getLoopVariable();
  // A std::array keeps its elements in its only member.
  if (const clang::CXXRecordDecl* record = loop.getRangeInit()->getType()->getAsCXXRecordDecl();
      range.address != nullptr && record != nullptr && record->isInStdNamespace() && record->getName() == "array")
    range.address = memory_.at(*range.address, {*record->field_begin()});
  const Parts* elements = load(range).parts;
  const std::size_t length = elements != nullptr ? elements->length : 0;
  if (length == 0)
    lose(range);

  const Address& position = objectFor(&loop);
  memory_.store(state_.contents, position, {.number = terms_.constant(0)});
  const auto index = [&] {
    const Term* known = load({.address = &position}).number;
    return known != nullptr ? known : terms_.unknown({});
  };
  const auto test = [&] {
    const Term* at = index();
    const Value element{.address = length > 0 ? memory_.at(*range.address, {.index = at}) : nullptr};
    const clang::QualType type = variable->getType();
    memory_.store(state_.contents, objectFor(variable),
                  type->isReferenceType()    ? element
                  : type->isArithmeticType() ? convert(load(element), type)
                                             : load(element));
    return Value{.number = length > 0 ? terms_.apply(Operation::less, bool_type, at, terms_.constant(length))
                                      : anyCondition()};
  };
  executeLoop(test, loop.getBody(), [&] {
    memory_.store(state_.contents, position,
                  {.number = terms_.apply(Operation::add, {}, index(), terms_.constant(1))});
    return Value();
  });
}

void Interpreter::executeTry(const clang::CXXTryStmt& statement) {
  State thrown = assuming(state_, anyCondition(), true);
  const std::uint64_t start = memory_.now();
  execute(statement.getTryBlock());
  memory_.forgetStoresSince(thrown.contents, start);
  std::vector<State> ends;
  for (unsigned index = 0; index < statement.getNumHandlers(); ++index) {
    ends.push_back(std::exchange(state_, thrown));
    execute(statement.getHandler(index)->getHandlerBlock());
  }
  joinAll(std::move(ends));
}

} // namespace culens
