#pragma once

// Finds where the source gives a name its value, so that a sweep can put other values there. Changing the constant
// that a launch passes, and not just the template's argument, lets the block and the grid follow.

#include "analyzer/model/tuning.h"
#include "analyzer/trials/source_text.h"
#include "analyzer/trials/sweep.h"

namespace culens {

struct SourceSetting {
  SettingKind kind{};
  std::vector<SourceSpan> spans; ///< Never empty.
};

/// `float` and `128` for `gemm<float, 128>(float*)`.
[[nodiscard]] std::vector<std::string> templateArgumentsOf(std::string_view kernel_name);

class KernelSettings {
public:
  KernelSettings(const SourceFiles& files, const KernelResult& kernel);

  /// The names of the kernel's template parameters, in order.
  [[nodiscard]] std::vector<std::string> parameterNames() const;
  /// What the kernel's template parameters are in this instantiation.
  [[nodiscard]] NamedValues templateArguments() const;

  /// A template parameter of the kernel, or else a constant, a type alias or a macro of the user's files.
  [[nodiscard]] std::optional<SourceSetting> find(const std::string& name) const;

private:
  struct Place {
    const SourceText* source = nullptr;
    TokenIndex at = 0;
  };
  struct Template {
    const SourceText* source = nullptr;
    std::string name;
    std::vector<TokenRange> parameters;

    [[nodiscard]] std::string nameOf(std::size_t index) const;
    [[nodiscard]] std::optional<std::size_t> indexOf(std::string_view parameter) const;
  };
  using Spans = std::vector<SourceSpan>;

  [[nodiscard]] static std::optional<Template> templateAt(Place place);
  [[nodiscard]] std::vector<Place> usesOf(const Template& owner) const;
  [[nodiscard]] Spans argumentsFor(const Template& owner, std::size_t index, Figure present, int depth) const;
  [[nodiscard]] Spans visibleFrom(Place place, const std::string& name, Figure present, int depth) const;
  [[nodiscard]] Spans constantsAnywhere(const std::string& name) const;
  [[nodiscard]] Spans macrosAnywhere(const std::string& name) const;

  const SourceFiles& files_;
  const KernelResult& kernel_;
  std::optional<Template> own_;
};

} // namespace culens
