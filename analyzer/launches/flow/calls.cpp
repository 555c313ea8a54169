#include "analyzer/launches/flow/interpreter.h"

#include <clang/AST/ASTContext.h>

namespace culens {
namespace {

constexpr std::size_t max_call_depth = 48;
constexpr long steps_per_helper = 6'000;

llvm::StringRef plainNameOf(const clang::NamedDecl& declaration) {
  return declaration.getIdentifier() != nullptr ? declaration.getName() : "";
}

bool isStandardVector(const clang::CXXRecordDecl& record) {
  return record.isInStdNamespace() && plainNameOf(record) == "vector";
}

bool pointsToConstant(const clang::Expr& argument) {
  const clang::QualType type = argument.getType();
  return argument.isGLValue() ? type.isConstQualified()
                              : type->isPointerType() && type->getPointeeType().isConstQualified();
}

} // namespace

std::vector<Value> Interpreter::evaluateAll(llvm::ArrayRef<const clang::Expr*> expressions) {
  std::vector<Value> values;
  for (const clang::Expr* expression : expressions)
    values.push_back(evaluate(expression));
  return values;
}

Value Interpreter::evaluateCall(const clang::CallExpr& call) {
  llvm::ArrayRef<const clang::Expr*> written(call.getArgs(), call.getNumArgs());
  if (const auto* launch = llvm::dyn_cast<clang::CUDAKernelCallExpr>(&call)) {
    const Value kernel = evaluate(call.getCallee());
    // Clang models a launch from the device as a call that takes the kernel first.
    const llvm::ArrayRef<const clang::Expr*> brackets(launch->getConfig()->getArgs(),
                                                      launch->getConfig()->getNumArgs());
    std::vector<Value> configuration = evaluateAll(brackets.take_back(4));
    configuration.resize(4);
    const std::vector<Value> arguments = evaluateAll(written);
    frame().current_call = call.getBeginLoc();
    ++launches_;
    if (proceed())
      observer_.onLaunch(*launch, kernel, configuration, arguments);
    return {};
  }

  const clang::FunctionDecl* callee = call.getDirectCallee();
  const auto* method = llvm::dyn_cast_or_null<clang::CXXMethodDecl>(callee);
  const clang::Expr* object = nullptr;
  if (const auto* member_call = llvm::dyn_cast<clang::CXXMemberCallExpr>(&call))
    object = member_call->getImplicitObjectArgument();
  else if (method != nullptr && llvm::isa<clang::CXXOperatorCallExpr>(call) &&
           !method->isExplicitObjectMemberFunction())
    object = written.consume_front();
  const Value self = evaluate(object);
  if (callee == nullptr) {
    const Value target = evaluate(call.getCallee());
    if (const NamedFunction* named =
            target.number != nullptr && target.number->isConstant() ? functionAt(target.number->value) : nullptr)
      callee = named->function;
    else
      lose(target);
  }
  const std::vector<Value> arguments = evaluateAll(written);
  frame().current_call = call.getBeginLoc();
  if (!proceed())
    return {};

  std::optional<Value> result =
      callee != nullptr ? evaluateKnownCall(call, *callee, self, arguments) : std::nullopt;
  const bool is_runtime = callee != nullptr && observer_.roleOf(*callee) == Role::runtime;
  if (!result && is_runtime && callee == call.getDirectCallee() && observer_.onRuntimeCall(call, arguments)) {
    ++launches_;
  } else if (!result) {
    if (callee != nullptr && (method == nullptr || !method->isVirtual()))
      result = follow(*callee, self, arguments);
    if (result && isConstantNumberReference(callee->getReturnType()))
      return temporary(call, *result);
    if (!result)
      passOutOfSight(callee, self, written, arguments);
  }
  if (callee != nullptr && callee->isNoReturn())
    state_.reachable = false;
  if (result || !call.isPRValue() || !call.getType()->isIntegralOrEnumerationType())
    return result.value_or(Value());
  // The result may well be a verdict on the arguments, as that of `fitsThisGpu(threads)` is.
  std::array<const Term*, 3> inputs{};
  for (std::size_t count = 0; const Value argument : arguments)
    if (!is_runtime && count < inputs.size() && argument.number != nullptr && argument.number->isConstant() &&
        !argument.number->names_function)
      inputs.at(count++) = argument.number;
  const std::optional<IntegerType> type = integerTypeOf(call.getType());
  return {.number =
              type ? terms_.unknown(*type, &call, is_runtime ? Origin::status : Origin::other, inputs) : nullptr};
}

/// Functions of the language and its library whose bodies are missing, or would say nothing.
std::optional<Value> Interpreter::evaluateKnownCall(const clang::CallExpr& call, const clang::FunctionDecl& callee,
                                                    Value self, llvm::ArrayRef<Value> arguments) {
  const llvm::StringRef name = plainNameOf(callee);
  const auto* method = llvm::dyn_cast<clang::CXXMethodDecl>(&callee);
  if (method != nullptr && method->isTrivial() && callee.getOverloadedOperator() == clang::OO_Equal &&
      arguments.size() == 1) {
    write(self, load(arguments[0]), call.getType());
    return self;
  }
  if (observer_.roleOf(callee) != Role::system)
    return std::nullopt;
  if (method != nullptr) {
    const Parts* elements = isStandardVector(*method->getParent()) ? load(self).parts : nullptr;
    if (elements != nullptr && elements->length > 0 && name == "size")
      return Value{.number = terms_.constant(elements->length)};
    if (elements != nullptr && call.isGLValue() &&
        (name == "at" || callee.getOverloadedOperator() == clang::OO_Subscript))
      return advance({.address = memory_.at(*self.address, {.index = terms_.constant(0)})}, arguments[0],
                     call.getType());
    return std::nullopt;
  }
  if (name == "__builtin_expect" ||
      (arguments.size() == 1 &&
       llvm::is_contained({"move", "forward", "addressof", "__addressof", "as_const"}, name)))
    return arguments[0];
  if (arguments.size() == 1 && llvm::is_contained({"ceil", "ceilf", "floor", "floorf"}, name))
    return round(convert(arguments[0], call.getType()), name.starts_with("ceil"));
  if (name == "memset" && arguments.size() == 3 && arguments[0].address != nullptr &&
      arguments[1].number == terms_.constant(0))
    if (const clang::Type* type = arguments[0].address->erased;
        type != nullptr && type->isRecordType() &&
        arguments[2].number == terms_.constant(context_.getTypeSizeInChars(type).getQuantity())) {
      memory_.store(state_.contents, *arguments[0].address, memory_.zero());
      return arguments[0];
    }
  return std::nullopt;
}

void Interpreter::initialize(const Address& target, const clang::Expr* initializer, bool is_base) {
  const auto set = [&](Value value) {
    if (!is_base)
      memory_.store(state_.contents, target, value);
    else if (value.parts != nullptr)
      for (const auto& [key, part] : value.parts->known)
        memory_.store(state_.contents, *memory_.at(target, key), part);
  };
  const clang::Expr* bare = initializer;
  while (llvm::isa_and_nonnull<clang::ExprWithCleanups, clang::CXXBindTemporaryExpr, clang::CXXFunctionalCastExpr>(
             bare) &&
         bare->getType()->isRecordType() && bare->isPRValue())
    bare = llvm::cast<clang::Expr>(*bare->child_begin());
  const auto* construction = llvm::dyn_cast_or_null<clang::CXXConstructExpr>(bare);
  if (construction == nullptr) {
    set(evaluate(initializer));
    return;
  }
  const clang::CXXConstructorDecl& constructor = *construction->getConstructor();
  const llvm::ArrayRef<const clang::Expr*> written(construction->getArgs(), construction->getNumArgs());
  const std::vector<Value> arguments = evaluateAll(written);
  if (constructor.isTrivial() && arguments.size() == 1) {
    set(load(arguments[0]));
  } else if (isStandardVector(*constructor.getParent()) && construction->isStdInitListInitialization()) {
    set(arguments[0]);
  } else {
    set(construction->requiresZeroInitialization() ? memory_.zero() : Value());
    frame().current_call = construction->getBeginLoc();
    if (constructor.isTrivial() || !proceed())
      return;
    if (constructor.isInheritingConstructor() || construction->getType()->isArrayType() ||
        !follow(constructor, {.address = &target}, arguments)) {
      passOutOfSight(&constructor, {}, written, arguments);
      memory_.store(state_.contents, target, {});
    }
  }
}

std::optional<Value> Interpreter::follow(const clang::FunctionDecl& callee, Value self,
                                         llvm::ArrayRef<Value> arguments) {
  const clang::FunctionDecl* definition = callee.getDefinition();
  const Role role = observer_.roleOf(callee);
  if (definition == nullptr || definition->getBody() == nullptr || definition->isVariadic() ||
      role == Role::runtime || frames_.size() >= max_call_depth ||
      llvm::any_of(frames_, [&](const Frame& open) { return open.function == definition; }))
    return std::nullopt;
  const auto is_launching = [&](Value argument) {
    return argument.number != nullptr && argument.number->names_function &&
           llvm::any_of(functionsIn(argument.number), [&](const NamedFunction& named) {
             return observer_.roleOf(*named.function) == Role::launching;
           });
  };
  if (role == Role::launching || llvm::any_of(arguments, is_launching))
    return invoke(*definition, self, arguments);
  if (const std::optional<Value> constant = foldCall(*definition, arguments))
    return constant;
  // With more of its arguments known, a function may be cheap after all.
  const std::pair call(definition, llvm::count_if(arguments, [](Value argument) {
                         return argument.number != nullptr && argument.number->isConstant();
                       }));
  if (too_costly_.contains(call) || hasIrregularJumps(*definition))
    return std::nullopt;
  if (in_helper_)
    return invoke(*definition, self, arguments);

  State before = state_;
  const long last_of_all = std::exchange(last_step_, std::min(last_step_, steps_ + steps_per_helper));
  in_helper_ = true;
  const Value result = invoke(*definition, self, arguments);
  in_helper_ = false;
  const bool finished = steps_ < last_step_;
  steps_ = std::min(steps_, last_step_);
  last_step_ = last_of_all;
  if (finished)
    return result;
  too_costly_.insert(call);
  state_ = std::move(before);
  return std::nullopt;
}

Value Interpreter::invoke(const clang::FunctionDecl& definition, Value self, llvm::ArrayRef<Value> arguments,
                          Origin origin) {
  const bool irregular = hasIrregularJumps(definition);
  const State entry = irregular ? state_ : State();
  const long jumps_before = jumps_;
  frames_.emplace_back().function = &definition;
  frame().self = self;
  for (const auto [parameter, argument] : llvm::zip(definition.parameters(), arguments)) {
    const Address& address = objectFor(parameter, origin);
    memory_.store(state_.contents, address, argument);
    if (observer_.isSpoiled(*parameter))
      memory_.freeze(address, Value());
    else if (observer_.neverChanges(*parameter))
      memory_.freeze(address);
  }
  if (const auto* constructor = llvm::dyn_cast<clang::CXXConstructorDecl>(&definition);
      constructor != nullptr && self.address != nullptr)
    for (const clang::CXXCtorInitializer* initializer : constructor->inits()) {
      const Address* target = self.address;
      if (const clang::IndirectFieldDecl* nested = initializer->getIndirectMember())
        for (const clang::NamedDecl* link : nested->chain())
          target = memory_.at(*target, {llvm::cast<clang::FieldDecl>(link)});
      else if (initializer->isMemberInitializer())
        target = memory_.at(*target, {initializer->getMember()});
      initialize(*target, initializer->getInit(), initializer->isBaseInitializer());
    }
  execute(definition.getBody());
  state_.result = {};
  joinAll(std::move(frame().returned));
  if (irregular) {
    // Some path may have been missed, so nothing that the call could reach is known.
    state_ = entry;
    state_.result = {};
    passOutOfSight(nullptr, self, {}, arguments);
  }

  const Value result = std::exchange(state_.result, {});
  memory_.release(state_.contents, llvm::to_vector(llvm::make_second_range(frame().objects)), result);
  frames_.pop_back();
  jumps_ = jumps_before;
  return result;
}

void Interpreter::passOutOfSight(const clang::FunctionDecl* callee, Value self,
                                 llvm::ArrayRef<const clang::Expr*> written, llvm::ArrayRef<Value> arguments) {
  const Role role = callee != nullptr ? observer_.roleOf(*callee) : Role::helper;
  if (role == Role::launching)
    observer_.onLost(*callee);
  const auto* method = llvm::dyn_cast_or_null<clang::CXXMethodDecl>(callee);
  lose(method != nullptr && method->isConst() ? load(self) : self);
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    const Value argument = arguments[index];
    const bool only_read =
        index < written.size() && pointsToConstant(*written[index]) && argument.address != nullptr;
    if (role != Role::runtime) {
      lose(only_read ? load(argument) : argument);
    } else if (argument.address != nullptr && !only_read) {
      Address filled = *argument.address;
      if (!filled.path.empty() && filled.path.back().index != nullptr)
        filled.path.pop_back();
      memory_.store(state_.contents, filled, {});
    }
  }
  // The library's templates can call back into the program, but only through what they were given.
  const auto is_callable = [](const clang::Expr* argument) {
    const clang::CXXRecordDecl* record = argument->getType()->getAsCXXRecordDecl();
    return (record != nullptr && record->isLambda()) || argument->getType()->isFunctionPointerType();
  };
  const bool calls_back = llvm::any_of(written, is_callable) ||
                          (callee != nullptr && callee->getOverloadedOperator() == clang::OO_Call);
  if (role == Role::launching || role == Role::helper || (role != Role::runtime && calls_back))
    memory_.forgetExternals(state_.contents);
}

} // namespace culens
