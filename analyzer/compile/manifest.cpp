#include "analyzer/compile/manifest.h"

#include "analyzer/support/machine.h"
#include "analyzer/support/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace culens {
namespace {

std::string contentOf(const std::optional<FileStates::State>& state) { return state ? state->digest : ""; }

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
  // A `#line` may name a file that never was there. One that has just been removed has changed its folder.
  return (state ? state->changed_at : Surroundings::lookAt(file.parent_path()).changed_at) < since;
}

bool Manifest::addPlace(const fs::path& folder, const std::string& header, FileStates::Time since) {
  // One missing folder stands for all the headers in it.
  fs::path path = folder;
  for (const fs::path& part : fs::path(header)) {
    path /= part;
    const auto [entry, is_new] = entries_.try_emplace({Kind::place, path});
    if (is_new) {
      const Surroundings::Sight sight = Surroundings::lookAt(path);
      entry->second = sight.value;
      if (sight.value != Surroundings::a_folder && sight.changed_at >= since)
        return false;
    }
    if (entry->second != Surroundings::a_folder)
      break;
  }
  return true;
}

bool Manifest::addCopies(FileStates& states, FileStates::Time since) {
  std::set<std::string_view> contents;
  std::vector<fs::path> copies;
  for (const auto& [entry, value] : entries_)
    if (entry.first == Kind::file)
      contents.insert(value);
    else if (entry.first == Kind::place && value.starts_with('/') &&
             !entries_.contains({Kind::file, entry.second}) && contents.contains(contentOf(states.stateOf(value))))
      copies.emplace_back(entry.second);
  return std::ranges::all_of(copies, [&](const fs::path& copy) { return addFile(copy, states, since); });
}

bool Manifest::addListing(const fs::path& folder, Surroundings& surroundings, FileStates::Time since) {
  const Surroundings::Sight& sight = surroundings.listing(folder);
  entries_[{Kind::listing, folder}] = sight.value;
  return sight.changed_at < since;
}

bool Manifest::addHostSearch(const std::string& question, Surroundings& surroundings) {
  return !(entries_[{Kind::host_search, question}] = surroundings.hostSearch(question).digest).empty();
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

OptionalText Manifest::changedInput(FileStates& states, Surroundings& surroundings, const fs::path& root) const {
  for (const auto& [entry, value] : entries_) {
    const auto& [kind, name] = entry;
    std::string now;
    switch (kind) {
    case Kind::setting: continue;
    case Kind::file: now = contentOf(states.stateOf(name)); break;
    case Kind::place: now = surroundings.target(name).value; break;
    case Kind::program: now = programFor(name); break;
    case Kind::listing: now = surroundings.listing(name).value; break;
    case Kind::host_search: now = surroundings.hostSearch(name).digest; break;
    }
    if (now == value)
      continue;
    if (kind == Kind::program)
      return fmt::format("{} is now {}", splitLines(name).front(), now.empty() ? "missing" : now);
    if (kind == Kind::host_search)
      return "the host compiler has other folders or built-in macros";
    const std::string shown = nameUnder(root, fs::path(name).lexically_normal());
    if (now.empty() || value.empty())
      return shown + (now.empty() ? " is gone" : " is new");
    if (kind == Kind::place)
      return fmt::format("{} is now {}", shown, nameUnder(root, now));
    return shown + (kind == Kind::listing ? " holds other files" : " changed");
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
