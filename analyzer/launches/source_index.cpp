#include "analyzer/launches/source_index.h"

#include "analyzer/launches/file_system.h"
#include "analyzer/launches/kernel_description.h"
#include "analyzer/launches/launch_tracer.h"
#include "analyzer/launches/nvcc_view.h"
#include "analyzer/support/machine.h"
#include "analyzer/support/text.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/Attr.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/HeaderSearchOptions.h>
#include <clang/Tooling/Tooling.h>
#include <llvm/Support/CrashRecoveryContext.h>

namespace culens {
namespace {

class ProblemCollector : public clang::DiagnosticConsumer {
public:
  explicit ProblemCollector(SourceIndex& index) : index_(index) {}

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& diagnostic) override {
    const bool located = diagnostic.hasSourceManager() && diagnostic.getLocation().isValid();
    // An error in a template comes with notes that point at the user's lines, which it spoils too.
    // nvcc takes a __shared__ variable with a constructor, such as a barrier, and no launch rests on one.
    if (level != clang::DiagnosticsEngine::Note)
      in_error_ =
          level >= clang::DiagnosticsEngine::Error && diagnostic.getID() != clang::diag::err_shared_var_init;
    if (in_error_ && located)
      places_.push_back(diagnostic.getSourceManager().getExpansionLoc(diagnostic.getLocation()));
    if (!in_error_ || index_.problem)
      return;
    llvm::SmallString<128> message;
    diagnostic.FormatDiagnostic(message);
    index_.problem = message.str().str();
    if (located) {
      const clang::PresumedLoc place = diagnostic.getSourceManager().getPresumedLoc(diagnostic.getLocation());
      *index_.problem +=
          " (" + fs::path(place.getFilename()).filename().string() + ":" + std::to_string(place.getLine()) + ")";
    }
  }

  [[nodiscard]] const std::vector<clang::SourceLocation>& places() const { return places_; }

private:
  SourceIndex& index_;
  std::vector<clang::SourceLocation> places_;
  bool in_error_ = false;
};

class Indexer : public clang::ASTConsumer {
public:
  Indexer(clang::CompilerInstance& compiler, const SourceRequest& request, const ProblemCollector& problems,
          SourceIndex& index)
      : request_(request), problems_(problems), index_(index), places_(compiler.getSourceManager(), request) {
    showNvccToUsers(compiler.getPreprocessor(), places_);
  }

  bool HandleTopLevelDecl(clang::DeclGroupRef /*declarations*/) override {
    return request_.cancellation == nullptr || !request_.cancellation->requested();
  }

  /// Most of a unit is device code and library code that launches nothing. Not reading it saves most of the time,
  /// and avoids most of what Clang rejects and nvcc accepts.
  bool shouldSkipFunctionBody(clang::Decl* declaration) override {
    const clang::FunctionDecl* function = declaration->getAsFunction();
    if (function == nullptr)
      return false;
    const bool is_users = places_.isUsers(function->getLocation());
    const bool on_device =
        function->hasAttr<clang::CUDAGlobalAttr>() ||
        (function->hasAttr<clang::CUDADeviceAttr>() && !function->hasAttr<clang::CUDAHostAttr>());
    if (on_device)
      return !is_users || !request_.relocatable;
    return !is_users && !places_.mayLaunch(function->getLocation()) &&
           (!function->isTemplated() || contains(places_.placeOf(function->getLocation()).file, "/c++/"));
  }

  void HandleTranslationUnit(clang::ASTContext& context) override {
    const clang::SourceManager& sources = context.getSourceManager();
    for (unsigned number = 0; number < sources.local_sloc_entry_size(); ++number)
      if (const auto& entry = sources.getLocalSLocEntry(number); entry.isFile())
        if (const auto file = entry.getFile().getContentCache().OrigEntry)
          index_.files[file->getName().str()] |= clang::SrcMgr::isSystem(entry.getFile().getFileCharacteristic());
    FunctionGraph graph(context, places_);
    traceLaunches(context, graph, places_, problems_.places(), index_);
    index_.kernels = describeKernels(context, graph, places_);
  }

private:
  const SourceRequest& request_;
  const ProblemCollector& problems_;
  SourceIndex& index_;
  Places places_;
};

class IndexAction : public clang::ASTFrontendAction {
public:
  IndexAction(const SourceRequest& request, const ProblemCollector& problems, SourceIndex& index)
      : request_(request), problems_(problems), index_(index) {}

protected:
  /// GCC has headers of its own that Clang lacks, such as omp.h. Clang names the C++ library from that folder.
  bool BeginInvocation(clang::CompilerInstance& compiler) override {
    clang::HeaderSearchOptions& search = compiler.getHeaderSearchOpts();
    for (const clang::HeaderSearchOptions::Entry& entry : search.UserEntries)
      if (const std::size_t up = entry.Path.find("/../../");
          up != std::string::npos && contains(entry.Path, "/gcc/") && contains(entry.Path, "/c++/")) {
        const std::string folder = entry.Path.substr(0, up) + "/include";
        search.AddPath(folder, clang::frontend::After, false, true);
        break;
      }
    return true;
  }

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef /*file*/) override {
    compiler.getFrontendOpts().SkipFunctionBodies = true;
    // After a missing header Clang would otherwise stop instantiating templates.
    compiler.getDiagnostics().setFatalsAsError(true);
    return std::make_unique<Indexer>(compiler, request_, problems_, index_);
  }

private:
  const SourceRequest& request_;
  const ProblemCollector& problems_;
  SourceIndex& index_;
};

/// The toolkit is given by nvcc's own include paths, since Clang does not recognize every layout of one.
std::vector<std::string> clangArguments(const SourceRequest& request) {
  std::vector<std::string> words{"clang++",
                                 "-fsyntax-only",
                                 "-x",
                                 "cuda",
                                 "--cuda-host-only",
                                 "-nocudainc",
                                 "-nocudalib",
                                 "-resource-dir",
                                 clangHeaderFolder().parent_path(),
                                 "-w",
                                 "-Wno-everything",
                                 "-ferror-limit=0",
                                 "-fno-caret-diagnostics",
                                 "-fno-spell-checking",
                                 "-Xclang",
                                 "-target-sdk-version=12.0",
                                 "-idirafter",
                                 placeholder_folder,
                                 "-include",
                                 "__clang_cuda_runtime_wrapper.h",
                                 "-include",
                                 "as_in_nvcc.h"};
  if (request.relocatable)
    words.emplace_back("-fgpu-rdc");
  llvm::append_range(words, flagsForClang(request));
  words.push_back(request.file);
  return words;
}

} // namespace

SourceIndex indexSource(const SourceRequest& request) {
  SourceIndex index;
  llvm::CrashRecoveryContext::Enable();
  const bool survived = llvm::CrashRecoveryContext().RunSafely([&] {
    ProblemCollector problems(index);
    const auto files = llvm::makeIntrusiveRefCnt<clang::FileManager>(
        clang::FileSystemOptions(), fileSystemAt(request.directory, request.overlay));
    clang::tooling::ToolInvocation invocation(
        clangArguments(request), std::make_unique<IndexAction>(request, problems, index), files.get());
    invocation.setDiagnosticConsumer(&problems);
    invocation.run();
  });
  return survived ? index : SourceIndex{.problem = "Clang crashed on it"};
}

fs::path clangHeaderFolder() { return helperFolder() / CULENS_CLANG_RESOURCE_DIR / "include"; }

} // namespace culens
