#include "analyzer/compile/surroundings.h"

#include "analyzer/support/text.h"
#include "analyzer/toolchain/include_path.h"

#include <sys/stat.h>

#include <algorithm>
#include <fstream>

namespace culens {
namespace {

constexpr char word_divider = '\x1f';

/// Whether the flag means the same in every working folder.
bool namesNoFile(const std::string& word) {
  constexpr std::string_view plain_letters = "EOWdfgmpvwx";
  return word == "c++" || word == "/dev/null" || word.starts_with("-std=") ||
         (word.size() > 1 && word[0] == '-' && contains(plain_letters, word.substr(1, 1)) &&
          word.find_first_of("/,") == std::string::npos);
}

} // namespace

Surroundings::Sight Surroundings::lookAt(const fs::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0)
    return {};
  const fs::path resolved = resolvePath(path, "/");
  Sight sight{S_ISDIR(status.st_mode) ? std::string(a_folder) : resolved.string(),
              FileStates::changeTimeOf(status)};
  if (resolved != path)
    for (fs::path part = path; part.has_relative_path(); part = part.parent_path())
      if (lstat(part.c_str(), &status) == 0 && S_ISLNK(status.st_mode))
        sight.changed_at = std::max(sight.changed_at, FileStates::changeTimeOf(status));
  return sight;
}

template <class Answer>
const Answer& Surroundings::remembered(Answers<Answer>& answers, const std::string& key,
                                       const std::function<Answer()>& find) {
  std::unique_lock lock(mutex_);
  auto [entry, is_new] = answers.try_emplace(key);
  if (is_new)
    entry->second = std::async(std::launch::deferred, find);
  const std::shared_future<Answer> answer = entry->second;
  lock.unlock();
  return answer.get();
}

const Surroundings::Sight& Surroundings::target(const std::string& path) {
  return remembered<Sight>(targets_, path, [path] { return lookAt(path); });
}

const Surroundings::Sight& Surroundings::listing(const std::string& folder) {
  return remembered<Sight>(listings_, folder, [folder] {
    std::vector<std::string> names;
    std::error_code error;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, error))
      names.push_back(entry.path().filename().string() + "/" + (entry.is_symlink() ? lookAt(entry).value : ""));
    if (!isFolder(folder))
      return Sight();
    std::ranges::sort(names);
    return Sight{digestOf(resolvePath(folder, "/").string() + "\n" + join(names, "\n")),
                 lookAt(folder).changed_at};
  });
}

std::string Surroundings::hostQuestion(const fs::path& program, const std::vector<std::string>& arguments,
                                       const fs::path& directory) {
  // Without a folder of its own, one answer serves all the units of a project.
  const bool anywhere = !isScript(program) && std::ranges::all_of(arguments, namesNoFile);
  std::vector<std::string> words{anywhere ? fs::path("/") : directory, program};
  words.insert(words.end(), arguments.begin(), arguments.end());
  return join(words, std::string(1, word_divider));
}

const Surroundings::HostSearch& Surroundings::hostSearch(const std::string& question) {
  return remembered<HostSearch>(host_searches_, question, [this, question] {
    const std::vector<std::string_view> words = split(question, word_divider);
    const ProcessResult answer =
        runner_({{words.begin() + 1, words.end()},
                 words.front(),
                 {{"LC_ALL", "C"}, {"DEPENDENCIES_OUTPUT", std::nullopt}, {"SUNPRO_DEPENDENCIES", std::nullopt}}},
                {.timeout = std::chrono::seconds(20)});
    HostSearch search{.folders = parseSearchList(answer.errors)};
    if (answer.ending == ProcessResult::Ending::exited)
      search.digest = digestOf(join(search.folders, "\n") + answer.output);
    return search;
  });
}

bool isScript(const fs::path& program) {
  std::ifstream stream(program);
  return stream.get() == '#' && stream.get() == '!';
}

} // namespace culens
