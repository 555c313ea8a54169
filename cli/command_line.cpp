#include "cli/command_line.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>
#include <map>

#include "analyzer/model/settings.h"
#include "analyzer/support/error.h"
#include "analyzer/support/text.h"
#include "analyzer/support/version.h"

namespace culens {
namespace {

struct Entry {
  const char* summary;
  SubcommandFactory factory;
};

std::map<std::string, Entry>& subcommands() {
  static std::map<std::string, Entry> entries;
  return entries;
}

/// Removes and returns the words from the first that is neither an option of the subcommand nor its value.
std::vector<std::string> takeOperands(const CLI::App& subcommand, std::vector<std::string>& words) {
  auto word = words.begin() + 1;
  for (; word != words.end() && word->starts_with('-') && *word != "--"; ++word)
    if (const CLI::Option* option = subcommand.get_option_no_throw(*word);
        option != nullptr && option->get_items_expected_min() > 0 && word + 1 != words.end())
      ++word;
  std::vector<std::string> operands(word + (word != words.end() && *word == "--" ? 1 : 0), words.end());
  words.erase(word, words.end());
  return operands;
}

std::function<void(const std::string&)> namingErrors(const OptionName& name,
                                                     std::function<void(const std::string&)> take) {
  return [spelling = std::string(split(name.spellings, ',').back()),
          take = std::move(take)](const std::string& word) {
    try {
      take(word);
    } catch (const Error& failure) {
      throw Error("{}: {}", spelling, failure.what());
    }
  };
}

} // namespace

std::int64_t integerWithin(const std::string& word, std::int64_t least, std::int64_t most) {
  const Figure value = parseInteger(word);
  if (!value || *value < least || *value > most)
    throw Error("has to be a whole number from {} to {}, not '{}'", least, most, word);
  return *value;
}

void Options::flag(const std::string& spellings, const std::string& help, bool& value) {
  app_.add_flag_callback(spellings, [&value] { value = true; }, help);
}

void Options::custom(const OptionName& name, const std::function<void(const std::string&)>& take) {
  CLI::Option* option = app_.add_option_function<std::string>(name.spellings, namingErrors(name, take), name.help);
  option->type_name(name.placeholder)->required(name.required)->take_last();
}

void Options::repeated(const OptionName& name, bool commas, const std::function<void(const std::string&)>& take) {
  const auto take_all = [commas, take = namingErrors(name, take)](const CLI::results_t& words) {
    for (const std::string& word : words)
      for (const std::string_view part : commas ? split(word, ',') : std::vector<std::string_view>{word})
        take(std::string(commas ? trim(part) : part));
    return true;
  };
  CLI::Option* option = app_.add_option(name.spellings, take_all, name.help);
  option->type_name(name.placeholder)->required(name.required)->take_all();
  // An option takes one word each time, so that it cannot swallow the files after it.
  if (option->get_positional())
    option->expected(1, -1)->allow_extra_args();
}

void Options::integer(const OptionName& name, std::int64_t least, std::int64_t most, Figure& value) {
  custom(name, [least, most, &value](const std::string& word) { value = integerWithin(word, least, most); });
}

void Options::size(const OptionName& name, Figure& value) {
  custom(name, [&value](const std::string& word) {
    std::string bytes = word;
    value = CLI::AsSizeValue(false)(bytes).empty() ? parseInteger(bytes) : std::nullopt;
    if (value < 0)
      throw Error("has to be a size such as 4096, 48K or 16G, not '{}'", word);
  });
}

void Options::seconds(const OptionName& name, std::optional<double>& value) {
  custom(name, [&value](const std::string& word) {
    double number = 0;
    const char* end = word.data() + word.size();
    const bool valid = std::from_chars(word.data(), end, number).ptr == end && number >= min_timeout_seconds &&
                       number <= max_timeout_seconds;
    if (!valid)
      throw Error("has to be a number of seconds from {} to {}, not '{}'", min_timeout_seconds,
                  max_timeout_seconds, word);
    value = number;
  });
}

void Options::choice(OptionName name, const std::vector<std::string>& choices, std::string& value) {
  value = choices.front();
  name.placeholder = join(choices, "|");
  custom(name, [choices, &value](const std::string& word) {
    value = lowercase(word);
    if (std::ranges::count(choices, value) == 0)
      throw Error("has to be one of {}, not '{}'", join(choices, ", "), word);
  });
}

void Options::afterDashes(const std::string& help, std::vector<std::string>& words) {
  app_.footer("After `--`: " + help);
  after_dashes_ = &words;
}

void Options::verbatim(const std::string& help, std::vector<std::string>& words) {
  app_.footer(help);
  verbatim_ = &words;
}

void registerSubcommand(const char* name, const char* summary, SubcommandFactory factory) noexcept {
  subcommands()[name] = {summary, factory};
}

ExitCode runCommandLine(std::vector<std::string> words) {
  CLI::App app("What the compiler made of your CUDA kernels, on every architecture, with no GPU.", "culens");
  app.set_version_flag("--version", std::string("culens ") + culensVersion());
  app.require_subcommand(0, 1);
  // CLI11's own message lists the words that it does not know backwards, and with no remedy.
  app.allow_extras();
  std::function<ExitCode()> run;
  std::vector<std::string>* after_dashes = nullptr;
  for (const auto& [name, entry] : subcommands()) {
    Options options(*app.add_subcommand(name, entry.summary));
    if (words.empty() || words.front() != name)
      continue;
    run = entry.factory(options);
    after_dashes = options.after_dashes_;
    if (options.verbatim_ != nullptr)
      *options.verbatim_ = takeOperands(*app.get_subcommand(name), words);
  }
  const std::string help = run ? fmt::format("`culens {} --help`", words.front()) : "`culens --help`";
  if (const auto dashes = std::ranges::find(words, "--"); after_dashes != nullptr && dashes != words.end()) {
    after_dashes->assign(dashes + 1, words.end());
    words.erase(dashes, words.end());
  }
  try {
    app.parse(std::vector<std::string>(words.rbegin(), words.rend()));
  } catch (const CLI::Success& request) {
    app.exit(request);
    return ExitCode::done;
  } catch (const CLI::ParseError& failure) {
    throw Error("{}; see {}", failure.what(), help);
  }
  std::vector<std::string> unknown = app.remaining(true);
  std::erase(unknown, "--");
  if (!unknown.empty())
    throw Error("'{}' is not understood; {}see {}", unknown.front(),
                after_dashes != nullptr ? "put compiler flags after `--`, and " : "", help);
  if (!run)
    throw Error("name a command, such as `culens analyze kernel.cu`; see {}", help);
  return run();
}

std::vector<SubcommandHelp> describeSubcommands() {
  std::vector<SubcommandHelp> all;
  for (const auto& [name, entry] : subcommands()) {
    CLI::App app;
    Options options(app);
    entry.factory(options);
    SubcommandHelp& help = all.emplace_back(SubcommandHelp{name, entry.summary, app.get_footer()});
    for (const CLI::Option* option : app.get_options()) {
      const std::string spellings = option->get_name(option->get_positional(), !option->get_positional());
      const std::vector<std::string_view> parts = split(spellings, ',');
      help.options.push_back({{parts.begin(), parts.end()},
                              option->get_items_expected_min() > 0 ? option->get_type_name() : "",
                              option->get_description()});
    }
  }
  return all;
}

} // namespace culens
