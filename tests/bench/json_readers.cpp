// Times reading a JSON report with simdjson, as culens does, and with nlohmann/json, which does all other JSON.
// The first two readers visit every value and keep none, so each is the least that its library can take.

#include "analyzer/report/json/json_stream.h"
#include "analyzer/support/files.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <ctime>
#include <functional>
#include <stdexcept>

namespace {

constexpr int repeats = 5;

double leastProcessorSeconds(const std::function<void()>& work) {
  double least = std::numeric_limits<double>::infinity();
  for (int repeat = 0; repeat < repeats; ++repeat) {
    const std::clock_t start = std::clock();
    work();
    least = std::min(least, static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
  }
  return least;
}

} // namespace

int main(int count, char** words) {
  if (count != 2) {
    fmt::print(stderr, "usage: json_readers REPORT.json\n");
    return 2;
  }
  const std::string text = culens::readFile(words[1]);
  const std::vector<std::pair<const char*, std::function<void()>>> readers{
      {"simdjson, as a stream", [&] { culens::readJsonInto(text, {}); }},
      {"nlohmann/json, as a stream",
       [&] {
         if (!nlohmann::json::accept(text))
           throw std::runtime_error("the file is no JSON");
       }},
      {"nlohmann/json, into a tree", [&] { std::ignore = nlohmann::json::parse(text); }}};
  const double megabytes = static_cast<double>(text.size()) / 1e6;
  fmt::print("{:.1f} MB, best of {}\n", megabytes, repeats);
  for (const auto& [name, read] : readers) {
    const double seconds = leastProcessorSeconds(read);
    fmt::print("{:<28}{:7.3f} s {:6.0f} MB/s\n", name, seconds, megabytes / seconds);
  }
}
