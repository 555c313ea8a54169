#include "analyzer/support/text.h"
#include "analyzer/support/version.h"
#include "cli/command_line.h"
#include "cli/output.h"

#include <fmt/format.h>

#include <map>

namespace culens {
namespace {

using Commands = std::vector<SubcommandHelp>;

std::string roff(const std::string& text) { return "\\&" + replaceAll(replaceAll(text, "\\", "\\e"), "-", "\\-"); }

std::string manPage(const Commands& commands) {
  std::string page = fmt::format(R"(.TH CULENS 1 "" "culens {}"
.SH NAME
culens \- what the compiler made of your CUDA kernels, on every architecture, with no GPU
.SH SYNOPSIS
.B culens
.I COMMAND
.RI [ OPTION ...]
.SH COMMANDS
)",
                                 culensVersion());
  for (const SubcommandHelp& command : commands) {
    page += fmt::format(".SS culens {}\n{}.\n{}\n", command.name, roff(command.summary), roff(command.footer));
    for (const OptionHelp& option : command.options)
      if (option.spellings.back() != "--help")
        page += fmt::format(".TP\n\\fB{}\\fR {}\n{}\n", roff(join(option.spellings, ", ")),
                            roff(option.placeholder), roff(option.help));
  }
  return page + R"(.SH EXIT STATUS
0 when done; 1 if a compile failed or a check found a breach; 2 if culens could not do its job.
.SH FILES
.I culens.toml
and
.I .culens/culens.db
in the project's root. The manual is in
.IR share/doc/culens/docs .
)";
}

std::vector<std::string> choicesOf(const OptionHelp& option) {
  const std::vector<std::string_view> choices = split(option.placeholder, '|');
  return {choices.begin(), choices.size() > 1 ? choices.end() : choices.begin()};
}

std::string bashCompletion(const Commands& commands) {
  std::vector<std::string> names;
  std::string cases;
  for (const SubcommandHelp& command : commands) {
    names.push_back(command.name);
    std::vector<std::string> flags;
    for (const OptionHelp& option : command.options) {
      if (option.spellings.back().starts_with('-'))
        flags.push_back(option.spellings.back());
      if (const std::vector<std::string> choices = choicesOf(option); !choices.empty())
        cases += fmt::format("    \"{} {} \"*) words=\"{}\" ;;\n", command.name, option.spellings.back(),
                             join(choices, " "));
    }
    cases += fmt::format("    \"{} \"*\" -\"*) words=\"{}\" ;;\n", command.name, join(flags, " "));
  }
  return fmt::format(R"sh(_culens() {{
  local words="" current=${{COMP_WORDS[COMP_CWORD]}}
  case "${{COMP_WORDS[1]}} ${{COMP_WORDS[COMP_CWORD-1]}} $current" in
{}  esac
  [ "$COMP_CWORD" = 1 ] && words="{}"
  COMPREPLY=($(compgen -W "$words" -- "$current"))
}}
complete -o default -F _culens culens
)sh",
                     cases, join(names, " "));
}

std::string zshCompletion(const Commands& commands) {
  std::vector<std::string> names;
  std::string cases;
  for (const SubcommandHelp& command : commands) {
    names.push_back(command.name + ":" + command.summary);
    std::vector<std::string> specifications{"*:file:_files"};
    for (const OptionHelp& option : command.options) {
      const std::vector<std::string> choices = choicesOf(option);
      const std::string value = option.placeholder.empty()
                                    ? ""
                                    : ":value:" + (choices.empty() ? "_files" : "(" + join(choices, " ") + ")");
      for (const std::string& spelling : option.spellings)
        if (spelling.starts_with('-'))
          specifications.push_back(fmt::format("*{}[{}]{}", spelling, replaceAll(option.help, "]", "\\]"), value));
    }
    cases += fmt::format("  {}) _arguments : {} ;;\n", command.name, quoteCommand(specifications));
  }
  return fmt::format(
      "#compdef culens\nlocal -a names=({})\nif ((CURRENT == 2)); then _describe command names; return; fi\n"
      "shift words\n((CURRENT--))\ncase $words[1] in\n{}esac\n",
      quoteCommand(names), cases);
}

std::string fishCompletion(const Commands& commands) {
  std::string script;
  for (const SubcommandHelp& command : commands) {
    script += quoteCommand({"complete", "-c", "culens", "-f", "-n", "__fish_use_subcommand", "-a", command.name,
                            "-d", command.summary}) +
              "\n";
    for (const OptionHelp& option : command.options) {
      if (!option.spellings.back().starts_with("--"))
        continue;
      std::vector<std::string> words{"complete",
                                     "-c",
                                     "culens",
                                     "-n",
                                     "__fish_seen_subcommand_from " + command.name,
                                     "-l",
                                     option.spellings.back().substr(2),
                                     "-d",
                                     option.help};
      if (const std::vector<std::string> choices = choicesOf(option); !choices.empty())
        words.insert(words.end(), {"-x", "-a", join(choices, " ")});
      else if (!option.placeholder.empty())
        words.emplace_back("-r");
      script += quoteCommand(words) + "\n";
    }
  }
  return script;
}

struct Manual {
  std::string kind;
  Output output;

  void declare(Options& options) {
    options.choice({"KIND", "", "The man page, or completions for that shell", true},
                   {"man", "bash", "zsh", "fish"}, kind);
    output.declare(options, {});
  }

  ExitCode run() {
    const std::map<std::string, std::string (*)(const Commands&)> writers{
        {"man", manPage}, {"bash", bashCompletion}, {"zsh", zshCompletion}, {"fish", fishCompletion}};
    output.write(writers.at(kind)(describeSubcommands()));
    return ExitCode::done;
  }
};

const Subcommand<Manual> manual_command("manual", "Print the man page or a shell's completions");

} // namespace
} // namespace culens
