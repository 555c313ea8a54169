#include "analyzer/launches/function_graph.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/Mangle.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>

namespace culens {
namespace {

using clang::FunctionDecl;
using llvm::dyn_cast;

bool isKernel(const FunctionDecl& function) {
  return function.getMostRecentDecl()->hasAttr<clang::CUDAGlobalAttr>();
}

/// Collects the user's functions, with the instantiations of templates and the bodies of lambdas.
class UserFunctions : public clang::DynamicRecursiveASTVisitor {
public:
  explicit UserFunctions(Places& places) : places_(places) { ShouldVisitTemplateInstantiations = true; }

  bool TraverseDecl(clang::Decl* declaration) override {
    const bool wanted =
        declaration != nullptr && (llvm::isa<clang::TranslationUnitDecl, clang::LinkageSpecDecl>(declaration) ||
                                   places_.isUsers(declaration->getLocation()));
    return !wanted || clang::DynamicRecursiveASTVisitor::TraverseDecl(declaration);
  }

  bool VisitFunctionDecl(FunctionDecl* function) override {
    if (!function->isDependentContext() && !function->isInvalidDecl())
      found_.insert(function->getCanonicalDecl());
    return true;
  }

  bool VisitLambdaExpr(clang::LambdaExpr* lambda) override {
    if (const clang::FunctionTemplateDecl* generic = lambda->getDependentCallOperator())
      for (FunctionDecl* instance : generic->specializations())
        TraverseDecl(instance);
    return VisitFunctionDecl(lambda->getCallOperator());
  }

  [[nodiscard]] const llvm::SetVector<const FunctionDecl*>& found() const { return found_; }

private:
  Places& places_;
  llvm::SetVector<const FunctionDecl*> found_;
};

const FunctionDecl* functionNamedBy(const clang::Stmt& statement) {
  const clang::ValueDecl* named = nullptr;
  if (const auto* reference = dyn_cast<clang::DeclRefExpr>(&statement))
    named = reference->getDecl();
  else if (const auto* member = dyn_cast<clang::MemberExpr>(&statement))
    named = member->getMemberDecl();
  else if (const auto* construction = dyn_cast<clang::CXXConstructExpr>(&statement))
    named = construction->getConstructor();
  const auto* function = llvm::dyn_cast_or_null<FunctionDecl>(named);
  return function != nullptr ? function->getCanonicalDecl() : nullptr;
}

std::vector<const clang::Stmt*> codeOf(const FunctionDecl& function) {
  const FunctionDecl* definition = nullptr;
  std::vector<const clang::Stmt*> code{function.getBody(definition)};
  if (const auto* constructor = llvm::dyn_cast_or_null<clang::CXXConstructorDecl>(definition))
    for (const clang::CXXCtorInitializer* initializer : constructor->inits())
      code.push_back(initializer->getInit());
  return code;
}

/// The closing brace, found by lexing, since the parser skips kernels' bodies.
clang::SourceLocation endOfBody(const clang::ASTContext& context, clang::SourceLocation name) {
  const clang::SourceManager& sources = context.getSourceManager();
  if (name.isMacroID())
    return sources.getExpansionRange(name).getEnd();
  const auto [file, offset] = sources.getDecomposedLoc(name);
  const llvm::StringRef text = sources.getBufferData(file);
  clang::Lexer lexer(sources.getLocForStartOfFile(file), context.getLangOpts(), text.begin(),
                     text.begin() + offset, text.end());
  int parentheses = 0;
  int braces = 0;
  for (clang::Token token{}; !lexer.LexFromRawLexer(token) || token.isNot(clang::tok::eof);) {
    if (braces == 0)
      parentheses +=
          static_cast<int>(token.is(clang::tok::l_paren)) - static_cast<int>(token.is(clang::tok::r_paren));
    if (parentheses == 0 && token.is(clang::tok::l_brace))
      ++braces;
    if (parentheses == 0 && token.is(clang::tok::r_brace) && --braces == 0)
      return token.getLocation();
  }
  return name;
}

} // namespace

RuntimeCall runtimeCallOf(const FunctionDecl& function) {
  llvm::StringRef name = function.getIdentifier() != nullptr ? function.getName() : "";
  name.consume_back("_ptsz");
  if (name == "cudaLaunchKernel" || name == "cudaLaunchCooperativeKernel")
    return RuntimeCall::launch;
  if (name == "cudaLaunchKernelEx" || name == "cudaLaunchKernelExC")
    return RuntimeCall::launch_with_config;
  if (name == "cudaFuncSetAttribute" || name == "cuFuncSetAttribute" || name == "cudaKernelSetAttributeForDevice")
    return RuntimeCall::set_attribute;
  return RuntimeCall::none;
}

FunctionGraph::FunctionGraph(clang::ASTContext& context, Places& places) : context_(context), places_(places) {
  UserFunctions functions(places);
  functions.TraverseAST(context);
  for (const FunctionDecl* function : functions.found()) {
    if (isKernel(*function))
      indexOf(*function);
    for (const clang::Stmt* code : codeOf(*function))
      scanUserCode(code, *function);
  }
  for (std::size_t next = 0; next < launching_.size(); ++next)
    for (const FunctionDecl* caller : nodes_[launching_[next]].callers)
      launching_.insert(caller);
}

void FunctionGraph::scanUserCode(const clang::Stmt* statement, const FunctionDecl& owner) {
  // A lambda's body is a function of its own.
  if (statement == nullptr || llvm::isa<clang::LambdaExpr, clang::UnaryExprOrTypeTraitExpr>(statement))
    return;
  if (llvm::isa<clang::CUDAKernelCallExpr>(statement))
    launching_.insert(&owner);
  const FunctionDecl* named = functionNamedBy(*statement);
  const clang::Expr* callee = nullptr;
  if (const auto* call = dyn_cast<clang::CallExpr>(statement);
      call != nullptr && call->getDirectCallee() != nullptr) {
    named = call->getDirectCallee()->getCanonicalDecl();
    // A member's callee holds the object, which still has to be scanned; that member is not "address taken".
    callee = llvm::isa<clang::CXXMemberCallExpr>(call) ? nullptr : call->getCallee();
  }

  if (named != nullptr && isKernel(*named)) {
    noteUse(*named, statement->getBeginLoc());
    launching_.insert(&owner);
  } else if (named != nullptr && runtimeCallOf(*named) != RuntimeCall::none) {
    launching_.insert(&owner);
  } else if (named != nullptr && !places_.isUsers(named->getLocation())) {
    scanLibrary(*named, statement->getBeginLoc());
  } else if (named != nullptr && llvm::isa<clang::DeclRefExpr>(statement)) {
    nodes_[named].address_taken = true;
  } else if (named != nullptr && named != &owner) {
    nodes_[named].callers.insert(&owner);
  }
  for (const clang::Stmt* child : statement->children())
    if (child != callee)
      scanUserCode(child, owner);
}

void FunctionGraph::scanLibrary(const FunctionDecl& start, clang::SourceLocation use) {
  std::vector<const clang::Stmt*> pending;
  const auto enter = [&](const FunctionDecl& function) {
    if (isKernel(function))
      noteUse(function, use);
    else if (!places_.isUsers(function.getLocation()) && scanned_library_.insert(&function).second)
      llvm::append_range(pending, codeOf(function));
  };
  for (enter(start); !pending.empty();) {
    const clang::Stmt* statement = pending.back();
    pending.pop_back();
    if (statement == nullptr)
      continue;
    if (const FunctionDecl* named = functionNamedBy(*statement))
      enter(*named);
    llvm::append_range(pending, statement->children());
  }
}

void FunctionGraph::noteUse(const FunctionDecl& kernel, clang::SourceLocation use) {
  if (kernel.isDependentContext())
    return;
  if (clang::SourceLocation& first = kernels_[kernel.getCanonicalDecl()]; first.isInvalid())
    first = use;
}

bool FunctionGraph::leadsToLaunch(const FunctionDecl& function) const {
  return launching_.contains(function.getCanonicalDecl());
}

std::vector<const FunctionDecl*> FunctionGraph::entryPoints() const {
  std::vector<const FunctionDecl*> entries;
  for (const FunctionDecl* function : launching_) {
    const Node node = nodes_.lookup(function);
    const auto* method = dyn_cast<clang::CXXMethodDecl>(function);
    if (node.callers.empty() || node.address_taken || (method != nullptr && method->isVirtual()))
      entries.push_back(function);
  }
  return entries;
}

std::size_t FunctionGraph::indexOf(const FunctionDecl& kernel) {
  const auto* entry = kernels_.try_emplace(kernel.getCanonicalDecl()).first;
  return static_cast<std::size_t>(entry - kernels_.begin());
}

std::vector<SourceKernel> FunctionGraph::describeKernels() const {
  const std::unique_ptr<clang::MangleContext> mangler(context_.createMangleContext());
  std::vector<SourceKernel> described;
  for (const auto& [function, use] : kernels_) {
    SourceKernel& kernel = described.emplace_back();
    llvm::raw_string_ostream name(kernel.mangled);
    if (mangler->shouldMangleDeclName(function))
      mangler->mangleName(clang::GlobalDecl(function, clang::KernelReferenceKind::Kernel), name);
    else
      name << function->getName();

    const FunctionDecl* pattern = function->getTemplateInstantiationPattern();
    const FunctionDecl* definition = (pattern != nullptr ? pattern : function)->getDefinition();
    kernel.defined = definition != nullptr;
    const clang::SourceLocation location = (kernel.defined ? definition : function)->getLocation();
    const Place place = places_.placeOf(location);
    kernel.file = place.file;
    kernel.line = place.line;
    kernel.end_line = kernel.defined ? places_.placeOf(endOfBody(context_, location)).line : place.line;
    if (use.isValid()) {
      kernel.use_file = places_.placeOf(use).file;
      kernel.use_line = places_.placeOf(use).line;
    }
  }
  return described;
}

} // namespace culens
