#include "analyzer/toolchain/nvcc_options.h"

#include "analyzer/support/error.h"
#include "analyzer/support/machine.h"
#include "analyzer/support/text.h"

#include <algorithm>
#include <array>

namespace culens {
namespace {

constexpr int max_options_file_depth = 16;
constexpr std::size_t max_options_files = 256;
constexpr std::int64_t max_options_file_bytes = std::int64_t{4} << 20; // For all of a command's together.

struct OptionRow {
  std::string_view long_name;
  std::string_view short_name;
  bool takes_value;
  OptionRole role;
};

using enum OptionRole;

// Beside the options with a role, those whose value can look like an option or an input file, and those that
// are translated for other compilers.
constexpr auto option_table = std::to_array<OptionRow>({
    {"--output-file", "-o", true, output},
    {"--compile", "-c", false, mode},
    {"--device-c", "-dc", false, mode},
    {"--device-w", "-dw", false, mode},
    {"--cubin", "-cubin", false, mode},
    {"--fatbin", "-fatbin", false, mode},
    {"--ptx", "-ptx", false, mode},
    {"--optix-ir", "-optix-ir", false, mode},
    {"--ltoir", "-ltoir", false, mode},
    {"--cuda", "-cuda", false, mode},
    {"--link", "-link", false, mode},
    {"--lib", "-lib", false, mode},
    {"--run", "-run", false, mode},
    {"--device-link", "-dlink", false, mode},
    {"--preprocess", "-E", false, mode},
    {"--generate-dependencies", "-M", false, mode},
    {"--generate-nonsystem-dependencies", "-MM", false, mode},
    {"--gpu-architecture", "-arch", true, target},
    {"--gpu-code", "-code", true, target},
    {"--generate-code", "-gencode", true, target},
    {"--x", "-x", true, language},
    {"--generate-line-info", "-lineinfo", false, line_info},
    {"--device-debug", "-G", false, device_debug},
    {"--options-file", "-optf", true, options_file},
    {"--generate-dependencies-with-compile", "-MD", false, side_effect},
    {"--generate-nonsystem-dependencies-with-compile", "-MMD", false, side_effect},
    {"--generate-dependency-targets", "-MP", false, side_effect},
    {"--dependency-output", "-MF", true, side_effect},
    {"--dependency-target-name", "-MT", true, side_effect},
    {"--dependency-target-name", "-MQ", true, side_effect},
    {"--output-directory", "-odir", true, side_effect},
    {"--objdir-as-tempdir", "-objtemp", false, side_effect},
    {"--keep", "-keep", false, side_effect},
    {"--keep-dir", "-keep-dir", true, side_effect},
    {"--save-temps", "-save-temps", false, side_effect},
    {"--clean-targets", "-clean", false, side_effect},
    {"--time", "-time", true, side_effect},
    {"--fdevice-time-trace", "-fdevice-time-trace", true, side_effect},
    {"--threads", "-t", true, side_effect},
    {"--jobserver", "-jobserver", false, side_effect},
    {"--dryrun", "-dryrun", false, side_effect},
    {"--verbose", "-v", false, side_effect},
    {"--resource-usage", "-res-usage", false, side_effect},
    {"--run-args", "-run-args", true, side_effect},
    {"--compiler-options", "-Xcompiler", true, other},
    {"--linker-options", "-Xlinker", true, other},
    {"--archive-options", "-Xarchive", true, other},
    {"--ptxas-options", "-Xptxas", true, other},
    {"--nvlink-options", "-Xnvlink", true, other},
    {"--fatbin-options", "-Xfatbin", true, other},
    {"--cudafe-options", "-Xcudafe", true, other},
    {"--cicc-options", "-Xcicc", true, other},
    {"--pre-include", "-include", true, other},
    {"--define-macro", "-D", true, other},
    {"--include-path", "-I", true, other},
    {"--system-include", "-isystem", true, other},
    {"--compiler-bindir", "-ccbin", true, other},
    {"--frandom-seed", "-frandom-seed", true, other},
    {"--undefine-macro", "-U", true, other},
    {"--std", "-std", true, other},
    {"--maxrregcount", "-maxrregcount", true, other},
    {"--relocatable-device-code", "-rdc", true, other},
    {"--fmad", "-fmad", true, other},
    {"--ftz", "-ftz", true, other},
});

struct Word {
  std::string text;
  std::string file_text;
};

/// Splits as nvcc splits an options file: blanks divide, double quotes group, and a backslash escapes. Unlike in
/// GCC's response files, single quotes are ordinary characters.
std::vector<Word> splitOptionsText(std::string_view text) {
  std::vector<Word> words(1);
  bool quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (!quoted && trim(text.substr(at, 1)).empty()) {
      if (!words.back().file_text.empty())
        words.emplace_back();
      continue;
    }
    Word& word = words.back();
    word.file_text += text[at];
    if (text[at] == '"') {
      quoted = !quoted;
    } else if (text[at] == '\\' && at + 1 < text.size()) {
      word.file_text += text[++at];
      word.text += text[at];
    } else {
      word.text += text[at];
    }
  }
  std::erase_if(words, [](const Word& word) { return word.file_text.empty(); });
  return words;
}

bool isInputFile(const std::string& word) {
  constexpr std::string_view extensions = " .cu .c .cc .cpp .cxx .c++ .cuh .o .obj .a .so ";
  return !word.starts_with('-') &&
         contains(extensions, " " + lowercase(fs::path(word).extension().string()) + " ");
}

/// The row for a word, and the value if the word holds it.
std::pair<const OptionRow*, std::optional<std::string>> lookUp(const std::string& word) {
  const std::string_view name = std::string_view(word).substr(0, word.find('='));
  for (const OptionRow& row : option_table) {
    if (name != row.long_name && name != row.short_name)
      continue;
    if (name.size() == word.size())
      return {&row, std::nullopt};
    if (row.takes_value)
      return {&row, word.substr(name.size() + 1)};
  }
  const std::string letter = word.substr(0, 2);
  if (word.size() > 2 &&
      (letter == "-I" || letter == "-D" || letter == "-U" || (letter == "-t" && parseInteger(word.substr(2)))))
    return {lookUp(letter).first, word.substr(2)};
  return {nullptr, std::nullopt};
}

class Parser {
public:
  explicit Parser(fs::path directory) : directory_(std::move(directory)) {}

  void read(const std::vector<Word>& words, int depth) {
    for (std::size_t index = 0; index < words.size(); ++index) {
      const Word& word = words[index];
      NvccOption option{
          .role = isInputFile(word.text) ? input : other, .words = {word.text}, .file_text = word.file_text};
      if (const auto [row, value] = lookUp(word.text); row != nullptr) {
        option.role = row->role;
        option.name = row->long_name;
        option.value = value.value_or("");
        if (row->takes_value && !value) {
          if (++index == words.size())
            throw Error("the compiler flag {} needs a value", word.text);
          option.value = option.words.emplace_back(words[index].text);
          if (!option.file_text.empty())
            option.file_text += " " + words[index].file_text;
        }
      }
      if (option.role == options_file)
        readOptionsFiles(option.value, depth + 1);
      else
        result_.options.push_back(std::move(option));
    }
  }

  void read(const std::vector<std::string>& arguments) {
    std::vector<Word> words;
    words.reserve(arguments.size());
    for (const std::string& argument : arguments)
      words.push_back({.text = argument});
    read(words, 0);
  }

  NvccOptions take() { return std::move(result_); }

private:
  void readOptionsFiles(std::string_view list, int depth) {
    for (const std::string_view name : split(list, ',')) {
      const fs::path file = directory_ / name;
      if (depth > max_options_file_depth || ++files_read_ > max_options_files)
        throw Error("options files nest more than {} deep or number more than {}, at {}; does one name itself?",
                    max_options_file_depth, max_options_files, file.string());
      const std::string text = readFile(file, max_options_file_bytes);
      bytes_read_ += std::ssize(text);
      if (bytes_read_ > max_options_file_bytes)
        throw Error("options files are together over the limit of {}, at {}", formatBytes(max_options_file_bytes),
                    file.string());
      read(splitOptionsText(withoutByteOrderMark(text)), depth);
    }
  }

  fs::path directory_;
  NvccOptions result_;
  std::size_t files_read_ = 0;
  std::int64_t bytes_read_ = 0;
};

} // namespace

bool NvccOptions::has(OptionRole role) const { return last(role) != nullptr; }

const NvccOption* NvccOptions::last(OptionRole role) const {
  const auto found = std::ranges::find(options.rbegin(), options.rend(), role, &NvccOption::role);
  return found == options.rend() ? nullptr : &*found;
}

NvccOptions parseNvccOptions(const std::vector<std::string>& arguments, const fs::path& directory) {
  Parser parser(directory);
  parser.read(arguments);
  return parser.take();
}

NvccOptions parseNvccOptionsWithEnvironment(const std::vector<std::string>& arguments, const fs::path& directory) {
  Parser parser(directory);
  parser.read(splitFlagVariable(environmentValue("NVCC_PREPEND_FLAGS")));
  parser.read(arguments);
  parser.read(splitFlagVariable(environmentValue("NVCC_APPEND_FLAGS")));
  return parser.take();
}

std::vector<std::string> splitFlagVariable(std::string_view text) {
  std::vector<std::string> words;
  for (Word& word : splitOptionsText(text))
    words.push_back(std::move(word.file_text));
  return words;
}

bool isRelocatable(const std::vector<std::string>& arguments) {
  bool relocatable = false;
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    const std::string& word = arguments[index];
    if (word == "-dc" || word == "--device-c" || word == "-fgpu-rdc" || word == "-fcuda-rdc")
      relocatable = true;
    else if (word == "-dw" || word == "--device-w" || word == "-fno-gpu-rdc")
      relocatable = false;
    else if (const auto [row, value] = lookUp(word); row != nullptr && row->short_name == "-rdc")
      relocatable = value.value_or(index + 1 < arguments.size() ? arguments[index + 1] : "") == "true";
  }
  return relocatable;
}

} // namespace culens
