#include "analyzer/compile/include_search.h"

#include "analyzer/support/machine.h"
#include "analyzer/support/text.h"
#include "analyzer/toolchain/include_path.h"

namespace culens {
namespace {

class IncludeSearch {
public:
  IncludeSearch(Manifest& manifest, const Compilation& compilation, const UnitFiles& files)
      : manifest_(manifest), compilation_(compilation), context_(compilation.context), files_(files),
        directory_(compilation.invocation.directory) {}

  bool add() {
    for (const PlannedStep& step : compilation_.plan.steps)
      if (step.phase == Phase::preprocess)
        readStep(step);
    for (const auto& [file, is_users] : files_.all)
      readNames(file, is_users);
    for (const fs::path& folder : computing_folders_)
      addPlaces(folder);
    // The user's folders get new files all the time, so only the names that the unit has count there. For the
    // others a listing is less to keep and to check.
    for (const fs::path& folder : users_folders_) {
      addPlaces(folder);
      if (tests_computed_)
        addListings(folder);
    }
    for (const fs::path& folder : system_folders_)
      addListings(folder);
    return settled_;
  }

private:
  void readStep(const PlannedStep& step) {
    const IncludePath path = readIncludePath(step, compilation_.invocation.source, directory_);
    const ToolkitFolders toolkit(compilation_.plan);
    for (const fs::path& folder : path.given_folders)
      (toolkit.hold(resolvePath(folder, "/")) ? system_folders_ : users_folders_).insert(folder);
    for (const char* variable : {"CPATH", "CPLUS_INCLUDE_PATH"})
      if (const std::string list = environmentValue(variable); !list.empty())
        for (const std::string_view folder : split(list, ':'))
          users_folders_.insert(directory_ / (folder.empty() ? "." : folder));

    std::vector<fs::path> own = path.internal_folders;
    if (const std::vector<fs::path> programs = compilation_.filesUsedBy(step);
        !path.question.empty() && !programs.empty()) {
      const std::string question = Surroundings::hostQuestion(programs.front(), path.question, directory_);
      settled_ &= manifest_.addHostSearch(question, context_.surroundings);
      for (const std::string& folder : context_.surroundings.hostSearch(question).folders)
        own.push_back(directory_ / folder);
    }
    for (const fs::path& folder : own)
      if (!users_folders_.contains(folder))
        system_folders_.insert(folder);

    // Both kinds are looked for in the working folder first.
    std::set<HeaderName> named;
    for (const std::string& header : path.forced_headers)
      named.insert({header, true});
    for (const std::string& macro : path.macros)
      addHeaderLikeNames(macro, named);
    for (const HeaderName& header : named) {
      names_.insert(header.name);
      addPlace(directory_, header.name);
    }
  }

  void readNames(const fs::path& file, bool is_users) {
    const auto uses = context_.files.headerUsesOf(file);
    for (const HeaderName& header : uses->names) {
      names_.insert(header.name);
      if (header.quoted)
        addPlace(file.parent_path(), header.name);
    }
    // The name that found it, in case a macro made that name.
    for (const std::set<fs::path>* folders : {&users_folders_, &system_folders_})
      for (const fs::path& folder : *folders)
        if (const fs::path& resolved = resolvedFolder(folder); isWithin(file, resolved))
          names_.insert(file.lexically_relative(resolved));
        else if (const std::string start = folder / ""; file.native().starts_with(start))
          names_.insert(file.native().substr(start.size()));
    if (!is_users)
      return;
    // Results name the user's files by where their links lead.
    addPlace(file.parent_path(), file.filename());
    if (uses->computes_name || uses->tests_computed)
      computing_folders_.insert(file.parent_path());
    if (uses->tests_computed) {
      tests_computed_ = true;
      users_folders_.insert(file.parent_path());
    }
    settled_ &= !uses->embeds;
  }

  const fs::path& resolvedFolder(const fs::path& folder) {
    const auto [entry, is_new] = resolved_.try_emplace(folder);
    return is_new ? entry->second = resolvePath(folder, "/") : entry->second;
  }

  void addPlace(const fs::path& folder, const std::string& name) {
    settled_ &= manifest_.addPlace(folder, name, compilation_.started_at);
  }

  void addPlaces(const fs::path& folder) {
    for (const std::string& name : names_)
      addPlace(folder, name);
  }

  void addListings(const fs::path& folder) {
    if (subfolders_.empty())
      for (const std::string& name : names_)
        for (fs::path parent = fs::path(name).parent_path(); parent.is_relative() && !parent.empty();
             parent = parent.parent_path())
          subfolders_.insert(parent);
    settled_ &= manifest_.addListing(folder, context_.surroundings, compilation_.started_at);
    for (const fs::path& subfolder : subfolders_)
      if (!context_.surroundings.listing(folder / subfolder).value.empty())
        settled_ &= manifest_.addListing(folder / subfolder, context_.surroundings, compilation_.started_at);
  }

  Manifest& manifest_;
  const Compilation& compilation_;
  CompileContext& context_;
  const UnitFiles& files_;
  const fs::path& directory_;
  std::set<fs::path> users_folders_;
  std::set<fs::path> system_folders_;
  std::set<fs::path> computing_folders_; ///< Those of files whose macros make the names of headers.
  std::map<fs::path, fs::path> resolved_;
  std::set<std::string> names_;
  std::set<fs::path> subfolders_;
  bool tests_computed_ = false;
  bool settled_ = true;
};

} // namespace

bool addIncludeSearch(Manifest& manifest, const Compilation& compilation, const UnitFiles& files) {
  return IncludeSearch(manifest, compilation, files).add() &&
         manifest.addCopies(compilation.context.files, compilation.started_at);
}

} // namespace culens
