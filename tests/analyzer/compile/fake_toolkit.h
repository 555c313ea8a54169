#pragma once

// A toolkit whose programs are functions, so that scheduling and caching are tested with no compiler.

#include "analyzer/compile/compilation.h"
#include "analyzer/support/text.h"
#include "analyzer/toolchain/include_path.h"

#include <fmt/core.h>

#include <algorithm>

namespace culens {

/// Its preprocessor follows `#include "NAME"` as GCC does, its cicc drops comments, and its ptxas copies.
class FakeToolkit {
public:
  explicit FakeToolkit(fs::path folder) : folder_(std::move(folder)) {
    fs::create_directories(folder_ / "bin");
    fs::create_directories(systemFolder());
    for (const char* name : {"nvcc", "gcc", "cicc", "ptxas"}) {
      writeFile(program(name), name);
      fs::permissions(program(name), fs::perms::owner_all);
    }
  }

  [[nodiscard]] fs::path program(const std::string& name) const { return folder_ / "bin" / name; }
  /// The one that the host compiler searches by itself.
  [[nodiscard]] fs::path systemFolder() const { return folder_ / "system"; }

  ProcessResult run(const Command& command) {
    const std::vector<std::string>& words = command.arguments;
    const std::string tool = fs::path(words.front()).filename();
    if (std::ranges::count(words, "--dryrun") > 0)
      return {.errors = planFor(words)};
    if (std::ranges::count(words, "-dM") > 0)
      return {.output = built_in_macros,
              .errors = fmt::format("#include <...> search starts here:\n {}\nEnd\n", systemFolder().string())};
    const OptionalText output = argumentValue(words, "-o");
    if (!output)
      return {};
    const std::string step = tool + " " + fs::path(*output).stem().string();
    {
      const std::scoped_lock lock(mutex_);
      ran.push_back(step);
    }
    if (step == failing_step)
      return {.code = 1, .errors = failure};
    const fs::path input = command.directory / words[words.size() - 3];
    std::string text = tool == "gcc"
                           ? preprocess(input, readIncludePath({.arguments = words}, "", command.directory))
                           : readFile(input);
    if (tool == "cicc")
      text = withoutComments(text);
    writeFile(*output, text);
    after_step(step);
    return {};
  }

  std::vector<std::string> ran; ///< As in `cicc 80`.
  std::string failing_step;
  std::string failure = "error: it failed\n";
  std::string built_in_macros = "#define __GNUC__ 12\n";
  std::function<void(const std::string& step)> after_step = [](const std::string&) {};

private:
  [[nodiscard]] std::string planFor(const std::vector<std::string>& words) const {
    std::string flags;
    for (const std::string& word : words)
      flags += word.starts_with("-I") || word.starts_with("-D") ? " " + word : "";
    std::string plan = fmt::format("#$ _HERE_={0}\n#$ PATH={0}:\n", (folder_ / "bin").string());
    for (const char* sm : {"80", "90"})
      plan += fmt::format("#$ gcc -E{0} k.cu -o {1}/{2}.ii\n#$ cicc -arch compute_{2} {1}/{2}.ii -o {1}/{2}.ptx\n"
                          "#$ ptxas -arch=sm_{2} {1}/{2}.ptx -o {1}/{2}.cubin\n",
                          flags, argumentValue(words, "--keep-dir").value_or(""), sm);
    return plan;
  }

  [[nodiscard]] std::string preprocess(const fs::path& file, const IncludePath& path) const {
    std::vector<fs::path> folders = path.given_folders;
    folders.insert(folders.begin(), file.parent_path());
    folders.push_back(systemFolder());
    // GCC names a system header by where its links lead.
    std::string text = fmt::format("# 1 \"{}\"\n", resolvePath(file, "/").string());
    for (const std::string source = readFile(file); const std::string_view line : splitLines(source)) {
      const std::string_view name = between(line, "#include \"", "\"");
      const auto found =
          std::ranges::find_if(folders, [&](const fs::path& folder) { return isFile(folder / name); });
      text += found != folders.end() ? preprocess(*found / name, path) : std::string(line) + "\n";
    }
    return text;
  }

  static std::string withoutComments(std::string_view text) {
    std::string code;
    for (const std::string_view line : splitLines(text))
      code += line.starts_with('#') || line.starts_with("//") ? "" : line;
    return code;
  }

  fs::path folder_;
  std::mutex mutex_;
};

} // namespace culens
