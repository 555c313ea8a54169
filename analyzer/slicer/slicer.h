#pragma once

// Cuts nvcc's preprocessed text down to what some kernels need.

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace culens {

/// What a compiler's messages call the lines that a slice adds to name its kernels.
inline constexpr const char* slice_file_name = "culens-slice";

/// A kernel that a slice has to have.
struct KernelUse {
  std::string address; ///< Such as `&gemm<float, 64>`.
  /// cicc compiles an instantiation where it is first named. If set, that is just before the definition of the
  /// function with this unqualified name. Otherwise it is at the end of the slice.
  std::string ahead_of;
};

class Slicer {
public:
  /// `is_library` tells the headers that are not the user's though no marker calls them system headers.
  explicit Slicer(std::function<bool(const std::string&)> is_library);
  ~Slicer();
  Slicer(const Slicer&) = delete;
  Slicer& operator=(const Slicer&) = delete;

  /// Takes the unit's text. What it shares with the start of the last one is not read again.
  void update(std::string preprocessed);

  /// A unit that has these kernels, on the lines that they have in the source.
  [[nodiscard]] std::string slice(const std::vector<KernelUse>& kernels) const;

  /// Equal for two texts of this slicer if the kernel's slice has the same tokens in both, wherever they stand.
  [[nodiscard]] std::uint64_t fingerprint(const std::string& address);
  /// The same for all but the definitions of kernels and device functions. While it stays equal, the unit has the
  /// same kernels in the same order.
  [[nodiscard]] std::uint64_t fingerprintOfTheRest() const;

  /// A unit with the same instantiations of the user's kernel templates, whose bodies are empty. It is quick to
  /// compile, and so to learn from.
  [[nodiscard]] std::string sliceOfLaunchers() const;
  [[nodiscard]] std::uint64_t fingerprintOfLaunchers() const;

  /// Whether a function with this unqualified name is declared with `__launch_bounds__`.
  [[nodiscard]] bool hasLaunchBounds(std::string_view name) const;

private:
  struct State;
  std::unique_ptr<State> state_;
};

} // namespace culens
