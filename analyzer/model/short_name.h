#pragma once

#include <future>
#include <string>
#include <vector>

namespace culens {

/// A name that tells a kernel from the others of its run. Most kernels of a large run are never shown, so the
/// names that start with one word are worked out together, when the first of them is read. Any thread may read
/// them.
class ShortName {
public:
  struct Relatives {
    std::string base;
    std::shared_future<std::vector<std::string>> names;
  };

  ShortName() = default;
  ShortName(std::shared_ptr<const Relatives> relatives, std::size_t position)
      : relatives_(std::move(relatives)), position_(position) {}

  /// Empty if the kernel's name without its parameters will do.
  [[nodiscard]] const std::string& text() const {
    static const std::string none;
    return relatives_ ? relatives_->names.get()[position_] : none;
  }

  /// The alias or the kernel's own name that it starts with. Empty if the kernel was given no short name.
  [[nodiscard]] std::string_view base() const { return relatives_ ? std::string_view(relatives_->base) : ""; }

private:
  std::shared_ptr<const Relatives> relatives_;
  std::size_t position_ = 0;
};

} // namespace culens
