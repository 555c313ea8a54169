#pragma once

#include "analyzer/model/metrics.h"
#include "analyzer/report/text/page.h"

namespace culens {

struct KernelTableOptions {
  bool expand = false;           ///< A row for each instantiation.
  std::size_t limit = 30;        ///< Rows. A kernel's architectures are never parted.
  const Metric* extra = nullptr; ///< A figure to show even if it has no column of its own.
};

/// The kernels in the order given. A template is one row for each architecture: that of its first instantiation.
void writeKernelTable(Page& page, const std::vector<KernelResult>& kernels, const KernelTableOptions& options);

} // namespace culens
