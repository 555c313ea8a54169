#pragma once

#include "analyzer/sass/code.h"
#include "analyzer/support/text.h"

#include <fmt/format.h>

namespace culens::sass {

/// Code from instructions and labels that are divided by semicolons, as nvdisasm would list them for a kernel `k`.
/// Each instruction's source line is its number in the text, from 1.
inline Code assemble(std::string_view statements) {
  std::string listing = "k:\n";
  int count = 0;
  for (std::string_view statement : split(statements, ';')) {
    statement = trim(statement);
    if (statement.ends_with(':')) {
      listing += fmt::format("{}\n", statement);
    } else if (!statement.empty()) {
      listing += fmt::format("//## File \"k.cu\", line {}\n/*{:04x}*/ {} ;\n", count + 1, count * 16, statement);
      ++count;
    }
  }
  const std::string_view section = listing;
  return parseCode({&section, 1});
}

} // namespace culens::sass
