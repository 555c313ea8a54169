#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace culens {

/// The name of a target, such as `sm_90a` or `compute_80`.
struct Arch {
  int number = 0;
  std::string suffix; ///< `a` for one chip's own features, `f` for its family's, or empty.
  bool is_virtual = false;

  [[nodiscard]] std::string name() const { return is_virtual ? virtualName() : realName(); }
  [[nodiscard]] std::string realName() const { return "sm_" + version(); }
  [[nodiscard]] std::string virtualName() const { return "compute_" + version(); }
  auto operator<=>(const Arch&) const = default;

private:
  [[nodiscard]] std::string version() const { return std::to_string(number) + suffix; }
};

/// Reads a target as people write it: `sm_90`, `SM90`, `90`, `9.0`, `90a`, `compute_90`, `90-real`, `90-virtual`.
[[nodiscard]] std::optional<Arch> parseArch(std::string_view text);
/// 90 for `sm_90a` or `compute_90`; 0 for what is no target.
[[nodiscard]] int archNumber(std::string_view name);
/// Orders by number, so that sm_100 follows sm_90.
[[nodiscard]] bool archBefore(std::string_view left, std::string_view right);

} // namespace culens
