#include "analyzer/formats/ptxas_log.h"

#include "analyzer/support/text.h"

#include <llvm/ADT/StringRef.h>

namespace culens {
namespace {

/// The sum of the numbers in a list such as "Used 11 registers, 360 bytes cmem[0]" whose unit starts with `unit`.
Figure sumOf(std::string_view list, std::string_view unit) {
  Figure sum;
  for (std::string_view item : split(list, ',')) {
    item = trim(item);
    if (!consumePrefix(item, "Used "))
      consumePrefix(item, "used ");
    const auto value = consumeInteger(item);
    if (value >= 0 && trim(item).starts_with(unit))
      sum = sum.value_or(0) + std::min(*value, INT64_MAX - sum.value_or(0));
  }
  return sum;
}

std::string_view infoMessage(std::string_view line) {
  const auto colon = line.find(':');
  return line.starts_with("ptxas info") && colon != std::string_view::npos ? trim(line.substr(colon + 1)) : "";
}

bool isModuleSummary(std::string_view message) { return sumOf(message, "bytes gmem").has_value(); }

void readUsage(std::string_view message, PtxasKernel& kernel) {
  kernel.registers = sumOf(message, "register");
  kernel.barriers = sumOf(message, "barrier");
  // ptxas leaves these out when they are zero.
  kernel.shared_bytes = sumOf(message, "bytes smem").value_or(0);
  // From sm_90 on it lists no constant bank at all, though the parameters still live in one.
  kernel.constant_bytes = sumOf(message, "bytes cmem");
  kernel.cumulative_stack_bytes = sumOf(message, "bytes cumulative stack");
}

} // namespace

PtxasLog parsePtxasLog(std::string_view text) {
  PtxasLog log;
  bool in_kernel = false; // As opposed to one of the functions that follow it.
  for (const std::string_view line : splitLines(text)) {
    std::string_view message = infoMessage(line);
    if (message.starts_with("Compiling entry function")) {
      log.kernels.push_back({.mangled = std::string(between(message, "function '", "'")),
                             .arch = std::string(between(message, "for '", "'"))});
      in_kernel = true;
    } else if (consumePrefix(message, "Function properties for ")) {
      const std::string kernel = log.kernels.empty() ? "" : log.kernels.back().mangled;
      in_kernel = message == kernel;
      if (!in_kernel)
        log.functions.push_back({.mangled = std::string(message), .after_kernel = kernel});
    } else if (contains(line, "bytes stack frame") && (in_kernel || !log.functions.empty())) {
      // NVRTC puts `ptxas .` before this line.
      const std::string_view sizes = line.substr(std::min(line.find_first_of("0123456789"), line.size()));
      (in_kernel ? log.kernels.back().frame : log.functions.back().frame) = {
          sumOf(sizes, "bytes stack frame"), sumOf(line, "bytes spill stores"), sumOf(line, "bytes spill loads")};
    } else if (message.starts_with("Used ") && in_kernel) {
      readUsage(message, log.kernels.back());
    } else if (in_kernel && consumePrefix(message, "Compile time = ")) {
      if (double time = 0; !llvm::StringRef(message).split(' ').first.getAsDouble(time))
        log.kernels.back().compile_ms = time;
    } else if (isModuleSummary(message)) {
      log.global_bytes = sumOf(message, "bytes gmem");
      log.constant_bytes = sumOf(message, "bytes cmem[3]");
    }
  }
  return log;
}

std::vector<std::string_view> splitPtxasLogs(std::string_view text) {
  std::vector<std::string_view> logs;
  // A run's warnings come first, then its module summary, then the kernels.
  const char* warnings = nullptr;
  for (const std::string_view line : splitLines(text)) {
    const std::string_view message = infoMessage(line);
    if (isModuleSummary(message)) {
      const char* start = warnings != nullptr ? warnings : line.begin();
      if (!logs.empty())
        logs.back() = {logs.back().begin(), start};
      logs.emplace_back(start, text.end());
    }
    if (!line.starts_with("ptxas") || isPtxasStatistic(message))
      warnings = nullptr;
    else if (warnings == nullptr)
      warnings = line.begin();
  }
  return logs;
}

bool isPtxasStatistic(std::string_view message) {
  return message.starts_with("Compiling entry function") || message.starts_with("Function properties for") ||
         message.starts_with("Used ") || message.starts_with("Compile time") || isModuleSummary(message);
}

} // namespace culens
