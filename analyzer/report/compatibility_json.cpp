#include "analyzer/report/compatibility_report.h"

#include "analyzer/report/json_values.h"

namespace culens {

BOOST_DESCRIBE_STRUCT(SupportCell, (), (support, image, reason, gap))
BOOST_DESCRIBE_STRUCT(KernelSupport, (), (id, name, family, unit, variant, file, line, cells))
BOOST_DESCRIBE_STRUCT(GpuSupport, (), (name, arch, required, gaps))
BOOST_DESCRIBE_STRUCT(TargetAdvice, (), (add, gencode, cuda_architectures))
BOOST_DESCRIBE_STRUCT(Compatibility, (), (gpus, advice, unmeasured, kernels))

std::string compatibilityJson(const RunInfo& run, const Compatibility& matrix) {
  Json json{{"format_version", report_format_version}, {"run", run.id != 0 ? toJson(run) : Json()}};
  json.update(toJson(matrix));
  return dumpJson(json, 2) + "\n";
}

} // namespace culens
