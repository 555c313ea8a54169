#pragma once

// What a search for a header finds on this machine, beside the text of files.

#include "analyzer/compile/file_states.h"
#include "analyzer/toolchain/command_runner.h"

#include <future>

namespace culens {

/// Remembers its answers, since units share most of their folders. So it is for one analysis only.
class Surroundings {
public:
  struct Sight {
    std::string value;
    FileStates::Time changed_at{};
  };
  struct HostSearch {
    std::string digest; ///< Of the folders and the built-in macros. Empty if the compiler gave no answer.
    std::vector<std::string> folders;
  };

  static constexpr std::string_view a_folder = "a folder";

  explicit Surroundings(const CommandRunner& runner) : runner_(runner) {}

  /// The file that a path leads to, through all links; `a_folder`; or nothing.
  [[nodiscard]] static Sight lookAt(const fs::path& path);
  [[nodiscard]] const Sight& target(const std::string& path);
  /// A digest of where a folder is, the names in it and where its links lead. Empty if there is no such folder.
  [[nodiscard]] const Sight& listing(const std::string& folder);
  /// Runs a command made by `hostQuestion`.
  [[nodiscard]] const HostSearch& hostSearch(const std::string& question);

  /// The command that asks a host compiler about itself, as one text.
  [[nodiscard]] static std::string hostQuestion(const fs::path& program, const std::vector<std::string>& arguments,
                                                const fs::path& directory);

private:
  template <class Answer>
  using Answers = std::unordered_map<std::string, std::shared_future<Answer>>;

  template <class Answer>
  const Answer& remembered(Answers<Answer>& answers, const std::string& key, const std::function<Answer()>& find);

  const CommandRunner& runner_;
  std::mutex mutex_;
  Answers<Sight> targets_;
  Answers<Sight> listings_;
  Answers<HostSearch> host_searches_;
};

/// Whether a program starts with `#!`. What such a one does cannot be told from its text alone.
[[nodiscard]] bool isScript(const fs::path& program);

} // namespace culens
