#include "analyzer/launches/flow/interpreter.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ASTLambda.h>

namespace culens {
namespace {

constexpr unsigned longest_list = 128;

/// The expression that a wrapper with no meaning of its own holds; null if this is no such wrapper.
const clang::Expr* wrappedBy(const clang::Expr& expression) {
  if (const auto* argument = llvm::dyn_cast<clang::CXXDefaultArgExpr>(&expression))
    return argument->getExpr();
  if (const auto* member = llvm::dyn_cast<clang::CXXDefaultInitExpr>(&expression))
    return member->getExpr();
  if (llvm::isa<clang::ParenExpr, clang::FullExpr, clang::CXXBindTemporaryExpr,
                clang::SubstNonTypeTemplateParmExpr, clang::CXXRewrittenBinaryOperator>(expression))
    return llvm::cast<clang::Expr>(*expression.child_begin());
  return nullptr;
}

/// Whether Clang's own evaluator is worth asking. It is not asked about operators, whose operands it would go
/// through again at each level.
bool mayBeConstant(const clang::Expr& expression) {
  if (const auto* cast = llvm::dyn_cast<clang::CastExpr>(&expression))
    return cast->getCastKind() == clang::CK_LValueToRValue && cast->getSubExpr()->getType().isConstQualified();
  if (const auto* call = llvm::dyn_cast<clang::CallExpr>(&expression))
    return call->getDirectCallee() != nullptr &&
           (call->getDirectCallee()->isConstexpr() || call->getBuiltinCallee() != 0);
  return !llvm::isa<clang::BinaryOperator, clang::UnaryOperator, clang::ConditionalOperator, clang::ParenExpr,
                    clang::ExprWithCleanups>(expression);
}

bool holdsOnlyNumbers(clang::QualType type) {
  const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (record == nullptr)
    return type->isArithmeticType() || type->isEnumeralType();
  return record->hasDefinition() && !record->isUnion() && record->getNumBases() == 0 &&
         llvm::all_of(record->fields(),
                      [](const clang::FieldDecl* field) { return holdsOnlyNumbers(field->getType()); });
}

} // namespace

std::optional<Value> Interpreter::fold(const clang::Expr& expression) {
  const clang::QualType type = expression.getType();
  clang::Expr::EvalResult result;
  if (!expression.isPRValue() || !(type->isIntegralOrEnumerationType() || type->isRealFloatingType()) ||
      expression.isValueDependent() || !mayBeConstant(expression) ||
      !expression.EvaluateAsRValue(result, context_) || result.HasSideEffects)
    return std::nullopt;
  return valueOfConstant(result.Val, type);
}

/// Has the numbers, and nothing of any pointers.
Value Interpreter::valueOfConstant(const clang::APValue& constant, clang::QualType type) {
  if (constant.isFloat() && context_.getTypeSize(type) <= context_.getTypeSize(context_.DoubleTy))
    return {.number = terms_.real(constant.getFloat().convertToDouble())};
  if (constant.isInt() && integerTypeOf(type)) {
    const llvm::APSInt& number = constant.getInt();
    return {.number =
                terms_.constant(number.isSigned() ? Wide{number.getSExtValue()} : Wide{number.getZExtValue()})};
  }
  if (!constant.isStruct())
    return {};
  Parts parts;
  for (const clang::FieldDecl* field : type->getAsCXXRecordDecl()->fields())
    parts.known.emplace_back(PartKey{field},
                             valueOfConstant(constant.getStructField(field->getFieldIndex()), field->getType()));
  return memory_.make(std::move(parts));
}

/// Tables of tuned sizes are often `constexpr` functions with hundreds of cases, which Clang runs far faster.
std::optional<Value> Interpreter::foldCall(const clang::FunctionDecl& definition,
                                           llvm::ArrayRef<Value> arguments) {
  const clang::QualType type = definition.getReturnType();
  const auto* method = llvm::dyn_cast<clang::CXXMethodDecl>(&definition);
  if (!definition.isConstexpr() || (method != nullptr && !method->isStatic()) || !holdsOnlyNumbers(type) ||
      arguments.size() != definition.getNumParams())
    return std::nullopt;
  std::vector<Wide> numbers;
  for (const auto [parameter, argument] : llvm::zip(definition.parameters(), arguments)) {
    if (!parameter->getType()->isIntegralOrEnumerationType() || argument.number == nullptr ||
        !argument.number->isConstant())
      return std::nullopt;
    numbers.push_back(argument.number->value);
  }
  const auto [entry, is_new] = constant_calls_.try_emplace({&definition, numbers});
  if (!is_new)
    return entry->second;
  std::vector<clang::Expr*> literals;
  for (const auto [parameter, number] : llvm::zip(definition.parameters(), numbers))
    literals.push_back(clang::ImplicitCastExpr::Create(
        context_, parameter->getType(), clang::CK_IntegralCast,
        clang::IntegerLiteral::Create(context_, llvm::APInt(64, static_cast<std::uint64_t>(number)),
                                      context_.UnsignedLongLongTy, {}),
        nullptr, clang::VK_PRValue, {}));
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): the expression only names it.
  auto* name = new (context_) clang::DeclRefExpr(context_, const_cast<clang::FunctionDecl*>(&definition), false,
                                                 definition.getType(), clang::VK_LValue, {});
  auto* pointer =
      clang::ImplicitCastExpr::Create(context_, context_.getPointerType(definition.getType()),
                                      clang::CK_FunctionToPointerDecay, name, nullptr, clang::VK_PRValue, {});
  if (clang::Expr::EvalResult result;
      clang::CallExpr::Create(context_, pointer, literals, type, clang::VK_PRValue, {}, {})
          ->EvaluateAsRValue(result, context_) &&
      !result.HasSideEffects)
    entry->second = valueOfConstant(result.Val, type);
  return entry->second;
}

Value Interpreter::evaluate(const clang::Expr* expression) {
  if (expression == nullptr || !proceed() || expression->getType().isNull())
    return {};
  if (const std::optional<Value> constant = fold(*expression))
    return *constant;
  Value value = evaluateByKind(*expression);
  // Every integer gets a term, so that the tests of it can be remembered.
  if (value == Value() && expression->isPRValue() && expression->getType()->isIntegralOrEnumerationType())
    if (const std::optional<IntegerType> type = integerTypeOf(expression->getType()))
      value.number = terms_.unknown(*type, expression);
  return value;
}

Value Interpreter::valueOf(const clang::Expr* expression) {
  const Value value = evaluate(expression);
  const bool is_object =
      expression != nullptr && expression->isGLValue() && !expression->getType()->isFunctionType();
  return is_object ? read(value, *expression) : value;
}

const Term* Interpreter::truthOf(Value value, const clang::Expr& source) {
  if (value.address != nullptr)
    return terms_.constant(1);
  const Term* truth = convert(value, context_.BoolTy).number;
  return truth != nullptr ? truth : terms_.unknown(bool_type, &source);
}

const Term* Interpreter::conditionOf(const clang::Expr* expression) {
  return expression != nullptr ? truthOf(valueOf(expression), *expression) : anyCondition();
}

Value Interpreter::evaluateByKind(const clang::Expr& expression) {
  using llvm::dyn_cast;
  using llvm::isa;
  if (const auto* cast = dyn_cast<clang::CastExpr>(&expression))
    return evaluateCast(*cast);
  if (const auto* reference = dyn_cast<clang::DeclRefExpr>(&expression))
    return evaluateName(*reference->getDecl());
  if (const clang::Expr* inner = wrappedBy(expression))
    return evaluate(inner);
  if (const auto* member = dyn_cast<clang::MemberExpr>(&expression))
    return evaluateMember(*member);
  if (const auto* binary = dyn_cast<clang::BinaryOperator>(&expression))
    return evaluateBinary(*binary);
  if (const auto* unary = dyn_cast<clang::UnaryOperator>(&expression))
    return evaluateUnary(*unary);
  if (const auto* call = dyn_cast<clang::CallExpr>(&expression))
    return evaluateCall(*call);
  if (const auto* choice = dyn_cast<clang::ConditionalOperator>(&expression))
    return evaluateChoice(*choice);
  if (const auto* list = dyn_cast<clang::InitListExpr>(&expression))
    return evaluateList(*list);
  if (const auto* lambda = dyn_cast<clang::LambdaExpr>(&expression))
    return evaluateLambda(*lambda);
  if (const auto* element = dyn_cast<clang::ArraySubscriptExpr>(&expression)) {
    const Value array = evaluate(element->getBase());
    return advance(array, evaluate(element->getIdx()), element->getType());
  }
  if (const auto* list = dyn_cast<clang::CXXStdInitializerListExpr>(&expression))
    return valueOf(list->getSubExpr());
  if (const auto* made = dyn_cast<clang::MaterializeTemporaryExpr>(&expression)) {
    const Address& address = objectFor(made);
    initialize(address, made->getSubExpr());
    return {.address = &address};
  }
  if (isa<clang::CXXConstructExpr>(expression)) {
    const Address& address = objectFor(&expression);
    initialize(address, &expression);
    return load({.address = &address});
  }
  if (const auto* literal = dyn_cast<clang::CompoundLiteralExpr>(&expression))
    return literal->isPRValue() ? evaluate(literal->getInitializer())
                                : temporary(*literal, evaluate(literal->getInitializer()));
  if (isa<clang::CXXThisExpr>(expression)) {
    if (frame().function == nullptr || !clang::isLambdaCallOperator(frame().function) ||
        frame().self.address == nullptr)
      return frame().self;
    llvm::DenseMap<const clang::ValueDecl*, clang::FieldDecl*> captures;
    clang::FieldDecl* captured = nullptr;
    llvm::cast<clang::CXXMethodDecl>(frame().function)->getParent()->getCaptureFields(captures, captured);
    const Value member{.address = captured != nullptr ? memory_.at(*frame().self.address, {captured}) : nullptr};
    return captured != nullptr && captured->getType()->isPointerType() ? load(member) : member;
  }
  if (isa<clang::ImplicitValueInitExpr, clang::CXXScalarValueInitExpr, clang::CXXNullPtrLiteralExpr,
          clang::GNUNullExpr>(expression))
    return expression.getType()->isRealFloatingType() ? Value{.number = terms_.real(0)}
           : expression.getType()->isScalarType()     ? Value{.number = terms_.constant(0)}
                                                      : memory_.zero();
  if (!isa<clang::UnaryExprOrTypeTraitExpr, clang::CXXNoexceptExpr, clang::CXXTypeidExpr>(expression))
    for (const clang::Stmt* child : expression.children())
      llvm::isa_and_nonnull<clang::Expr>(child) ? lose(evaluate(llvm::cast<clang::Expr>(child))) : execute(child);
  if (isa<clang::CXXThrowExpr>(expression))
    state_.reachable = false;
  return {};
}

Value Interpreter::evaluateName(const clang::ValueDecl& name) {
  if (const auto* function = llvm::dyn_cast<clang::FunctionDecl>(&name)) {
    const NamedFunction named{function->getCanonicalDecl(), frames_.size() - 1};
    const auto position = llvm::find(functions_, named) - functions_.begin();
    if (std::cmp_equal(position, functions_.size()))
      functions_.push_back(named);
    return {.number = terms_.constant(first_function + position)};
  }
  if (const auto* binding = llvm::dyn_cast<clang::BindingDecl>(&name))
    return evaluate(binding->getBinding());
  return locate(name);
}

Value Interpreter::evaluateMember(const clang::MemberExpr& member) {
  const Value whole = evaluate(member.getBase());
  const auto* field = llvm::dyn_cast<clang::FieldDecl>(member.getMemberDecl());
  if (field == nullptr)
    return evaluateName(*member.getMemberDecl());
  if (!member.isArrow() && member.getBase()->isPRValue())
    return member.isPRValue() ? memory_.partOf(whole, {field}) : Value();
  const Value part{.address = whole.address != nullptr ? memory_.at(*whole.address, {field}) : nullptr};
  return field->getType()->isReferenceType() ? load(part) : part;
}

Value Interpreter::evaluateCast(const clang::CastExpr& cast) {
  const clang::Expr& operand = *cast.getSubExpr();
  if (cast.getCastKind() == clang::CK_LValueToRValue) {
    // Each arm is read on its own, which keeps both values where their addresses could not be joined.
    const auto* choice = llvm::dyn_cast<clang::ConditionalOperator>(operand.IgnoreParens());
    return choice == nullptr ? valueOf(&operand)
                             : branch(
                                   conditionOf(choice->getCond()), [&] { return valueOf(choice->getTrueExpr()); },
                                   [&] { return valueOf(choice->getFalseExpr()); });
  }
  const Value value = evaluate(&operand);
  switch (cast.getCastKind()) {
  case clang::CK_NoOp:
  case clang::CK_FunctionToPointerDecay:
  case clang::CK_ConstructorConversion:
  case clang::CK_UserDefinedConversion:
  case clang::CK_DerivedToBase:
  case clang::CK_UncheckedDerivedToBase:
  case clang::CK_BaseToDerived: return value;
  case clang::CK_ToVoid: return {};
  case clang::CK_NullToPointer: return {.number = terms_.constant(0)};
  case clang::CK_PointerToBoolean: return {.number = truthOf(value, cast)};
  case clang::CK_ArrayToPointerDecay:
    return {.address =
                value.address != nullptr ? memory_.at(*value.address, {.index = terms_.constant(0)}) : nullptr};
  case clang::CK_BitCast:
    return reinterpret(value, operand.getType()->getPointeeType(), cast.getType()->getPointeeType());
  case clang::CK_LValueBitCast: return reinterpret(value, operand.getType(), cast.getType());
  case clang::CK_IntegralCast:
  case clang::CK_IntegralToBoolean:
  case clang::CK_IntegralToFloating:
  case clang::CK_FloatingToIntegral:
  case clang::CK_FloatingToBoolean:
  case clang::CK_FloatingCast: return convert(value, cast.getType());
  default: lose(value); return {};
  }
}

Value Interpreter::evaluateUnary(const clang::UnaryOperator& operation) {
  const clang::Expr& operand = *operation.getSubExpr();
  const Value value = evaluate(&operand);
  const auto number = [&](Wide constant) {
    return convert({.number = terms_.constant(constant)}, operand.getType());
  };
  if (operation.isIncrementDecrementOp()) {
    const Value before = read(value, operand);
    const Wide change = operation.isIncrementOp() ? 1 : -1;
    write(value,
          operand.getType()->isPointerType()
              ? advance(before, {.number = terms_.constant(change)}, operand.getType()->getPointeeType())
              : compute(clang::BO_Add, before, number(change), operand.getType()),
          operand.getType());
    return operation.isPrefix() ? value : before;
  }
  switch (operation.getOpcode()) {
  case clang::UO_AddrOf:
  case clang::UO_Deref:
  case clang::UO_Extension:
  case clang::UO_Plus: return value;
  case clang::UO_Minus: return compute(clang::BO_Mul, value, number(-1), operation.getType());
  case clang::UO_Not: return compute(clang::BO_Xor, value, number(-1), operation.getType());
  case clang::UO_LNot: return {.number = terms_.isZero(truthOf(value, operand))};
  default: lose(value); return {};
  }
}

Value Interpreter::evaluateBinary(const clang::BinaryOperator& operation) {
  const clang::Expr& first = *operation.getLHS();
  const clang::Expr& second = *operation.getRHS();
  const clang::BinaryOperatorKind kind = operation.getOpcode();
  if (operation.isLogicalOp()) {
    const auto rest = [&] { return Value{.number = conditionOf(&second)}; };
    const auto decided = [&] { return Value{.number = terms_.constant(kind == clang::BO_LOr ? 1 : 0)}; };
    const Term* condition = conditionOf(&first);
    return kind == clang::BO_LOr ? branch(condition, decided, rest) : branch(condition, rest, decided);
  }
  if (operation.isAssignmentOp()) {
    Value value = evaluate(&second);
    const Value target = evaluate(&first);
    if (const auto* compound = llvm::dyn_cast<clang::CompoundAssignOperator>(&operation)) {
      const Value before = read(target, first);
      if (first.getType()->isPointerType())
        value = advance(before, kind == clang::BO_AddAssign ? value : Value(), first.getType()->getPointeeType());
      else
        value = convert(compute(clang::BinaryOperator::getOpForCompoundAssignment(kind),
                                convert(before, compound->getComputationLHSType()), value,
                                compound->getComputationResultType()),
                        first.getType());
    }
    write(target, value, first.getType());
    return target;
  }
  const Value left = evaluate(&first);
  const Value right = evaluate(&second);
  if (operation.isCommaOp())
    return right;
  if (operation.isPtrMemOp()) {
    lose(left);
    return {};
  }
  if (operation.getType()->isPointerType())
    return first.getType()->isPointerType()
               ? advance(left, kind == clang::BO_Add ? right : Value(), operation.getType()->getPointeeType())
               : advance(right, left, operation.getType()->getPointeeType());
  if (!first.getType()->isPointerType())
    return compute(kind, left, right, operation.getType());
  // The numbers that stand for pointers tell only whether they are null.
  const Term* null = terms_.constant(0);
  if (!operation.isEqualityOp() || (left.number != null && right.number != null))
    return {};
  const Term* is_set = truthOf(left.number == null ? right : left, operation);
  return {.number = kind == clang::BO_NE ? is_set : terms_.isZero(is_set)};
}

Value Interpreter::evaluateChoice(const clang::ConditionalOperator& choice) {
  const bool by_value =
      choice.isGLValue() && choice.getType().isConstQualified() && !choice.getType()->isArrayType();
  const auto arm = [&](const clang::Expr* taken) {
    return [=, this] { return by_value ? valueOf(taken) : evaluate(taken); };
  };
  const Value value = branch(conditionOf(choice.getCond()), arm(choice.getTrueExpr()), arm(choice.getFalseExpr()));
  return by_value ? temporary(choice, value) : value;
}

Value Interpreter::evaluateList(const clang::InitListExpr& list) {
  const clang::QualType type = list.getType();
  if (list.getNumInits() == 1 && (type->isScalarType() || list.isTransparent()))
    return evaluate(list.getInit(0));
  if (type->isScalarType())
    return convert({.number = terms_.constant(0)}, type);
  Parts parts;
  const auto add = [&](PartKey key, const clang::Expr* initializer) {
    // A member's default initializer has another `this` than the code around the list.
    const Value self = frame().self;
    if (llvm::isa_and_nonnull<clang::CXXDefaultInitExpr>(initializer))
      frame().self = {};
    const Value value = evaluate(initializer);
    frame().self = self;
    parts.known.emplace_back(key, key.field != nullptr && key.field->isBitField() ? Value() : value);
  };
  const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
  llvm::ArrayRef<const clang::Expr*> rest(list.getInits(), list.getNumInits());
  if (const clang::ConstantArrayType* array = context_.getAsConstantArrayType(type);
      array != nullptr && rest.size() <= longest_list && !list.isStringLiteralInit()) {
    for (const clang::Expr* element : rest)
      add({.index = terms_.constant(parts.known.size())}, element);
    parts.zeroed = llvm::isa_and_nonnull<clang::ImplicitValueInitExpr>(list.getArrayFiller());
    parts.length = array->getZExtSize() <= longest_list ? array->getZExtSize() : 0;
  } else if (record != nullptr && record->isUnion()) {
    if (list.getInitializedFieldInUnion() != nullptr && !rest.empty())
      add({list.getInitializedFieldInUnion()}, rest.front());
  } else if (record != nullptr && rest.size() >= record->getNumBases()) {
    for (const clang::Expr* base : rest.take_front(record->getNumBases()))
      if (const Parts* inherited = evaluate(base).parts)
        llvm::append_range(parts.known, inherited->known);
    rest = rest.drop_front(record->getNumBases());
    for (const clang::FieldDecl* field : record->fields())
      if (!field->isUnnamedBitField() && !rest.empty())
        add({field}, rest.consume_front());
  } else if (!type->getBaseElementTypeUnsafe()->isArithmeticType()) {
    for (const clang::Expr* element : rest)
      lose(evaluate(element));
  }
  return memory_.make(std::move(parts));
}

Value Interpreter::evaluateLambda(const clang::LambdaExpr& lambda) {
  Parts captured;
  for (const auto [field, initializer] : llvm::zip(lambda.getLambdaClass()->fields(), lambda.capture_inits()))
    captured.known.emplace_back(PartKey{field}, evaluate(initializer));
  return memory_.make(std::move(captured));
}

} // namespace culens
