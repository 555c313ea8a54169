#include "analyzer/launches/integer_arithmetic.h"
#include "analyzer/launches/interpreter.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ASTLambda.h>
#include <clang/AST/Attr.h>

namespace culens {
namespace {

using llvm::dyn_cast;
using llvm::isa;

/// The expression that a wrapper with no meaning of its own holds; null if this is no such wrapper.
const clang::Expr* wrappedBy(const clang::Expr& expression) {
  if (const auto* argument = dyn_cast<clang::CXXDefaultArgExpr>(&expression))
    return argument->getExpr();
  if (const auto* member = dyn_cast<clang::CXXDefaultInitExpr>(&expression))
    return member->getExpr();
  if (isa<clang::ParenExpr, clang::FullExpr, clang::MaterializeTemporaryExpr, clang::CXXBindTemporaryExpr,
          clang::SubstNonTypeTemplateParmExpr, clang::CompoundLiteralExpr>(expression))
    return llvm::cast<clang::Expr>(*expression.child_begin());
  return forwardedArgument(expression);
}

bool allKnown(const std::vector<KnownValue>& values) {
  return llvm::none_of(values, std::mem_fn(&KnownValue::isUnknown));
}

} // namespace

KnownValue Interpreter::evaluate(const clang::Expr* expression) {
  if (expression == nullptr || !spend() || expression->getType().isNull())
    return {};
  if (clang::Expr::EvalResult constant; expression->getType()->isIntegralOrEnumerationType() &&
                                        !expression->isValueDependent() &&
                                        expression->EvaluateAsInt(constant, context_))
    return {.integer = constant.Val.getInt().extOrTrunc(64).getSExtValue()};
  return evaluateByKind(*expression);
}

KnownValue Interpreter::evaluateByKind(const clang::Expr& expression) {
  if (const clang::Expr* inner = wrappedBy(expression))
    return evaluate(inner);
  if (const auto [target, value] = plainAssignment(expression); target != nullptr)
    return assign(*target, evaluate(value));
  if (const clang::ValueDecl* variable = variableNamedBy(expression))
    return evaluateName(*variable);
  if (const auto* reference = dyn_cast<clang::DeclRefExpr>(&expression))
    return evaluateName(*reference->getDecl());
  if (const auto* member = dyn_cast<clang::MemberExpr>(&expression))
    return evaluate(member->getBase()).field(dyn_cast<clang::FieldDecl>(member->getMemberDecl()));
  if (const auto* cast = dyn_cast<clang::CastExpr>(&expression))
    return evaluateCast(*cast);
  if (const auto* unary = dyn_cast<clang::UnaryOperator>(&expression))
    return evaluateUnary(*unary);
  if (const auto* binary = dyn_cast<clang::BinaryOperator>(&expression))
    return evaluateBinary(*binary);
  if (const auto* choice = dyn_cast<clang::ConditionalOperator>(&expression))
    return evaluateChoice(*choice);
  if (const auto* list = dyn_cast<clang::InitListExpr>(&expression))
    return evaluateList(*list);
  if (const auto* construction = dyn_cast<clang::CXXConstructExpr>(&expression))
    return evaluateConstruction(*construction);
  if (const auto* call = dyn_cast<clang::CallExpr>(&expression))
    return evaluateCall(*call);
  if (isa<clang::ImplicitValueInitExpr>(expression))
    return KnownValue::zeroOf(expression.getType());
  if (!isa<clang::LambdaExpr, clang::UnaryExprOrTypeTraitExpr, clang::CXXNoexceptExpr>(expression))
    for (const clang::Stmt* child : expression.children())
      execute(child);
  return {};
}

KnownValue Interpreter::evaluateName(const clang::ValueDecl& name) {
  if (const auto* function = dyn_cast<clang::FunctionDecl>(&name);
      function != nullptr && function->hasAttr<clang::CUDAGlobalAttr>())
    return {.kernels = {{function->getCanonicalDecl(), frames_.size() - 1}}};
  const auto* variable = dyn_cast<clang::VarDecl>(&name);
  // Any call might change a global.
  const bool is_constant = variable != nullptr && variable->getType().isConstQualified();
  if (variable != nullptr && variable->isFileVarDecl() && !is_constant)
    return {};
  // A lambda finds what it captured in the frame of one of its callers.
  const bool captured = variable != nullptr && clang::isLambdaCallOperator(frame().function);
  for (const Frame& open : llvm::reverse(frames_)) {
    if (const auto found = open.state.variables.find(&name); found != open.state.variables.end()) {
      const bool escaped = open.uses->escaped.contains(&name) || (variable == nullptr && open.uses->this_escaped);
      return escaped ? KnownValue{.kernels = found->second.kernels} : found->second;
    }
    if (!captured)
      break;
  }
  if (!is_constant || isa<clang::ParmVarDecl>(variable) || !initializing_.insert(variable).second)
    return {};
  KnownValue value = evaluate(variable->getAnyInitializer());
  initializing_.erase(variable);
  return value;
}

KnownValue Interpreter::evaluateCast(const clang::CastExpr& cast) {
  KnownValue value = evaluate(cast.getSubExpr());
  value.integer = convertInteger(context_, value.integer, cast.getType());
  if (cast.getType()->isArithmeticType() || cast.getCastKind() == clang::CK_BitCast)
    value.fields.clear();
  if (cast.getType()->isArithmeticType())
    value.kernels.clear();
  return value;
}

KnownValue Interpreter::evaluateUnary(const clang::UnaryOperator& operation) {
  KnownValue value = evaluate(operation.getSubExpr());
  // A pointer to a record or a kernel stands for the thing itself.
  if (operation.getOpcode() == clang::UO_AddrOf || operation.getOpcode() == clang::UO_Deref) {
    value.integer.reset();
    return value;
  }
  if (operation.isIncrementDecrementOp())
    return assign(*operation.getSubExpr(), {});
  if (!value.integer)
    return {};
  const auto bits = static_cast<std::uint64_t>(*value.integer);
  const auto result = [&](std::uint64_t changed) {
    return KnownValue{.integer =
                          convertInteger(context_, static_cast<std::int64_t>(changed), operation.getType())};
  };
  switch (operation.getOpcode()) {
  case clang::UO_Plus: return result(bits);
  case clang::UO_Minus: return result(-bits);
  case clang::UO_Not: return result(~bits);
  case clang::UO_LNot: return result(bits == 0 ? 1 : 0);
  default: return {};
  }
}

KnownValue Interpreter::evaluateBinary(const clang::BinaryOperator& operation) {
  const Figure left = evaluate(operation.getLHS()).integer;
  if (operation.isCommaOp())
    return evaluate(operation.getRHS());
  if (operation.isLogicalOp()) {
    const std::int64_t deciding = operation.getOpcode() == clang::BO_LOr ? 1 : 0;
    Figure right;
    branch(
        left ? Figure(*left == deciding) : std::nullopt, [] {},
        [&] { right = evaluate(operation.getRHS()).integer; });
    if (left == deciding || right == deciding)
      return {.integer = deciding};
    return {.integer = left ? right : std::nullopt};
  }
  const KnownValue result{.integer =
                              applyOperator(context_, operation, left, evaluate(operation.getRHS()).integer)};
  return operation.isCompoundAssignmentOp() ? assign(*operation.getLHS(), result) : result;
}

KnownValue Interpreter::evaluateChoice(const clang::ConditionalOperator& choice) {
  std::optional<KnownValue> result;
  const auto take = [&](const clang::Expr* arm) {
    const KnownValue value = evaluate(arm);
    result = result ? KnownValue::eitherOf(*result, value) : value;
  };
  branch(
      evaluate(choice.getCond()).integer, [&] { take(choice.getTrueExpr()); },
      [&] { take(choice.getFalseExpr()); });
  return result.value_or(KnownValue());
}

KnownValue Interpreter::evaluateList(const clang::InitListExpr& list) {
  const std::vector<KnownValue> values = evaluateAll({list.getInits(), list.getNumInits()});
  const clang::CXXRecordDecl* record = list.getType()->getAsCXXRecordDecl();
  if (values.size() == 1 && (list.getType()->isScalarType() || list.isTransparent()))
    return values.front();
  if (record == nullptr || record->isUnion() || record->getNumBases() > 0)
    return values.empty() ? KnownValue::zeroOf(list.getType()) : KnownValue();
  KnownValue result;
  for (const auto [member, value] : llvm::zip(record->fields(), values)) {
    if (member->isBitField())
      break;
    result.fields.emplace_back(member, value);
  }
  return result;
}

KnownValue Interpreter::evaluateConstruction(const clang::CXXConstructExpr& construction) {
  const clang::CXXConstructorDecl* constructor = construction.getConstructor();
  const std::vector<KnownValue> arguments = evaluateAll({construction.getArgs(), construction.getNumArgs()});
  if (constructor->isTrivial() && arguments.size() == 1)
    return arguments.front();
  KnownValue start =
      construction.requiresZeroInitialization() ? KnownValue::zeroOf(construction.getType()) : KnownValue();
  if (constructor->isTrivial())
    return start;
  frame().current_call = construction.getBeginLoc();
  const clang::FunctionDecl* definition = constructor->getDefinition();
  if (canInvoke(definition) &&
      (observer_.wantsToFollow(*constructor) || !constructor->getParent()->isInStdNamespace()))
    return invoke(*definition, arguments, start);
  observer_.onOpaqueCall(constructor, arguments);
  return {};
}

KnownValue Interpreter::evaluateCall(const clang::CallExpr& call) {
  const clang::FunctionDecl* callee = call.getDirectCallee();
  const auto* member_call = dyn_cast<clang::CXXMemberCallExpr>(&call);
  const auto* method = llvm::dyn_cast_or_null<clang::CXXMethodDecl>(callee);
  KnownValue object =
      evaluate(member_call != nullptr ? member_call->getImplicitObjectArgument() : call.getCallee());
  std::vector<KnownValue> arguments = evaluateAll({call.getArgs(), call.getNumArgs()});
  if (const auto* launch = dyn_cast<clang::CUDAKernelCallExpr>(&call)) {
    const clang::CallExpr* brackets = launch->getConfig();
    // Clang models a launch from the device as a call that takes the kernel first.
    std::vector<KnownValue> configuration = evaluateAll({brackets->getArgs(), brackets->getNumArgs()});
    if (configuration.size() > 4)
      configuration.erase(configuration.begin(), configuration.end() - 4);
    configuration.resize(4);
    frame().current_call = call.getBeginLoc();
    observer_.onLaunch(object, configuration[1], configuration[2]);
    return {};
  }
  if (method != nullptr && isa<clang::CXXOperatorCallExpr>(call)) {
    object = arguments.front();
    arguments.erase(arguments.begin());
  }

  frame().current_call = call.getBeginLoc();
  const clang::FunctionDecl* definition = callee != nullptr ? callee->getDefinition() : nullptr;
  if (canInvoke(definition) && (method == nullptr || !method->isVirtual())) {
    const clang::QualType result = callee->getReturnType().getNonReferenceType();
    const bool may_compute = (result->isIntegralOrEnumerationType() && allKnown(arguments)) ||
                             (result->isRecordType() && result.isTriviallyCopyableType(context_));
    if (may_compute || observer_.wantsToFollow(*callee))
      return invoke(*definition, arguments, object);
  }
  observer_.onOpaqueCall(callee, arguments);
  return {};
}

std::vector<KnownValue> Interpreter::evaluateAll(llvm::ArrayRef<const clang::Expr*> expressions) {
  std::vector<KnownValue> values;
  for (const clang::Expr* expression : expressions)
    values.push_back(evaluate(expression));
  return values;
}

KnownValue* Interpreter::slotOf(const clang::Expr& target) {
  const clang::Expr* bare = target.IgnoreParenNoopCasts(context_);
  if (const clang::ValueDecl* variable = variableNamedBy(*bare))
    // What a reference refers to may have other names.
    return variable->getType()->isReferenceType() ? nullptr : &frame().state.variables[variable];
  const auto* member = dyn_cast<clang::MemberExpr>(bare);
  const auto* field = member != nullptr ? dyn_cast<clang::FieldDecl>(member->getMemberDecl()) : nullptr;
  KnownValue* holder =
      field != nullptr && !member->isArrow() && !field->isBitField() ? slotOf(*member->getBase()) : nullptr;
  return holder != nullptr ? &holder->fieldToSet(field) : nullptr;
}

KnownValue Interpreter::assign(const clang::Expr& target, KnownValue value) {
  if (KnownValue* slot = slotOf(target))
    *slot = value;
  else
    for (const clang::ValueDecl* variable : findVariableUses(&target).escaped)
      frame().state.variables[variable] = {};
  return value;
}

} // namespace culens
