#include "analyzer/launches/function_graph.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/ExprCXX.h>
#include <llvm/ADT/StringSwitch.h>

namespace culens {
namespace {

using clang::FunctionDecl;
using llvm::dyn_cast;

/// A global number cannot hold a kernel, and a constant one runs no code.
bool isGlobalWithCode(const clang::VarDecl& variable) {
  return variable.hasGlobalStorage() && !variable.isStaticLocal() && !variable.isTemplated() &&
         variable.getAnyInitializer() != nullptr &&
         (!variable.getType()->isArithmeticType() || !variable.hasConstantInitialization());
}

/// Collects the user's functions and global variables, with the instantiations of templates and the bodies of
/// lambdas.
class UsersDeclarations : public clang::DynamicRecursiveASTVisitor {
public:
  UsersDeclarations(Places& places, llvm::SetVector<const clang::Decl*>& code,
                    std::vector<const clang::TypedefNameDecl*>& aliases)
      : places_(places), code_(code), aliases_(aliases) {
    ShouldVisitTemplateInstantiations = true;
  }

  bool TraverseDecl(clang::Decl* declaration) override {
    const bool wanted =
        declaration != nullptr && (llvm::isa<clang::TranslationUnitDecl, clang::LinkageSpecDecl>(declaration) ||
                                   places_.isUsers(declaration->getLocation()));
    return !wanted || clang::DynamicRecursiveASTVisitor::TraverseDecl(declaration);
  }

  // Types hold no code that runs, and those of template libraries are vast.
  bool TraverseTypeLoc(clang::TypeLoc /*type*/, bool /*qualifier*/) override { return true; }
  bool TraverseType(clang::QualType /*type*/, bool /*qualifier*/) override { return true; }

  bool VisitFunctionDecl(FunctionDecl* function) override {
    if (!function->isDependentContext() && !function->isInvalidDecl())
      code_.insert(function->getCanonicalDecl());
    return true;
  }

  bool VisitVarDecl(clang::VarDecl* variable) override {
    if (isGlobalWithCode(*variable))
      code_.insert(variable->getCanonicalDecl());
    return true;
  }

  bool VisitTypedefNameDecl(clang::TypedefNameDecl* alias) override {
    if (!alias->isTemplated() && !alias->isInvalidDecl() && places_.isOwn(alias->getLocation()))
      aliases_.push_back(alias);
    return true;
  }

  bool VisitLambdaExpr(clang::LambdaExpr* lambda) override {
    if (const clang::FunctionTemplateDecl* generic = lambda->getDependentCallOperator())
      for (FunctionDecl* instance : generic->specializations())
        TraverseDecl(instance);
    return VisitFunctionDecl(lambda->getCallOperator());
  }

private:
  Places& places_;
  llvm::SetVector<const clang::Decl*>& code_;
  std::vector<const clang::TypedefNameDecl*>& aliases_;
};

const clang::Decl* codeNamedBy(const clang::Stmt& statement) {
  const clang::ValueDecl* named = nullptr;
  if (const auto* reference = dyn_cast<clang::DeclRefExpr>(&statement))
    named = reference->getDecl();
  else if (const auto* member = dyn_cast<clang::MemberExpr>(&statement))
    named = member->getMemberDecl();
  else if (const auto* construction = dyn_cast<clang::CXXConstructExpr>(&statement))
    named = construction->getConstructor();
  const auto* variable = llvm::dyn_cast_or_null<clang::VarDecl>(named);
  const bool has_code = variable != nullptr ? isGlobalWithCode(*variable)
                                            : llvm::isa_and_nonnull<FunctionDecl>(named) && !named->isTemplated();
  return has_code ? named->getCanonicalDecl() : nullptr;
}

/// Whether a kernel can run it: it has a call operator for the device, or a static function only for the device.
bool isFunctor(const clang::CXXRecordDecl& record) {
  return record.isLambda() || llvm::any_of(record.decls(), [](const clang::Decl* member) {
           const auto* method = llvm::dyn_cast_or_null<clang::CXXMethodDecl>(member->getAsFunction());
           return method != nullptr && method->hasAttr<clang::CUDADeviceAttr>() &&
                  (method->getOverloadedOperator() == clang::OO_Call ||
                   (method->isStatic() && method->getReturnType()->isVoidType() &&
                    !method->hasAttr<clang::CUDAHostAttr>()));
         });
}

} // namespace

bool isKernel(const clang::Decl& declaration) {
  return declaration.getMostRecentDecl()->hasAttr<clang::CUDAGlobalAttr>();
}

llvm::StringRef identifierOf(const FunctionDecl& function) {
  return function.getIdentifier() != nullptr ? function.getName() : "";
}

RuntimeCall runtimeCallOf(const FunctionDecl& function) {
  llvm::StringRef name = identifierOf(function);
  name.consume_back("_ptsz");
  return llvm::StringSwitch<RuntimeCall>(name)
      .Case("cudaLaunchKernel", RuntimeCall::launch)
      .Case("cudaLaunchCooperativeKernel", RuntimeCall::cooperative_launch)
      .Case("cudaLaunchKernelEx", RuntimeCall::launch_with_config)
      .Case("cudaLaunchKernelExC", RuntimeCall::launch_with_config_and_array)
      .Case("cudaGraphAddKernelNode", RuntimeCall::add_graph_node)
      .Cases({"cudaGraphAddNode", "cudaGraphAddNode_v2"}, RuntimeCall::add_graph_node_of_any_kind)
      .Cases({"cudaFuncSetAttribute", "cuFuncSetAttribute", "cudaKernelSetAttributeForDevice"},
             RuntimeCall::set_attribute)
      .Default(RuntimeCall::none);
}

std::vector<const clang::Stmt*> codeOf(const clang::Decl& declaration) {
  if (const auto* variable = dyn_cast<clang::VarDecl>(&declaration))
    return {variable->getAnyInitializer()};
  const FunctionDecl* definition = nullptr;
  std::vector<const clang::Stmt*> code{declaration.getAsFunction()->getBody(definition)};
  if (const auto* constructor = llvm::dyn_cast_or_null<clang::CXXConstructorDecl>(definition))
    for (const clang::CXXCtorInitializer* initializer : constructor->inits())
      code.push_back(initializer->getInit());
  return code;
}

const clang::CXXRecordDecl* functorOf(const FunctionDecl& kernel) {
  const clang::TemplateArgumentList* arguments = kernel.getTemplateSpecializationArgs();
  // Among many arguments, a layout or a comparison can be called too, but is not what the kernel is for.
  constexpr unsigned few = 3;
  if (arguments == nullptr || arguments->size() > few)
    return nullptr;
  for (const clang::TemplateArgument& argument : arguments->asArray()) {
    const clang::CXXRecordDecl* record =
        argument.getKind() == clang::TemplateArgument::Type ? argument.getAsType()->getAsCXXRecordDecl() : nullptr;
    if (record != nullptr && record->hasDefinition() &&
        (isFunctor(*record->getDefinition()) ||
         !record->forallBases([](const clang::CXXRecordDecl* base) { return !isFunctor(*base); })))
      return record->getDefinition();
  }
  return nullptr;
}

const FunctionDecl* writtenDefinitionOf(const FunctionDecl& kernel) {
  const FunctionDecl* pattern = kernel.getTemplateInstantiationPattern();
  return (pattern != nullptr ? pattern : &kernel)->getDefinition();
}

clang::SourceLocation definitionPlaceOf(const FunctionDecl& kernel) {
  const FunctionDecl* definition = writtenDefinitionOf(kernel);
  return (definition != nullptr ? definition : &kernel)->getLocation();
}

FunctionGraph::FunctionGraph(clang::ASTContext& context, Places& places) : places_(places) {
  UsersDeclarations(places, users_code_, own_aliases_).TraverseAST(context);
  reached_ = users_code_;
  for (std::size_t next = 0; next < reached_.size();) // It grows on the way.
    scan(*reached_[next++]);
  with_kernels_.insert_range(kernels_);
  for (llvm::SetVector<const clang::Decl*>* found : {&launching_, &with_kernels_})
    for (std::size_t next = 0; next < found->size(); ++next)
      for (const Reference& reference : referencesTo(*(*found)[next]))
        found->insert(reference.from);
}

void FunctionGraph::scan(const clang::Decl& owner) {
  const FunctionDecl* function = owner.getAsFunction();
  if (isKernel(owner))
    indexOf(*function);
  if (isKernel(owner) || (function != nullptr && runtimeCallOf(*function) != RuntimeCall::none))
    launching_.insert(&owner);
  for (std::vector<const clang::Stmt*> pending = codeOf(owner); !pending.empty();) {
    const clang::Stmt* statement = pending.back();
    pending.pop_back();
    if (statement == nullptr || llvm::isa<clang::UnaryExprOrTypeTraitExpr>(statement))
      continue;
    if (llvm::isa<clang::CUDAKernelCallExpr>(statement)) {
      launching_.insert(&owner);
      with_launch_syntax_.insert(&owner);
    }
    if (const clang::Decl* named = codeNamedBy(*statement); named != nullptr && named != &owner) {
      references_[named].push_back({&owner, named, statement->getBeginLoc()});
      reached_.insert(named);
    }
    // A lambda's body is a function of its own.
    if (const auto* lambda = dyn_cast<clang::LambdaExpr>(statement))
      llvm::append_range(pending, lambda->capture_inits());
    else if (const auto* argument = dyn_cast<clang::CXXDefaultArgExpr>(statement))
      pending.push_back(argument->getExpr());
    else if (const auto* member = dyn_cast<clang::CXXDefaultInitExpr>(statement))
      pending.push_back(member->getExpr());
    else
      llvm::append_range(pending, statement->children());
  }
}

llvm::ArrayRef<FunctionGraph::Reference> FunctionGraph::referencesTo(const clang::Decl& declaration) const {
  const auto found = references_.find(declaration.getCanonicalDecl());
  return found != references_.end() ? llvm::ArrayRef<Reference>(found->second) : llvm::ArrayRef<Reference>();
}

bool FunctionGraph::leadsToLaunch(const clang::Decl& declaration) const {
  return launching_.contains(declaration.getCanonicalDecl());
}

std::vector<const clang::Decl*> FunctionGraph::launching() const {
  std::vector<const clang::Decl*> found;
  for (const clang::Decl* code : reached_)
    if (launching_.contains(code) && !places_.isToolkits(code->getLocation()) &&
        (!isKernel(*code) || with_launch_syntax_.contains(code)))
      found.push_back(code);
  return found;
}

std::vector<const clang::Decl*> FunctionGraph::entryPoints() const {
  std::vector<const clang::Decl*> entries = launching();
  std::erase_if(entries, [&](const clang::Decl* code) {
    const auto* method = dyn_cast<clang::CXXMethodDecl>(code);
    if (llvm::isa<clang::VarDecl>(code) || isKernel(*code) || (method != nullptr && method->isVirtual()))
      return false;
    // A header's helper that nothing calls never runs, and to follow it would only add launches of no kernel.
    if (referencesTo(*code).empty())
      return code->getAsFunction()->isInlined() &&
             (places_.isLibrarys(code->getLocation()) || !with_kernels_.contains(code));
    return llvm::any_of(referencesTo(*code), [&](const Reference& reference) {
      return !places_.isToolkits(reference.from->getLocation());
    });
  });
  return entries;
}

std::size_t FunctionGraph::indexOf(const FunctionDecl& kernel) {
  const auto [entry, is_new] = kernel_positions_.try_emplace(kernel.getCanonicalDecl(), kernels_.size());
  if (is_new)
    kernels_.push_back(kernel.getCanonicalDecl());
  return entry->second;
}

bool FunctionGraph::isBorrowed(const FunctionDecl& kernel) const {
  const clang::SourceLocation place = definitionPlaceOf(kernel);
  const clang::CXXRecordDecl* functor = functorOf(kernel);
  // A functor that is written beside the kernel in the user's own file is just a part of that kernel.
  return places_.isLibrarys(place) ||
         (functor != nullptr && (!places_.isOwn(place) || !places_.isInSameFile(place, functor->getLocation())));
}

bool FunctionGraph::canStandFor(const FunctionDecl& kernel, clang::SourceLocation place) const {
  if (!isBorrowed(kernel))
    return !places_.isLibrarys(place);
  const clang::SourceLocation definition = definitionPlaceOf(kernel);
  // In a library that lies under the project's root, only the unit's own files are known to be the user's.
  return !places_.isInSameFile(place, definition) &&
         (places_.isLibrarys(definition) ? !places_.isLibrarys(place) : places_.isOwn(place));
}

std::optional<FunctionGraph::Reference> FunctionGraph::useOf(const FunctionDecl& kernel) const {
  if (!isBorrowed(kernel))
    return std::nullopt;
  llvm::SetVector<const clang::Decl*> seen;
  seen.insert(kernel.getCanonicalDecl());
  for (std::size_t next = 0; next < seen.size(); ++next) {
    std::optional<Reference> first;
    for (const Reference& reference : referencesTo(*seen[next])) {
      seen.insert(reference.from);
      if ((!first || reference.place < first->place) && canStandFor(kernel, reference.place))
        first = reference;
    }
    if (first)
      return first;
  }
  return std::nullopt;
}

} // namespace culens
