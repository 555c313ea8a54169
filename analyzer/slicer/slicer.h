#pragma once

// Cuts nvcc's preprocessed text down to what some kernels need.

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace culens {

/// What a compiler's messages call the lines that a slice adds to name its kernels.
inline constexpr const char* slice_file_name = "culens-slice";

class Slicer {
public:
  /// `is_library` tells the headers that are not the user's though no marker calls them system headers.
  explicit Slicer(std::function<bool(const std::string&)> is_library);
  ~Slicer();
  Slicer(const Slicer&) = delete;
  Slicer& operator=(const Slicer&) = delete;

  /// Takes the unit's text. What it shares with the start of the last one is not read again.
  void update(std::string preprocessed);

  /// A unit that has the kernels with these addresses, such as `&gemm<float, 64>`, on their own lines.
  [[nodiscard]] std::string slice(const std::vector<std::string>& addresses) const;

  /// Equal for two texts of this slicer if the kernel's slice has the same tokens in both, wherever they stand.
  [[nodiscard]] std::uint64_t fingerprint(const std::string& address);

private:
  struct State;
  std::unique_ptr<State> state_;
};

} // namespace culens
