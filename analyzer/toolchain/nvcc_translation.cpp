#include "analyzer/toolchain/nvcc_translation.h"

#include "analyzer/model/arch.h"
#include "analyzer/support/error.h"
#include "analyzer/support/text.h"
#include "analyzer/toolchain/nvcc_options.h"

#include <algorithm>
#include <map>
#include <set>

namespace culens {
namespace {

/// The architectures that `-arch`, `-code` or `-gencode` name, each as a real one.
std::set<Arch> archsIn(std::string value) {
  std::ranges::replace_if(value, [](char c) { return contains("=[]\"", std::string_view(&c, 1)); }, ',');
  std::set<Arch> real;
  std::set<Arch> virtual_only;
  for (const std::string_view word : split(value, ','))
    if (const auto arch = parseArch(word))
      (arch->is_virtual ? virtual_only : real).insert({arch->number, arch->suffix});
  return real.empty() ? virtual_only : real;
}

/// Pairs each word with its value: `-I DIR`, `-IDIR` and `--include-path=DIR` all give `-I` and `DIR`.
std::pair<std::string, std::string> shortFormOf(const NvccOption& option) {
  static const std::map<std::string, std::string, std::less<>> short_names{{"--include-path", "-I"},
                                                                           {"--define-macro", "-D"},
                                                                           {"--undefine-macro", "-U"},
                                                                           {"--system-include", "-isystem"},
                                                                           {"--pre-include", "-include"},
                                                                           {"--std", "-std"},
                                                                           {"--ptxas-options", "-Xptxas"},
                                                                           {"--maxrregcount", "-maxrregcount"},
                                                                           {"--relocatable-device-code", "-rdc"},
                                                                           {"--fmad", "-fmad"},
                                                                           {"--ftz", "-ftz"}};
  if (const auto known = short_names.find(option.name); known != short_names.end())
    return {known->second, option.value};
  return {option.name.empty() ? option.words.front() : option.name, option.value};
}

} // namespace

std::vector<std::string> translateNvccFlags(const CompileCommand& command, Dialect to) {
  const bool clang = to == Dialect::clang;
  // nvcc optimizes device code whatever -O says.
  std::vector<std::string> words = clang ? std::vector<std::string>{"-O3"} : std::vector<std::string>();
  const auto add = [&](const std::vector<std::string>& for_clang, const std::string& for_nvrtc) {
    if (clang)
      words.insert(words.end(), for_clang.begin(), for_clang.end());
    else
      words.push_back(for_nvrtc);
  };
  for (const NvccOption& option : parseNvccOptions(command.arguments, command.directory).options) {
    const auto [name, value] = shortFormOf(option);
    for (const std::string_view part : split(value, ',')) {
      const std::string item(part);
      if (name == "-I" || name == "-D" || name == "-U")
        words.push_back(name + item);
      else if (name == "-isystem")
        add({name, item}, "-I" + item);
      else if (name == "-include")
        add({name, item}, "--pre-include=" + item);
      else if (name == "-Xptxas")
        add({"-Xcuda-ptxas", item}, "--ptxas-options=" + item);
    }
    if (option.role == OptionRole::target)
      for (const Arch& arch : archsIn(value))
        add({"--offload-arch=" + arch.name()}, "-arch=" + arch.name());
    else if (option.role == OptionRole::output && clang)
      words.insert(words.end(), {"-o", value});
    else if (name == "-std")
      words.push_back("-std=" + value);
    else if (name == "-maxrregcount")
      add({"-Xcuda-ptxas", "--maxrregcount=" + value}, "--maxrregcount=" + value);
    else if (name == "-use_fast_math" || name == "--use_fast_math")
      add({"-fgpu-approx-transcendentals", "-fgpu-flush-denormals-to-zero", "-Xarch_device", "-fapprox-func"},
          "--use_fast_math");
    else if (name == "-fmad" && value == "false")
      add({"-ffp-contract=off"}, "--fmad=false");
    else if (name == "-ftz" && value == "true")
      add({"-fgpu-flush-denormals-to-zero"}, "--ftz=true");
    else if (name == "--device-c" || (name == "-rdc" && value == "true"))
      add({"-fgpu-rdc"}, "-rdc=true");
    else if (option.role == OptionRole::device_debug)
      add({"-g", "--cuda-noopt-device-debug"}, "-G");
  }
  return words;
}

} // namespace culens
