#pragma once
// All that the subcommands need of CLI11, whose header is slow to compile.

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "analyzer/model/facts.h"
#include "analyzer/support/files.h"

// NOLINTNEXTLINE(readability-identifier-naming)
namespace CLI {
class App;
}

namespace culens {

enum class ExitCode : std::uint8_t { done, users_fault, cannot_work };

struct OptionName {
  std::string spellings; ///< `-j,--jobs`, or a word without dashes for a positional argument.
  std::string placeholder;
  std::string help;
  bool required = false;
};

/// Declares a subcommand's options. The variables have to outlive the parse.
class Options {
public:
  explicit Options(CLI::App& app) : app_(app) {}

  void flag(const std::string& spellings, const std::string& help, bool& value);
  /// `take` may throw an Error; its message gets the option's name in front.
  void custom(const OptionName& name, const std::function<void(const std::string&)>& take);
  /// May be repeated. With `commas`, one argument may hold several values.
  void repeated(const OptionName& name, bool commas, const std::function<void(const std::string&)>& take);

  /// For a string or a path, optional or not.
  template <class Text>
  void text(const OptionName& name, Text& value) {
    custom(name, [&value](const std::string& word) { value = word; });
  }
  template <class Text>
  void texts(const OptionName& name, std::vector<Text>& values) {
    repeated(name, false, [&values](const std::string& word) { values.emplace_back(word); });
  }
  void integer(const OptionName& name, std::int64_t least, std::int64_t most, Figure& value);
  /// Bytes, with or without a unit such as `48K` or `16GiB`.
  void size(const OptionName& name, Figure& value);
  void seconds(const OptionName& name, std::optional<double>& value);
  /// In any letter case. Unless the option is required, the first choice is the default.
  void choice(OptionName name, const std::vector<std::string>& choices, std::string& value);
  /// Accepts `-- WORD...`.
  void afterDashes(const std::string& help, std::vector<std::string>& words);

private:
  friend class CommandLine;
  CLI::App& app_;
  std::vector<std::string>* after_dashes_ = nullptr;
};

[[nodiscard]] std::int64_t integerWithin(const std::string& word, std::int64_t least, std::int64_t most);

class CommandLine {
public:
  CommandLine();
  ~CommandLine();
  CommandLine(const CommandLine&) = delete;
  CommandLine& operator=(const CommandLine&) = delete;

  /// A subcommand is a struct with `void declare(Options&)` and `ExitCode run()`.
  template <class Subcommand>
  void add(const std::string& name, const std::string& summary) {
    const auto subcommand = std::make_shared<Subcommand>();
    subcommand->declare(addEntry(name, summary, [subcommand] { return subcommand->run(); }));
  }

  /// Takes the words after the program's name. Throws an Error at a mistake in them.
  ExitCode run(std::vector<std::string> words);

private:
  struct Entry {
    std::unique_ptr<Options> options;
    std::function<ExitCode()> run;
  };
  Options& addEntry(const std::string& name, const std::string& summary, std::function<ExitCode()> run);

  std::unique_ptr<CLI::App> app_;
  std::vector<Entry> entries_;
};

} // namespace culens
