#pragma once

// One kernel in the cache of Triton, which TorchInductor uses too: NAME.cubin, NAME.ptx, NAME.ttir and NAME.json.

#include "analyzer/extract/binary_reader.h"
#include "analyzer/formats/triton_metadata.h"

namespace culens {

class TritonKernel {
public:
  /// `file` is the kernel's cubin or PTX. Absent if no metadata of Triton's lies beside it.
  [[nodiscard]] static std::optional<TritonKernel> beside(const fs::path& file);

  /// The files that were read beside the code.
  [[nodiscard]] std::vector<fs::path> files() const;
  /// The Python file that defines the kernel, and then the others in its line information that are not installed
  /// packages.
  [[nodiscard]] const std::vector<std::string>& pythonFiles() const { return python_files_; }
  /// What tells it from the autotuner's other variants, as in `tile=128x128x64, warps=8, stages=4`.
  [[nodiscard]] std::string variant(bool with_types) const;
  /// Equal for two entries of a cache that `variant` does not tell apart.
  [[nodiscard]] std::string identity(bool with_types) const {
    return name() + variant(with_types) + (line_ ? python_files_.front() : "");
  }
  [[nodiscard]] const std::string& name() const { return metadata_.name; }

  /// Adds the launch that Triton makes, and the names of the parameters, to facts that have the kernel.
  void addLaunch(std::string_view cubin, UnitFacts& facts) const;

  /// The facts of Triton's own cubin, with its launch, its Python lines and, given nvdisasm, its spills.
  /// `listener.keep` must be set. Throws if the cubin is damaged.
  [[nodiscard]] Unit read(const std::string& variant, const fs::path& root, const ImageListener& listener) const;

private:
  [[nodiscard]] fs::path fileWith(const char* extension) const {
    return fs::path(file_).replace_extension(extension);
  }
  [[nodiscard]] std::string textOf(const char* extension) const;

  fs::path file_;
  TritonMetadata metadata_;
  TritonSignature signature_;
  std::vector<std::string> python_files_;
  Figure line_;
};

} // namespace culens
