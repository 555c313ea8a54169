#include "cli/output.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <system_error>

#include "analyzer/support/error.h"
#include "analyzer/support/machine.h"
#include "analyzer/support/text.h"

namespace culens {

void Output::declare(Options& options, const std::vector<std::string>& formats) {
  if (!formats.empty())
    options.choice({"--format", "", "The form of the result"}, formats, format);
  options.custom({"-o,--output", "FILE", "Write the result there, not to standard output"},
                 [this](const std::string& word) {
                   // Found out now, not after an hour of compiling.
                   if (word.empty() || isFolder(word) || !isFolder(fs::absolute(word).parent_path()))
                     throw Error("has to name a file in a folder that exists, not '{}'", word);
                   if (word != "-")
                     file = word;
                 });
}

bool Output::isTerminal() const { return !file && isatty(STDOUT_FILENO) != 0; }

Terminal Output::terminal() const {
  if (format == "markdown")
    return {.markdown = true};
  return file ? Terminal() : terminalAt(STDOUT_FILENO);
}

void Output::write(std::string_view bytes) const {
  if (file)
    writeFile(*file, bytes);
  else if (std::fwrite(bytes.data(), 1, bytes.size(), stdout) != bytes.size() || std::fflush(stdout) != 0)
    throw Error("cannot write the result: {}", std::generic_category().message(errno));
}

Terminal terminalAt(int descriptor) {
  constexpr std::int64_t narrowest = 40;
  constexpr std::int64_t widest = 10'000;
  Terminal terminal;
  winsize size{};
  const bool is_terminal = ioctl(descriptor, TIOCGWINSZ, &size) == 0;
  if (const std::int64_t width = parseInteger(environmentValue("COLUMNS")).value_or(size.ws_col); width > 0)
    terminal.width = static_cast<std::size_t>(std::clamp(width, narrowest, widest));
  terminal.color = is_terminal && environmentValue("NO_COLOR").empty() && environmentValue("TERM") != "dumb";
  return terminal;
}

void tell(std::string_view message) { std::fputs(("culens: " + printable(message) + "\n").c_str(), stderr); }

} // namespace culens
