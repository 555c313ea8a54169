#include "analyzer/launches/kernel_description.h"

#include "analyzer/launches/parameters.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/Mangle.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>
#include <llvm/ADT/StringExtras.h>

namespace culens {
namespace {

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

/// Writes `Kernel::template_arguments`.
class TemplateParameterNames {
public:
  OptionalText of(const clang::FunctionDecl& kernel) {
    addFunction(&kernel);
    return text_.empty() ? std::nullopt : OptionalText(text_);
  }

private:
  void addFunction(const clang::FunctionDecl* function) {
    if (const auto* primary = function != nullptr ? function->getPrimaryTemplate() : nullptr)
      add(*primary, function->getTemplateSpecializationArgs()->asArray());
  }

  void add(const clang::TemplateDecl& pattern, llvm::ArrayRef<clang::TemplateArgument> arguments) {
    if (seen_.insert(pattern.getCanonicalDecl()).second) {
      // A template's first declaration often leaves the names out.
      const clang::TemplateParameterList* named = pattern.getTemplateParameters();
      for (const clang::Decl* other : pattern.redecls())
        if (const auto* list = llvm::cast<clang::TemplateDecl>(other)->getTemplateParameters();
            countNames(*list) > countNames(*named))
          named = list;
      text_ += (text_.empty() ? "" : ";") + pattern.getNameAsString();
      for (char separator = '='; const clang::NamedDecl* parameter : *named)
        text_ += std::exchange(separator, ',') + parameter->getNameAsString() +
                 (parameter->isParameterPack() ? "..." : "");
    }
    addArguments(arguments);
  }

  void addArguments(llvm::ArrayRef<clang::TemplateArgument> arguments) {
    for (const clang::TemplateArgument& argument : arguments)
      if (argument.getKind() == clang::TemplateArgument::Pack)
        addArguments(argument.getPackAsArray());
      else if (argument.getKind() == clang::TemplateArgument::Integral)
        addEnumerator(argument);
      else if (argument.getKind() == clang::TemplateArgument::Declaration)
        addFunction(argument.getAsDecl()->getAsFunction());
      else if (argument.getKind() == clang::TemplateArgument::Type)
        if (const auto* instance = llvm::dyn_cast_or_null<clang::ClassTemplateSpecializationDecl>(
                argument.getAsType()->getAsCXXRecordDecl());
            instance != nullptr && seen_.insert(instance).second)
          add(*instance->getSpecializedTemplate(), instance->getTemplateArgs().asArray());
  }

  void addEnumerator(const clang::TemplateArgument& argument) {
    const clang::EnumDecl* type = argument.getIntegralType()->getAsEnumDecl();
    if (type == nullptr)
      return;
    for (const clang::EnumConstantDecl* enumerator : type->enumerators())
      if (llvm::APSInt::isSameValue(enumerator->getInitVal(), argument.getAsIntegral())) {
        const clang::NamedDecl* alias = type->getTypedefNameForAnonDecl();
        if (seen_.insert(enumerator).second)
          text_ += ";(" + (alias != nullptr ? alias : type)->getNameAsString() + ")" +
                   llvm::toString(enumerator->getInitVal(), 10) + "=" + enumerator->getNameAsString();
        return;
      }
  }

  static std::ptrdiff_t countNames(const clang::TemplateParameterList& list) {
    return llvm::count_if(list,
                          [](const clang::NamedDecl* parameter) { return parameter->getIdentifier() != nullptr; });
  }

  std::string text_;
  llvm::DenseSet<const clang::Decl*> seen_;
};

/// A template that derives from its only argument, as in `template <class K> struct OnlyOnHopper : K`, says less
/// than that argument.
const clang::CXXRecordDecl* withoutGuards(const clang::CXXRecordDecl* functor) {
  while (const auto* guard = llvm::dyn_cast_or_null<clang::ClassTemplateSpecializationDecl>(functor)) {
    const llvm::ArrayRef<clang::TemplateArgument> arguments = guard->getTemplateArgs().asArray();
    const clang::CXXRecordDecl* inner =
        arguments.size() == 1 && arguments[0].getKind() == clang::TemplateArgument::Type
            ? arguments[0].getAsType()->getAsCXXRecordDecl()
            : nullptr;
    if (inner == nullptr || !guard->hasDefinition() || !guard->isDerivedFrom(inner))
      break;
    functor = inner;
  }
  return functor;
}

/// The user's name for the class whose member launches the kernel, or else for its functor, or else the functor's
/// own name.
OptionalText aliasOf(const clang::FunctionDecl& kernel, const FunctionGraph::Reference& use,
                     const FunctionGraph& graph) {
  const clang::CXXRecordDecl* guarded = functorOf(kernel);
  const clang::CXXRecordDecl* functor = withoutGuards(guarded);
  // A wrapper's member may be inherited, so a class that derives from the member's counts too.
  const auto* wrapper = llvm::dyn_cast<clang::CXXRecordDecl>(use.to->getDeclContext());
  for (const clang::CXXRecordDecl* wanted : {wrapper, guarded, functor})
    for (const clang::TypedefNameDecl* alias : graph.ownAliases())
      if (const clang::CXXRecordDecl* record = alias->getUnderlyingType()->getAsCXXRecordDecl();
          wanted != nullptr && record != nullptr && record->hasDefinition() &&
          (record->getCanonicalDecl() == wanted->getCanonicalDecl() ||
           (wanted == wrapper && record->isDerivedFrom(wanted))))
        return alias->getNameAsString();
  return functor != nullptr && functor->getIdentifier() != nullptr ? OptionalText(functor->getNameAsString())
                                                                   : std::nullopt;
}

} // namespace

std::vector<SourceKernel> describeKernels(clang::ASTContext& context, const FunctionGraph& graph,
                                          const Places& places) {
  const std::unique_ptr<clang::MangleContext> mangler(context.createMangleContext());
  std::vector<SourceKernel> described;
  for (const clang::FunctionDecl* function : graph.kernels()) {
    SourceKernel& kernel = described.emplace_back();
    llvm::raw_string_ostream name(kernel.mangled);
    if (mangler->shouldMangleDeclName(function))
      mangler->mangleName(clang::GlobalDecl(function, clang::KernelReferenceKind::Kernel), name);
    else
      name << function->getName();

    kernel.defined = writtenDefinitionOf(*function) != nullptr;
    const clang::SourceLocation location = definitionPlaceOf(*function);
    const Place place = places.placeOf(location);
    kernel.file = place.file;
    kernel.line = place.line;
    kernel.end_line = kernel.defined ? places.placeOf(endOfBody(context, location)).line : place.line;
    if (const auto use = graph.useOf(*function)) {
      kernel.use_file = places.placeOf(use->place).file;
      kernel.use_line = places.placeOf(use->place).line;
      kernel.alias = aliasOf(*function, *use, graph);
    }
    kernel.template_parameters = TemplateParameterNames().of(*function);
    for (ParameterPart& part : parameterPartsOf(*function))
      kernel.parameters.push_back(std::move(part.described));
  }
  return described;
}

} // namespace culens
