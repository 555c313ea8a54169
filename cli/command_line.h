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
  /// Takes all words after the subcommand's own options as they are.
  void verbatim(const std::string& help, std::vector<std::string>& words);

private:
  friend ExitCode runCommandLine(std::vector<std::string> words);
  CLI::App& app_;
  std::vector<std::string>* after_dashes_ = nullptr;
  std::vector<std::string>* verbatim_ = nullptr;
};

[[nodiscard]] std::int64_t integerWithin(const std::string& word, std::int64_t least, std::int64_t most);

/// Declares a subcommand's options, and returns what runs it.
using SubcommandFactory = std::function<ExitCode()> (*)(Options&);
void registerSubcommand(const char* name, const char* summary, SubcommandFactory factory) noexcept;

/// A constant of this type in a file of this folder makes a subcommand of a struct that has
/// `void declare(Options&)` and `ExitCode run()`.
template <class Implementation>
struct Subcommand {
  Subcommand(const char* name, const char* summary) noexcept {
    registerSubcommand(name, summary, [](Options& options) -> std::function<ExitCode()> {
      const auto implementation = std::make_shared<Implementation>();
      implementation->declare(options);
      return [implementation] { return implementation->run(); };
    });
  }
};

/// Takes the words after the program's name. Throws an Error at a mistake in them.
ExitCode runCommandLine(std::vector<std::string> words);

struct OptionHelp {
  std::vector<std::string> spellings; ///< With their dashes; or the name of a positional argument.
  std::string placeholder;
  std::string help;
};

struct SubcommandHelp {
  std::string name;
  std::string summary;
  std::string footer;
  std::vector<OptionHelp> options;
};

[[nodiscard]] std::vector<SubcommandHelp> describeSubcommands();

} // namespace culens
