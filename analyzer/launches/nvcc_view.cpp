#include "analyzer/launches/nvcc_view.h"

#include <clang/Lex/Preprocessor.h>
#include <fmt/core.h>

namespace culens {
namespace {

/// The macro `__culens_nvccNAME` holds what NAME is for nvcc. Without one, nvcc does not define NAME.
constexpr std::string_view for_nvcc = "__culens_nvcc";
constexpr std::array<std::string_view, 2> front_end_macros{"__NVCC__", "__CUDA__"};
constexpr std::array<std::string_view, 3> gcc_version_macros{"__GNUC__", "__GNUC_MINOR__", "__GNUC_PATCHLEVEL__"};
constexpr std::array<std::string_view, 5> clang_macros{"__clang__", "__clang_major__", "__clang_minor__",
                                                       "__clang_patchlevel__", "__llvm__"};

class MacroSwapper : public clang::PPCallbacks {
public:
  MacroSwapper(clang::Preprocessor& preprocessor, Places& places) : preprocessor_(preprocessor), places_(places) {}

  void InclusionDirective(clang::SourceLocation hash, const clang::Token& /*keyword*/, llvm::StringRef /*name*/,
                          bool /*angled*/, clang::CharSourceRange /*range*/, clang::OptionalFileEntryRef file,
                          llvm::StringRef folder, llvm::StringRef /*relative*/, const clang::Module* /*module*/,
                          bool /*imported*/, clang::SrcMgr::CharacteristicKind /*kind*/) override {
    if (file)
      places_.noteInclude(hash, *file, folder);
  }

  void LexedFileChanged(clang::FileID file, LexedFileChangeReason /*reason*/,
                        clang::SrcMgr::CharacteristicKind /*kind*/, clang::FileID /*previous*/,
                        clang::SourceLocation /*place*/) override {
    const clang::SourceLocation start = preprocessor_.getSourceManager().getLocForStartOfFile(file);
    // The main file is entered once before the flags' macros exist.
    if (places_.isUsers(start) == shows_nvcc_ || nvccsOwn("__NVCC__") == nullptr)
      return;
    if (hidden_.empty())
      collectMacros();
    shows_nvcc_ = !shows_nvcc_;
    for (auto& [name, other] : hidden_) {
      clang::MacroInfo* shown = std::exchange(other, preprocessor_.getMacroInfo(name));
      if (shown != nullptr)
        preprocessor_.appendDefMacroDirective(name, shown, start);
      else if (other != nullptr)
        preprocessor_.appendMacroDirective(name, new (preprocessor_.getPreprocessorAllocator())
                                                     clang::UndefMacroDirective(start));
    }
  }

private:
  clang::MacroInfo* nvccsOwn(std::string_view name) {
    return preprocessor_.getMacroInfo(preprocessor_.getIdentifierInfo(fmt::format("{}{}", for_nvcc, name)));
  }

  void collectMacros() {
    const auto add = [&](std::string_view name) {
      hidden_.emplace_back(preprocessor_.getIdentifierInfo(name), nvccsOwn(name));
    };
    llvm::for_each(front_end_macros, add);
    if (nvccsOwn("__GNUC__") != nullptr) {
      llvm::for_each(gcc_version_macros, add);
      llvm::for_each(clang_macros, add);
    }
  }

  clang::Preprocessor& preprocessor_;
  Places& places_;
  std::vector<std::pair<clang::IdentifierInfo*, clang::MacroInfo*>> hidden_; ///< The other compiler's definitions.
  bool shows_nvcc_ = false;
};

} // namespace

std::vector<std::string> flagsForClang(const SourceRequest& request) {
  std::vector<std::string> words;
  for (std::size_t index = 0; index < request.flags.size(); ++index) {
    // With these, headers would use nvcc's built-ins. Clang's wrapper defines __CUDACC__ when it is ready for it.
    const std::string macro = request.flags[index] == "-D" ? request.flags.at(index + 1) : "";
    if (macro == "__NVCC__")
      words.push_back(fmt::format("-D{}{}", for_nvcc, macro));
    if (macro == "__NVCC__" || macro == "__CUDACC__" || macro == "__NVCC_DIAG_PRAGMA_SUPPORT__=1" ||
        macro == "__CUDACC_DEVICE_ATOMIC_BUILTINS__=1")
      ++index;
    else
      words.push_back(request.flags[index]);
  }
  for (const auto [macro, number] : llvm::zip(gcc_version_macros, request.gcc_version))
    words.push_back(fmt::format("-D{}{}={}", for_nvcc, macro, number));
  return words;
}

void showNvccToUsers(clang::Preprocessor& preprocessor, Places& places) {
  preprocessor.addPPCallbacks(std::make_unique<MacroSwapper>(preprocessor, places));
}

} // namespace culens
