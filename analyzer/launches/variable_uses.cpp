#include "analyzer/launches/variable_uses.h"

#include <clang/AST/ExprCXX.h>

namespace culens {
namespace {

using llvm::dyn_cast;
using llvm::isa;

/// What the surrounding code may do with the object that an expression refers to.
enum class Use : std::uint8_t { read, assign, anything };

bool refersToConst(const clang::Expr& expression) {
  const clang::QualType type = expression.getType();
  return expression.isGLValue() ? type.isConstQualified()
                                : type->isPointerType() && type->getPointeeType().isConstQualified();
}

class UseFinder {
public:
  VariableUses run(const clang::Stmt* code) {
    walk(code, Use::anything);
    // A jump, or a lambda that runs at some other time, breaks the order in which values are followed.
    for (const clang::ValueDecl* variable : uses_.assigned)
      if (has_goto_ || in_lambdas_.contains(variable))
        uses_.escaped.insert(variable);
    return std::move(uses_);
  }

private:
  void note(const clang::ValueDecl* variable, Use use) {
    uses_.mentioned.insert(variable);
    if (lambda_depth_ > 0)
      in_lambdas_.insert(variable);
    if (use == Use::assign)
      uses_.assigned.insert(variable);
    if (use == Use::anything && !variable->getType().getNonReferenceType().isConstQualified())
      uses_.escaped.insert(variable);
  }

  /// The use that an expression makes of its operands, given the use made of it.
  static Use useOfOperands(const clang::Stmt& statement, Use use) {
    if (const auto* cast = dyn_cast<clang::CastExpr>(&statement)) {
      if (cast->getCastKind() == clang::CK_LValueToRValue || cast->getCastKind() == clang::CK_ToVoid ||
          refersToConst(*cast))
        return Use::read;
      return cast->getCastKind() == clang::CK_NoOp ? use : Use::anything;
    }
    if (const auto* member = dyn_cast<clang::MemberExpr>(&statement))
      return isa<clang::FieldDecl>(member->getMemberDecl()) && !member->isArrow() ? use : Use::anything;
    if (const auto* unary = dyn_cast<clang::UnaryOperator>(&statement)) {
      if (unary->isIncrementDecrementOp())
        return Use::assign;
      return unary->getOpcode() == clang::UO_AddrOf && use == Use::read ? Use::read : Use::anything;
    }
    if (isa<clang::ParenExpr>(statement))
      return use;
    if (const auto* construction = dyn_cast<clang::CXXConstructExpr>(&statement))
      return construction->getConstructor()->isTrivial() ? Use::read : Use::anything;
    if (isa<clang::ConditionalOperator>(statement))
      return use == Use::read ? Use::read : Use::anything;
    return isa<clang::UnaryExprOrTypeTraitExpr>(statement) ? Use::read : Use::anything;
  }

  void walk(const clang::Stmt* statement, Use use) {
    if (statement == nullptr)
      return;
    const auto* expression = dyn_cast<clang::Expr>(statement);
    const auto* binary = dyn_cast<clang::BinaryOperator>(statement);
    has_goto_ = has_goto_ || isa<clang::GotoStmt, clang::IndirectGotoStmt>(statement);
    if (const clang::ValueDecl* variable = expression != nullptr ? variableNamedBy(*expression) : nullptr) {
      note(variable, use);
    } else if (isa<clang::CXXThisExpr>(statement)) {
      uses_.this_escaped = uses_.this_escaped || (use != Use::read && !refersToConst(*expression));
    } else if (const auto* lambda = dyn_cast<clang::LambdaExpr>(statement)) {
      walkLambda(*lambda);
    } else if (const clang::Expr* argument = forwardedArgument(*statement)) {
      walk(argument, use == Use::read ? Use::read : Use::anything);
    } else if (const auto [target, value] = plainAssignment(*statement); target != nullptr) {
      walk(target, Use::assign);
      walk(value, Use::read);
    } else if (binary != nullptr && binary->isCompoundAssignmentOp()) {
      walk(binary->getLHS(), Use::assign);
      walk(binary->getRHS(), Use::anything);
    } else {
      for (const clang::Stmt* child : statement->children())
        walk(child, useOfOperands(*statement, use));
    }
  }

  void walkLambda(const clang::LambdaExpr& lambda) {
    for (const auto [capture, value] : llvm::zip(lambda.captures(), lambda.capture_inits()))
      if (lambda.isInitCapture(&capture))
        walk(value, Use::anything);
    ++lambda_depth_;
    walk(lambda.getBody(), Use::anything);
    --lambda_depth_;
  }

  VariableUses uses_;
  llvm::DenseSet<const clang::ValueDecl*> in_lambdas_;
  int lambda_depth_ = 0;
  bool has_goto_ = false;
};

} // namespace

VariableUses findVariableUses(const clang::Stmt* code) { return UseFinder().run(code); }

const clang::ValueDecl* variableNamedBy(const clang::Expr& expression) {
  if (const auto* reference = dyn_cast<clang::DeclRefExpr>(&expression))
    return dyn_cast<clang::VarDecl>(reference->getDecl());
  const auto* member = dyn_cast<clang::MemberExpr>(&expression);
  if (member == nullptr || !isa<clang::CXXThisExpr>(member->getBase()->IgnoreParenImpCasts()))
    return nullptr;
  return dyn_cast<clang::FieldDecl>(member->getMemberDecl());
}

const clang::Expr* forwardedArgument(const clang::Stmt& statement) {
  const auto* call = dyn_cast<clang::CallExpr>(&statement);
  const clang::FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : nullptr;
  if (callee == nullptr || call->getNumArgs() != 1 || !callee->isInStdNamespace() ||
      callee->getIdentifier() == nullptr)
    return nullptr;
  return callee->getName() == "move" || callee->getName() == "forward" ? call->getArg(0) : nullptr;
}

std::pair<const clang::Expr*, const clang::Expr*> plainAssignment(const clang::Stmt& statement) {
  if (const auto* binary = dyn_cast<clang::BinaryOperator>(&statement);
      binary != nullptr && binary->getOpcode() == clang::BO_Assign)
    return {binary->getLHS(), binary->getRHS()};
  const auto* call = dyn_cast<clang::CXXOperatorCallExpr>(&statement);
  if (call != nullptr && call->getOperator() == clang::OO_Equal && call->getDirectCallee() != nullptr &&
      call->getDirectCallee()->isTrivial())
    return {call->getArg(0), call->getArg(1)};
  return {};
}

} // namespace culens
