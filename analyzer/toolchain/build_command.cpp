#include "analyzer/toolchain/build_command.h"

#include "analyzer/support/error.h"
#include "analyzer/support/machine.h"
#include "analyzer/support/text.h"
#include "analyzer/toolchain/driver.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Allocator.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/StringSaver.h>

#include <algorithm>
#include <array>

namespace culens {
namespace {

using Words = std::vector<std::string>;
using Variables = std::map<std::string, std::string>;

constexpr int max_shell_depth = 4;

/// `list` has a blank before and after each item.
bool isAmong(std::string_view word, std::string_view list) {
  return !word.empty() && !contains(word, " ") && contains(list, fmt::format(" {} ", word));
}

std::string programName(const fs::path& program) { return lowercase(program.filename().string()); }

/// A hit of a compiler cache would replay old statistics and keep no files, so launchers are left out.
bool isLauncher(const std::string& word) {
  return isAmong(programName(word),
                 " ccache sccache distcc icecc buildcache culens cmake env time nice nohup stdbuf "
                 "timeout exec command export ");
}

bool isAssignment(std::string_view word) {
  const std::string_view name = word.substr(0, word.find('='));
  return !name.empty() && name.size() < word.size() &&
         std::ranges::all_of(name, [](char c) { return llvm::isAlnum(c) || c == '_'; });
}

bool isPlainCompiler(const std::string& name) {
  return !contains(name, "nvcc") && !name.starts_with("mpi") &&
         (contains(name, "clang") || contains(name, "++") || contains(name, "gcc") || name == "cc");
}

bool looksLikeCompiler(const std::string& word) {
  const std::string name = programName(word);
  return !word.starts_with('-') && !isAssignment(word) && !hasCudaExtension(word) && !hasCxxExtension(word) &&
         (contains(name, "nvcc") || name.starts_with("mpi") || isPlainCompiler(name));
}

bool hasWordStarting(const Words& words, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(words, [&](const std::string& word) {
    return std::ranges::any_of(starts, [&](std::string_view start) { return word.starts_with(start); });
  });
}

bool hasNvccFlags(const Words& words) {
  const std::string arch = argumentValue(words, "-arch").value_or("");
  return arch.starts_with("sm_") || arch.starts_with("compute_") ||
         hasWordStarting(words, {"-gencode", "--generate-code", "--gpu-architecture", "--expt-", "-expt-",
                                 "--extended-lambda", "-extended-lambda", "-rdc", "--relocatable-device-code"});
}

bool hasClangCudaFlags(const Words& words) {
  return hasWordStarting(words, {"--cuda-gpu-arch=sm_", "--offload-arch=sm_", "-xcu"}) ||
         argumentValue(words, "-x") == "cuda";
}

/// Clang's `-x` holds for the files that follow it.
OptionalText clangLanguageOf(const Words& words, const CompileCommand& command) {
  OptionalText language;
  for (std::size_t index = 0; index < words.size(); ++index) {
    std::string_view word = words[index];
    if ((word == "-x" || word == "--language") && index + 1 < words.size())
      language = words[++index];
    else if (consumePrefix(word, "--language=") || consumePrefix(word, "-x"))
      language = word;
    else if (!word.starts_with('-') && resolvePath(word, command.directory) == command.file)
      break;
  }
  return language == "none" ? std::nullopt : language;
}

/// The words with those of the command's response or options files. If a file cannot be read, the unit reports
/// that when it is compiled.
Words expandedArguments(const CompileCommand& command) try {
  if (&driverOf(command.compiler) == &clangDriver() || isPlainCompiler(programName(command.compiler)))
    return withResponseFiles(command);
  Words words;
  for (const NvccOption& option : parseNvccOptions(command.arguments, command.directory).options)
    if (option.role == OptionRole::language)
      words.insert(words.end(), {"-x", option.value});
    else
      words.insert(words.end(), option.words.begin(), option.words.end());
  return words;
} catch (const Error&) {
  return command.arguments;
}

/// It makes no code, or it is one of the runs that nvcc or Clang's driver starts, which Bear records too.
bool compilesNothing(const Words& words) {
  return std::ranges::any_of(words, [&](const std::string& word) {
    const bool is_passed_on = &word != words.data() && (&word - 1)->starts_with("-X");
    return !is_passed_on &&
           isAmong(word, " -E --preprocess -M --generate-dependencies -MM --generate-nonsystem-dependencies -cc1 "
                         "--cuda-host-only --offload-host-only --host-only -fsyntax-only -### --dryrun -dryrun "
                         "-D__NVCC__ ");
  });
}

void classify(CompileCommand command, CudaCompiles& found) {
  const std::string name = programName(command.compiler);
  const Words words = expandedArguments(command);
  if (compilesNothing(words))
    return;
  const bool is_cu = hasCudaExtension(command.file);
  const bool is_source = is_cu || hasCxxExtension(command.file);
  const OptionalText language = argumentValue(words, "-x");
  const bool looks_like_cuda = is_cu || language == "cu" ||
                               (is_source && (hasNvccFlags(words) || hasClangCudaFlags(words) ||
                                              hasWordStarting(words, {"-cuda", "-Mcuda", "-stdpar=gpu"})));
  bool taken = false;
  if (isNvcc(name)) {
    taken = language ? language == "cu" : is_cu;
    if (!is_cu && !taken)
      return;
  } else if (&driverOf(name) == &clangDriver()) {
    const OptionalText own = clangLanguageOf(words, command);
    taken = own ? own == "cuda" || own == "cu" : is_cu;
  } else if (!isPlainCompiler(name) && !contains(name, "hipcc") && !hasClangCudaFlags(words)) {
    // A wrapper of nvcc. One like Kokkos's compiles every C++ file as CUDA.
    taken = is_cu || language == "cu" || (is_source && (contains(name, "nvcc") || hasNvccFlags(words)));
  }
  if (taken)
    found.commands.push_back(std::move(command));
  else if (looks_like_cuda && language && language != "cu" && language != "cuda")
    found.skipped.push_back({command.file, fmt::format("its command has -x {}", *language)});
  else if (looks_like_cuda)
    found.skipped.push_back({command.file, fmt::format("{} is not known to compile it with nvcc or Clang",
                                                       fs::path(command.compiler).filename().string())});
}

std::vector<fs::path> sourcesOf(const CompileCommand& command) {
  const Words words = expandedArguments(command);
  const bool names_language = argumentValue(words, "-x").value_or("").starts_with("cu");
  std::vector<fs::path> sources;
  for (std::size_t index = 0; index < words.size(); ++index) {
    const std::string& word = words[index];
    const fs::path file = command.directory / word;
    if ((word.starts_with("-X") && !contains(word, "=")) ||
        isAmong(word, " -o --output-file -include --pre-include -imacros -MF -MT -MQ -MJ --dependency-output "
                      "--dependency-target-name -ccbin --compiler-bindir -time --time "))
      ++index;
    else if (!word.starts_with('-') && isFile(file) &&
             (hasCudaExtension(file) || hasCxxExtension(file) ||
              (names_language && file.has_extension() && !isAmong(file.extension().string(), " .o .a .so "))))
      sources.push_back(resolvePath(file, "/"));
  }
  return sources;
}

/// Follows a list of shell commands as far as builds need: `cd`, variables, `sh -c` and redirections.
class ShellReader {
public:
  ShellReader(fs::path directory, const std::optional<fs::path>& file)
      : directory_(std::move(directory)), file_(file) {}

  void readList(const Words& words, int depth) {
    std::vector<Words> list(1);
    for (std::size_t index = 0; index < words.size(); ++index) {
      const std::string& word = words[index];
      const std::size_t arrow = word.find_first_not_of("12&");
      if (isAmong(word, " && || ; | "))
        list.emplace_back();
      else if (arrow <= 1 && word[arrow] == '>')
        index += word.ends_with('>') ? 1 : 0;
      else if (word.ends_with(';') && !word.starts_with('-'))
        list.insert(list.end(), Words())[-1].push_back(word.substr(0, word.size() - 1));
      else
        list.back().push_back(word);
    }
    for (const Words& command : list)
      readCommand(command, list.size() == 1, depth);
  }

  CudaCompiles found;

private:
  void readCommand(const Words& words, bool alone, int depth) {
    const auto is_prefix = [](const std::string& word) {
      return isLauncher(word) || isAssignment(word) || word == "record" || word.starts_with('-');
    };
    auto program = std::ranges::find_if_not(words, is_prefix);
    // A launcher's own options may have values.
    if (std::any_of(words.begin(), program, isLauncher) && program != words.begin() &&
        program[-1].starts_with('-'))
      if (const auto compiler = std::find_if(program, words.end(), looksLikeCompiler); compiler != words.end())
        program = compiler;
    if (program != words.end() && program != words.begin() && programName(program[-1]) == "timeout")
      ++program;
    Variables variables = exported_;
    for (auto word = words.begin(); word != program; ++word)
      if (isAssignment(*word))
        variables[word->substr(0, word->find('='))] = word->substr(word->find('=') + 1);
    if (program == words.end()) {
      exported_ = variables;
    } else if (*program == "cd" && words.end() - program == 2) {
      directory_ /= program[1];
    } else if (isAmong(programName(*program), " sh bash dash ") && words.end() - program > 2 &&
               program[1] == "-c") {
      readScript(program[2], variables, depth + 1);
    } else {
      readCompile({{}, resolvePath(directory_, "/"), *program, {program + 1, words.end()}}, variables, alone);
    }
  }

  void readScript(const std::string& script, const Variables& variables, int depth) {
    llvm::BumpPtrAllocator memory;
    llvm::StringSaver saver(memory);
    llvm::SmallVector<const char*> words;
    llvm::cl::TokenizeGNUCommandLine(script, saver, words);
    exported_ = variables;
    if (depth < max_shell_depth)
      readList({words.begin(), words.end()}, depth);
  }

  void readCompile(CompileCommand command, const Variables& variables, bool alone) {
    // Of several commands, `echo` or `touch` may name the file too.
    if (!alone && !looksLikeCompiler(command.compiler) && !hasWordStarting(command.arguments, {"-c", "-dc"}))
      return;
    addVariablesAsFlags(command, variables);
    for (const fs::path& source : file_&& alone ? std::vector{*file_} : sourcesOf(command))
      if (!file_ || source == *file_) {
        command.file = source;
        classify(command, found);
      }
  }

  fs::path directory_;
  const std::optional<fs::path>& file_;
  Variables exported_;
};

struct VariableFlag {
  const char* variable;
  const char* flag;
  char divider;
  bool only_nvcc;
};

constexpr std::array variable_flags{
    VariableFlag{"CPATH", "-I", ':', false},           VariableFlag{"CPLUS_INCLUDE_PATH", "-isystem", ':', false},
    VariableFlag{"PTXAS_FLAGS", "-Xptxas", ' ', true}, VariableFlag{"OCG_FLAGS", "-Xptxas", ' ', true},
    VariableFlag{"NVVM_FLAGS", "-Xcicc", ' ', true},   VariableFlag{"CUDAFE_FLAGS", "-Xcudafe", ' ', true}};

} // namespace

CudaCompiles findCudaCompiles(const std::vector<std::string>& words, const fs::path& directory,
                              const std::optional<fs::path>& file) {
  ShellReader reader(directory, file);
  reader.readList(words, 0);
  if (file && hasCudaExtension(*file) && reader.found.commands.empty() && reader.found.skipped.empty() &&
      !compilesNothing(words))
    reader.found.skipped.push_back({*file, "no compile of it was found in its command"});
  return std::move(reader.found);
}

fs::path outputOf(const CompileCommand& command) {
  const Words words = expandedArguments(command);
  for (const char* option : {"-o", "--output-file"})
    if (const OptionalText output = argumentValue(words, option))
      return resolvePath(*output, command.directory);
  return {};
}

void addVariablesAsFlags(CompileCommand& command, const std::map<std::string, std::string>& variables) {
  const auto value_of = [&](const char* name) { return variables.contains(name) ? variables.at(name) : ""; };
  const std::string path = value_of("PATH");
  if (const auto program = path.empty() ? std::nullopt : findProgram(command.compiler, path, command.directory))
    command.compiler = *program;
  Words& words = command.arguments;
  const bool by_nvcc = &driverOf(command.compiler) == &nvccDriver();
  for (const VariableFlag& row : variable_flags)
    for (const std::string list = value_of(row.variable); const std::string_view item : split(list, row.divider))
      if (!item.empty() && (by_nvcc || !row.only_nvcc))
        words.insert(words.end(), {row.flag, std::string(item)});
  if (!by_nvcc || variables.empty())
    return;
  const Words before = splitFlagVariable(value_of("NVCC_PREPEND_FLAGS"));
  words.insert(words.begin(), before.begin(), before.end());
  std::ranges::move(splitFlagVariable(value_of("NVCC_APPEND_FLAGS")), std::back_inserter(words));

  std::string host = value_of("NVCC_CCBIN");
  if (const auto gcc = path.empty() ? std::nullopt : findProgram("gcc", path, command.directory);
      host.empty() && environmentValue("NVCC_CCBIN").empty() &&
      gcc != findProgram("gcc", environmentValue("PATH"), "/"))
    host = gcc.value_or("");
  if (!host.empty() && !hasWordStarting(expandedArguments(command), {"-ccbin", "--compiler-bindir"}))
    words.insert(words.end(), {"-ccbin", host});
}

std::vector<const char*> flagVariableNames() {
  std::vector<const char*> names{"PATH", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN"};
  std::ranges::transform(variable_flags, std::back_inserter(names), &VariableFlag::variable);
  return names;
}

std::vector<std::string> withResponseFiles(const CompileCommand& command) {
  llvm::SmallVector<const char*> words;
  for (const std::string& word : command.arguments)
    words.push_back(word.c_str());
  llvm::BumpPtrAllocator memory;
  llvm::cl::ExpansionContext context(memory, llvm::cl::TokenizeGNUCommandLine);
  if (llvm::Error failure = context.setCurrentDir(command.directory.native()).expandResponseFiles(words))
    throw Error("{}", llvm::toString(std::move(failure)));
  return {words.begin(), words.end()};
}

bool hasCudaExtension(const fs::path& file) { return lowercase(file.extension().string()) == ".cu"; }

bool hasCxxExtension(const fs::path& file) {
  return file.extension() == ".C" || isAmong(lowercase(file.extension().string()), " .cpp .cc .cxx .c++ ");
}

bool isNvcc(const fs::path& program) {
  const std::string name = programName(program);
  return name.starts_with("nvcc") && name.find_first_not_of("-.0123456789", 4) == std::string::npos;
}

} // namespace culens
