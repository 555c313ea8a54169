#pragma once

// For the readers of culens.toml's sections.

#include "analyzer/model/facts.h"

#include <toml++/toml.h>

namespace culens {

/// A table of culens.toml. Every getter checks the type of its key, and fails with the file and line.
class SettingsTable {
public:
  /// Fails if the table has a key that is not among `keys`.
  SettingsTable(const toml::table& table, const std::vector<std::string_view>& keys);

  [[nodiscard]] OptionalText text(std::string_view key) const;
  [[nodiscard]] std::string requiredText(std::string_view key) const;
  /// One text counts as a list of one.
  [[nodiscard]] std::vector<std::string> texts(std::string_view key) const;
  /// By their usual names.
  [[nodiscard]] std::vector<std::string> archs(std::string_view key) const;
  [[nodiscard]] Figure integer(std::string_view key, std::int64_t least, std::int64_t most = INT32_MAX) const;
  [[nodiscard]] std::optional<double> number(std::string_view key, double least, double most) const;
  [[nodiscard]] std::optional<bool> flag(std::string_view key) const;
  /// One number, or a list of up to three. Each is at least 1.
  [[nodiscard]] std::optional<Extent> extent(std::string_view key) const;
  /// A table of numbers, flags and texts. The keys of a table inside it are joined by dots.
  [[nodiscard]] std::vector<std::pair<std::string, std::string>> namedValues(std::string_view key) const;
  /// `[key]`; an empty table if there is none.
  [[nodiscard]] SettingsTable section(std::string_view key, const std::vector<std::string_view>& keys) const;
  /// Each `[[key]]`.
  [[nodiscard]] std::vector<SettingsTable> sections(std::string_view key,
                                                    const std::vector<std::string_view>& keys) const;

  [[nodiscard]] std::int64_t line() const { return table_->source().begin.line; }
  /// `problem` completes "`KEY` ...".
  [[noreturn]] void fail(std::string_view key, std::string_view problem) const;

private:
  const toml::table* table_;
};

} // namespace culens
