#include "cli/progress_bar.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>

#include "analyzer/support/machine.h"
#include "analyzer/support/text.h"
#include "cli/output.h"

namespace culens {
namespace {

constexpr const char* erase_line = "\r\x1b[K";
constexpr int bar_cells = 20;
constexpr double least_fraction_for_estimate = 0.02;

} // namespace

ProgressBar::ProgressBar(std::string noun)
    : noun_(std::move(noun)), on_terminal_(isatty(STDERR_FILENO) != 0 && environmentValue("TERM") != "dumb") {
  ticker_ = std::jthread([this](const std::stop_token& stop) {
    const std::chrono::milliseconds interval(on_terminal_ ? 200 : 30'000);
    std::unique_lock lock(mutex_);
    while (!stopped_.wait_for(lock, stop, interval, [&] { return stop.stop_requested(); }))
      if (progress_.units > 0)
        draw();
  });
}

ProgressBar::~ProgressBar() {
  ticker_.request_stop();
  ticker_.join();
  if (on_terminal_)
    std::fputs(erase_line, stderr);
}

ProgressListener ProgressBar::listener() {
  return [this](const Progress& progress) {
    const std::scoped_lock lock(mutex_);
    // A later stage, such as predicting, counts from the start again and has a pace of its own.
    if (progress.finished_units < progress_.finished_units)
      start_ = Clock::now();
    if (progress.fraction != progress_.fraction && progress.fraction >= least_fraction_for_estimate)
      expected_end_ =
          start_ + std::chrono::duration_cast<Clock::duration>((Clock::now() - start_) / progress.fraction);
    progress_ = progress;
  };
}

void ProgressBar::draw() const {
  std::string text = fmt::format("{:.0f}%, {} of {}", progress_.fraction * 100, progress_.finished_units,
                                 counted(progress_.units, noun_));
  if (const auto left =
          std::chrono::ceil<std::chrono::seconds>(expected_end_.value_or(start_) - Clock::now()).count();
      left > 0)
    text +=
        left < 100 ? fmt::format(", about {} s left", left) : fmt::format(", about {} min left", (left + 30) / 60);
  if (!on_terminal_) {
    tell(text);
    return;
  }
  std::string bar;
  for (int cell = 0; cell < bar_cells; ++cell)
    bar += cell + 1 <= progress_.fraction * bar_cells ? "█" : "░";
  const std::string line =
      cutToWidth(fmt::format("{} {}  {}", bar, text, progress_.activity), terminalAt(STDERR_FILENO).width - 1);
  std::fputs((erase_line + line).c_str(), stderr);
}

} // namespace culens
