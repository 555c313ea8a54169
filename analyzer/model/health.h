#pragma once

#include "analyzer/model/facts.h"

namespace culens {

/// `limited`: culens works, with less to show.
enum class Health : std::uint8_t { ok, limited, broken };
constexpr auto namesOf(Health /*tag*/) { return std::array{"ok", "limited", "broken"}; }

struct HealthCheck {
  std::string name;
  Health status{};
  std::string found;
  OptionalText remedy;
};

} // namespace culens
