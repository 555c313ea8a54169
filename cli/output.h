#pragma once

#include <string_view>

#include "analyzer/report/text/page.h"
#include "cli/command_line.h"

namespace culens {

/// `--format` and `-o`.
struct Output {
  std::string format;
  std::optional<fs::path> file;

  /// The first format is the default. With none, there is only `-o`.
  void declare(Options& options, const std::vector<std::string>& formats = {"text", "json"});
  [[nodiscard]] bool isTerminal() const;
  [[nodiscard]] Terminal terminal() const;
  void write(std::string_view bytes) const;
};

/// The width of the terminal behind a descriptor, and whether to use colour there.
[[nodiscard]] Terminal terminalAt(int descriptor);
/// One line on standard error.
void tell(std::string_view message);

} // namespace culens
