#include "analyzer/support/overlay.h"

#include "analyzer/support/error.h"
#include "analyzer/support/machine.h"
#include "analyzer/support/overlay_protocol.h"

#include <algorithm>

namespace culens {
namespace {

constexpr const char* library_name = "libculens-overlay.so";

void prepend(EnvironmentChanges& environment, const char* name, const std::string& item) {
  const auto own = environment.find(name);
  const std::string rest = own != environment.end() ? own->second.value_or("") : environmentValue(name);
  environment[name] = rest.empty() ? item : item + ":" + rest;
}

} // namespace

Overlay::Overlay(Texts texts) : texts_(std::move(texts)) {
  if (texts_.empty())
    return;
  if (const fs::path library = helperFolder() / library_name; !culens::isFile(library))
    throw Error("{} is missing; it is part of culens and has to stay at that place beside the program",
                library.string());
  copies_ = std::make_unique<TemporaryFolder>();
  for (const auto& [file, text] : texts_) {
    fs::create_directories(folderOf(file));
    writeFile(folderOf(file) / overlay_text_name, *text);
  }
}

fs::path Overlay::folderOf(const fs::path& file) const {
  return copies_->path() / file.filename() / file.parent_path().relative_path();
}

const Overlay::Texts::value_type* Overlay::find(const fs::path& file) const {
  if (texts_.empty())
    return nullptr;
  // Resolving takes a system call for each part of the path, and Clang asks about thousands.
  const fs::path name = file.filename();
  std::error_code ignored;
  if (std::ranges::none_of(texts_, [&](const auto& entry) { return entry.first.filename() == name; }) &&
      !fs::is_symlink(file, ignored))
    return nullptr;
  const auto found = texts_.find(resolvePath(file, "/"));
  return found != texts_.end() ? &*found : nullptr;
}

bool Overlay::isFile(const fs::path& file) const { return find(file) != nullptr || culens::isFile(file); }

std::string Overlay::read(const fs::path& file) const {
  const auto* entry = find(file);
  return entry != nullptr ? *entry->second : readFile(file);
}

void Overlay::applyTo(Command& command) const {
  if (texts_.empty())
    return;
  // LD_PRELOAD cannot hold a path with a blank in it; the search path can.
  prepend(command.environment, "LD_LIBRARY_PATH", helperFolder());
  prepend(command.environment, "LD_PRELOAD", library_name);
  command.environment[overlay_variable] = copies_->path();
}

void Overlay::requireOpened(const fs::path& file) const {
  if (const auto* entry = find(file); entry != nullptr && !isFolder(folderOf(entry->first) / overlay_opened_name))
    throw Error(
        "the host compiler cannot be shown the unsaved text of {}, as happens when it is linked statically "
        "or runs in a container; save the file",
        file.filename().string());
}

} // namespace culens
