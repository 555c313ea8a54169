#include "analyzer/launches/variable_uses.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>
#include <clang/Basic/CharInfo.h>
#include <clang/Basic/SourceManager.h>

namespace culens {
namespace {

bool refersToConstant(const clang::Expr& expression) {
  const clang::QualType type = expression.getType();
  return expression.isGLValue() ? type.isConstQualified()
                                : type->isPointerType() && type->getPointeeType().isConstQualified();
}

/// Whether a statement only reads its operands, given whether it is only read itself.
bool onlyReadsOperands(const clang::Stmt& statement, bool only_read) {
  if (const auto* cast = llvm::dyn_cast<clang::CastExpr>(&statement)) {
    const clang::CastKind kind = cast->getCastKind();
    return kind == clang::CK_LValueToRValue || kind == clang::CK_ToVoid || refersToConstant(*cast) ||
           (only_read && (kind == clang::CK_NoOp || kind == clang::CK_ArrayToPointerDecay));
  }
  if (const auto* member = llvm::dyn_cast<clang::MemberExpr>(&statement))
    return only_read && llvm::isa<clang::FieldDecl>(member->getMemberDecl());
  if (const auto* construction = llvm::dyn_cast<clang::CXXConstructExpr>(&statement))
    return construction->getConstructor()->isTrivial();
  return llvm::isa<clang::UnaryExprOrTypeTraitExpr>(statement) ||
         (only_read &&
          llvm::isa<clang::ParenExpr, clang::ConditionalOperator, clang::ArraySubscriptExpr>(statement));
}

/// The words from the start of the statement at `offset` to its end.
llvm::StringSet<> wordsAround(llvm::StringRef text, std::size_t offset) {
  const std::size_t start = text.take_front(offset).find_last_of(";}");
  llvm::StringRef rest = text.slice(start == llvm::StringRef::npos ? 0 : start, text.find(';', offset));
  const auto is_letter = [](char c) { return clang::isAsciiIdentifierContinue(static_cast<unsigned char>(c)); };
  llvm::StringSet<> words;
  for (rest = rest.drop_until(is_letter); !rest.empty(); rest = rest.drop_while(is_letter).drop_until(is_letter))
    words.insert(rest.take_while(is_letter));
  return words;
}

const clang::Decl* functionAround(const clang::VarDecl& variable) {
  return llvm::dyn_cast_or_null<clang::FunctionDecl>(variable.getParentFunctionOrMethod());
}

} // namespace

VariableUses::VariableUses(clang::ASTContext& context, const FunctionGraph& graph, Places& places,
                           const std::vector<clang::SourceLocation>& problems)
    : sources_(context.getSourceManager()), graph_(graph), places_(places) {
  for (const clang::SourceLocation place : problems)
    if (const auto [file, offset] = sources_.getDecomposedLoc(place); places.isUsers(place))
      problems_.push_back({place, wordsAround(sources_.getBufferData(file), offset)});
}

bool VariableUses::neverChanges(const clang::VarDecl& variable) {
  const clang::QualType type = variable.getType();
  if (type.isVolatileQualified() || type->isReferenceType())
    return false;
  if (type.isConstant(variable.getASTContext())) {
    const clang::CXXRecordDecl* record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
    return record == nullptr || !record->hasDefinition() || !record->hasMutableFields();
  }
  if (const clang::Decl* function = functionAround(variable)) {
    scan(*function);
  } else if (variable.isExternallyVisible() || !places_.isUsers(variable.getLocation()) ||
             variable.hasAttr<clang::CUDADeviceAttr>()) {
    return false;
  } else if (!std::exchange(scanned_all_, true)) {
    for (const clang::Decl* code : graph_.usersCode())
      scan(*code);
  }
  return !changed_.contains(variable.getCanonicalDecl());
}

void VariableUses::scan(const clang::Decl& code) {
  if (scanned_.insert(code.getCanonicalDecl()).second)
    for (const clang::Stmt* statement : codeOf(code))
      walk(statement, false);
}

void VariableUses::walk(const clang::Stmt* statement, bool only_read) {
  if (statement == nullptr)
    return;
  if (const auto* reference = llvm::dyn_cast<clang::DeclRefExpr>(statement)) {
    // A structured binding is a part of the variable that it comes from.
    const auto* binding = llvm::dyn_cast<clang::BindingDecl>(reference->getDecl());
    const clang::Decl* named = binding != nullptr ? binding->getDecomposedDecl() : reference->getDecl();
    if (!only_read && named != nullptr)
      changed_.insert(named->getCanonicalDecl());
  } else if (const auto* lambda = llvm::dyn_cast<clang::LambdaExpr>(statement)) {
    // A capture changes nothing by itself: the body shows what is done with it.
    for (const auto [capture, value] : llvm::zip(lambda->captures(), lambda->capture_inits()))
      if (lambda->isInitCapture(&capture))
        walk(value, false);
    if (const clang::FunctionTemplateDecl* generic = lambda->getDependentCallOperator())
      for (const clang::FunctionDecl* instance : generic->specializations())
        scan(*instance);
    else
      scan(*lambda->getCallOperator());
  } else if (const auto* loop = llvm::dyn_cast<clang::CXXForRangeStmt>(statement)) {
    const clang::QualType element = loop->getLoopVariable()->getType();
    walk(loop->getInit(), false);
    walk(loop->getRangeInit(), loop->getRangeInit()->getType()->isArrayType() &&
                                   (!element->isReferenceType() || element->getPointeeType().isConstQualified()));
    walk(loop->getBody(), false);
  } else {
    for (const clang::Stmt* child : statement->children())
      walk(child, onlyReadsOperands(*statement, only_read));
  }
}

bool VariableUses::holds(const clang::Decl& code, const Problem& problem) const {
  const clang::CharSourceRange range = sources_.getExpansionRange(code.getSourceRange());
  return range.getBegin() <= problem.place && problem.place <= range.getEnd();
}

bool VariableUses::isSpoiled(const clang::VarDecl& variable) const {
  const clang::Decl* function = functionAround(variable);
  return variable.getIdentifier() != nullptr && !variable.getType().isConstQualified() &&
         llvm::any_of(problems_, [&](const Problem& problem) {
           return problem.names.contains(variable.getName()) && (function == nullptr || holds(*function, problem));
         });
}

bool VariableUses::isSpoiled(const clang::FunctionDecl& function) const {
  return llvm::any_of(problems_, [&](const Problem& problem) { return holds(function, problem); });
}

} // namespace culens
