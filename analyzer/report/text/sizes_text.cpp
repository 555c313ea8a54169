#include "analyzer/report/text/sizes_text.h"

#include "analyzer/report/text/phrases.h"
#include "analyzer/support/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

namespace culens {
namespace {

using enum Column::Kind;

template <class T>
std::span<const T> firstOf(const std::vector<T>& list, std::size_t limit) {
  return std::span(list).first(std::min(list.size(), limit));
}

void writeArchs(Page& page, const std::vector<ArchSize>& archs) {
  std::vector<Row> rows;
  rows.reserve(archs.size());
  for (const ArchSize& size : archs)
    rows.push_back({size.arch, figureText(size.images), size.kernels > 0 ? figureText(size.kernels) : "",
                    bytesText(size.code_bytes), bytesText(size.image_bytes), bytesText(size.packed_bytes)});
  page.heading("Bytes by architecture");
  page.table({{"Arch", word}, {"Images"}, {"Kernels"}, {"Code"}, {"Unpacked"}, {"In the file"}}, rows);
}

void writeKernels(Page& page, const CodeSizes& sizes, const ShortNameIndex& names, bool expand,
                  std::size_t limit) {
  const std::vector<KernelSize>& kernels = expand ? sizes.by_kernel : sizes.by_family;
  if (kernels.empty())
    return;
  std::vector<Column> columns{{"Kernel", name}, {"Code"}};
  for (const ArchSize& size : sizes.by_arch)
    if (size.code_bytes)
      columns.push_back({size.arch, number, static_cast<int>(columns.size())});
  std::vector<Row> rows;
  for (const KernelSize& kernel : firstOf(kernels, limit)) {
    const std::string count = kernel.kernels > 1 ? fmt::format("{}× ", kernel.kernels) : "";
    Row& row =
        rows.emplace_back(Row{{count + names.of(kernel.name), Tone::strong}, formatBytes(kernel.code_bytes)});
    for (const Column& column : std::span(columns).subspan(row.size())) {
      const auto found = std::ranges::find(kernel.by_arch, column.heading, &ArchBytes::arch);
      row.emplace_back(found != kernel.by_arch.end() ? formatBytes(found->code_bytes) : "-");
    }
  }
  page.heading(kernels.size() > limit ? fmt::format("Bytes by kernel: the largest {} of {}", limit, kernels.size())
                                      : "Bytes by kernel");
  page.table(columns, rows);
}

void writeDuplicates(Page& page, const std::vector<DuplicatedKernel>& duplicates, const ShortNameIndex& names,
                     std::size_t limit) {
  if (duplicates.empty())
    return;
  std::int64_t total = 0;
  for (const DuplicatedKernel& kernel : duplicates)
    total += kernel.extra_code_bytes;
  std::vector<Row> rows;
  for (const DuplicatedKernel& kernel : firstOf(duplicates, limit))
    rows.push_back({{names.of(kernel.name), Tone::strong},
                    figureText(kernel.copies),
                    formatBytes(kernel.extra_code_bytes),
                    {join(kernel.units, ", "), Tone::faint}});
  page.heading(fmt::format("Duplicated: {}, whose extra copies take {}", counted(std::ssize(duplicates), "kernel"),
                           formatBytes(total)));
  page.table({{"Kernel", name}, {"Copies"}, {"Extra code"}, {"In", path, 1}}, rows);
}

} // namespace

std::string sizesText(const CodeSizes& sizes, const ShortNameIndex& names, bool expand, std::size_t limit,
                      Terminal terminal) {
  Page page(terminal);
  writeArchs(page, sizes.by_arch);
  writeKernels(page, sizes, names, expand, limit);
  writeDuplicates(page, sizes.duplicates, names, limit);
  return page.text();
}

} // namespace culens
