#include "analyzer/report/sizes_report.h"

#include "analyzer/report/json_values.h"

namespace culens {

BOOST_DESCRIBE_STRUCT(ArchSize, (), (arch, images, kernels, code_bytes, image_bytes, packed_bytes))
BOOST_DESCRIBE_STRUCT(ArchBytes, (), (arch, code_bytes))
BOOST_DESCRIBE_STRUCT(KernelSize, (), (name, kernels, code_bytes, by_arch))
BOOST_DESCRIBE_STRUCT(DuplicatedKernel, (), (name, copies, extra_code_bytes, units))
BOOST_DESCRIBE_STRUCT(CodeSizes, (), (by_arch, by_family, by_kernel, duplicates))

std::string sizesJson(const RunInfo& run, const CodeSizes& sizes) {
  return dumpJson({{"format_version", report_format_version}, {"run", toJson(run)}, {"sizes", toJson(sizes)}}, 2) +
         "\n";
}

} // namespace culens
