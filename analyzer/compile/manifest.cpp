#include "analyzer/compile/manifest.h"

#include "analyzer/support/machine.h"
#include "analyzer/support/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace culens {
namespace {

std::string contentOf(const std::optional<FileStates::State>& state) { return state ? state->digest : ""; }

std::string presenceOf(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored) ? "there" : "";
}

/// `search` is a program's name, a line break, and the folders that come before PATH.
std::string programFor(std::string_view search) {
  const auto divider = search.find('\n');
  const std::string folders = std::string(search.substr(divider + 1)) + environmentValue("PATH");
  const auto program = findProgram(std::string(search.substr(0, divider)), folders, "/");
  return program ? resolvePath(*program, "/").string() : "";
}

/// Values are lists of lines.
std::string describeDifference(const std::string& before, const std::string& now) {
  std::vector<std::string> parts;
  const auto list = [&](const char* verb, const std::string& from, const std::string& other) {
    const std::vector<std::string_view> others = splitLines(other);
    for (const std::string_view line : splitLines(from))
      if (std::ranges::count(others, line) == 0)
        parts.push_back(fmt::format("{} {}", verb, line));
  };
  list("now", now, before);
  list("no longer", before, now);
  return parts.empty() ? "another order" : join(parts, ", ");
}

} // namespace

void Manifest::addSetting(std::string name, std::string value) {
  entries_[{Kind::setting, std::move(name)}] = std::move(value);
}

bool Manifest::addFile(const fs::path& file, FileStates& states, FileStates::Time since) {
  const auto state = states.stateOf(file);
  entries_[{Kind::file, file}] = contentOf(state);
  return !state || state->changed_at < since;
}

void Manifest::addPresence(const fs::path& folder, const std::string& header) {
  // One missing folder stands for all the headers in it.
  fs::path path = folder;
  for (const fs::path& part : fs::path(header)) {
    path /= part;
    const auto [entry, is_new] = entries_.try_emplace({Kind::presence, path});
    if (is_new)
      entry->second = presenceOf(path);
    if (entry->second.empty())
      return;
  }
}

void Manifest::addProgram(const std::string& name, const std::string& folders) {
  const std::string search = name + "\n" + folders;
  entries_[{Kind::program, search}] = programFor(search);
}

Digest Manifest::key() const {
  KeyBuilder key;
  for (const auto& [entry, value] : entries_)
    if (entry.first == Kind::setting)
      key.add(entry.second, value);
  return key.finish();
}

OptionalText Manifest::changedSetting(const Manifest& earlier) const {
  for (const auto& [entry, value] : entries_) {
    const auto before = earlier.entries_.find(entry);
    const std::string old_value = before != earlier.entries_.end() ? before->second : "";
    if (entry.first == Kind::setting && old_value != value)
      return fmt::format("{} changed ({})", entry.second, describeDifference(old_value, value));
  }
  return std::nullopt;
}

OptionalText Manifest::changedInput(FileStates& states, const fs::path& root) const {
  for (const auto& [entry, value] : entries_) {
    const auto& [kind, name] = entry;
    if (kind == Kind::setting)
      continue;
    const std::string now = kind == Kind::file       ? contentOf(states.stateOf(name))
                            : kind == Kind::presence ? presenceOf(name)
                                                     : programFor(name);
    if (now == value)
      continue;
    if (kind == Kind::program)
      return fmt::format("{} is now {}", splitLines(name).front(), now.empty() ? "missing" : now);
    if (now.empty() || value.empty())
      return nameUnder(root, name) + (now.empty() ? " is gone" : " is new");
    return nameUnder(root, name) + " changed";
  }
  return std::nullopt;
}

std::string Manifest::serialize() const {
  std::string bytes;
  for (const auto& [entry, value] : entries_)
    bytes.append(1, static_cast<char>(entry.first))
        .append(entry.second)
        .append(1, '\0')
        .append(value)
        .append(1, '\0');
  return bytes;
}

Manifest Manifest::deserialize(std::string_view bytes) {
  Manifest manifest;
  const std::vector<std::string_view> fields = split(bytes, '\0');
  for (std::size_t index = 0; index + 1 < fields.size(); index += 2)
    manifest.entries_[{static_cast<Kind>(fields[index].at(0)), std::string(fields[index].substr(1))}] =
        fields[index + 1];
  return manifest;
}

} // namespace culens
