#include "analyzer/query/code_sizes.h"

#include "analyzer/model/arch.h"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

namespace culens {
namespace {

using Results = std::vector<const KernelResult*>;

std::vector<ArchSize> sizesByArch(const Assessment& assessment) {
  std::map<std::string_view, ArchSize> sizes;
  for (const Unit& unit : assessment.run->units)
    for (const Target& target : unit.facts->targets) {
      ArchSize& size = sizes[target.arch];
      ++size.images;
      addTo(size.image_bytes, target.imageBytes());
      addTo(size.packed_bytes, target.packed_bytes);
    }
  for (const KernelResult& result : assessment.kernels) {
    ArchSize& size = sizes[result.kernel->arch];
    ++size.kernels;
    addTo(size.code_bytes, result.kernel->code_bytes);
  }
  std::vector<ArchSize> list;
  list.reserve(sizes.size());
  for (const auto& [arch, size] : sizes)
    list.emplace_back(size).arch = arch;
  std::ranges::sort(list, archBefore, &ArchSize::arch);
  return list;
}

/// The results that have machine code, in the order in which their keys first appear.
std::vector<Results> groupBy(const Assessment& assessment, std::string Kernel::* key) {
  std::vector<Results> groups;
  std::unordered_map<std::string_view, std::size_t> positions;
  for (const KernelResult& result : assessment.kernels) {
    if (!result.kernel->code_bytes)
      continue;
    const auto [entry, is_new] = positions.try_emplace(result.kernel->*key, groups.size());
    (is_new ? groups.emplace_back() : groups[entry->second]).push_back(&result);
  }
  return groups;
}

std::vector<KernelSize> sizesOf(const std::vector<Results>& groups, std::string Kernel::* key,
                                const std::vector<ArchSize>& archs) {
  std::vector<KernelSize> sizes;
  for (const Results& group : groups) {
    KernelSize& size = sizes.emplace_back(KernelSize{group.front()->kernel->*key});
    std::map<std::string_view, std::int64_t> by_arch;
    std::set<std::string_view> ids;
    for (const KernelResult* result : group) {
      ids.insert(result->kernel->id);
      by_arch[result->kernel->arch] += result->kernel->code_bytes.value_or(0);
      size.code_bytes += result->kernel->code_bytes.value_or(0);
    }
    size.kernels = std::ssize(ids);
    for (const ArchSize& arch : archs)
      if (const auto found = by_arch.find(arch.arch); found != by_arch.end())
        size.by_arch.push_back({arch.arch, found->second});
  }
  std::ranges::stable_sort(sizes, std::greater(), &KernelSize::code_bytes);
  return sizes;
}

/// Static kernels of two files may share a name and nothing else, so the size has to agree too.
std::vector<DuplicatedKernel> duplicatesAmong(const std::vector<Results>& by_name) {
  std::vector<DuplicatedKernel> duplicates;
  for (const Results& group : by_name) {
    std::map<std::pair<std::string_view, std::int64_t>, Results> alike;
    for (const KernelResult* result : group)
      alike[{result->kernel->arch, result->kernel->code_bytes.value_or(0)}].push_back(result);
    DuplicatedKernel duplicate;
    std::set<std::string> units;
    for (const auto& [key, copies] : alike) {
      if (copies.size() == 1)
        continue;
      duplicate.copies = std::max(duplicate.copies, std::int64_t{std::ssize(copies)});
      duplicate.extra_code_bytes += key.second * (std::ssize(copies) - 1);
      for (const KernelResult* copy : copies)
        units.insert(copy->unit->name.display());
    }
    if (units.empty())
      continue;
    duplicate.name = group.front()->kernel->name;
    duplicate.units.assign(units.begin(), units.end());
    duplicates.push_back(std::move(duplicate));
  }
  std::ranges::stable_sort(duplicates, std::greater(), &DuplicatedKernel::extra_code_bytes);
  return duplicates;
}

} // namespace

CodeSizes measureCode(const Assessment& assessment) {
  CodeSizes sizes{sizesByArch(assessment)};
  const std::vector<Results> by_name = groupBy(assessment, &Kernel::name);
  sizes.by_family = sizesOf(groupBy(assessment, &Kernel::family), &Kernel::family, sizes.by_arch);
  sizes.by_kernel = sizesOf(by_name, &Kernel::name, sizes.by_arch);
  sizes.duplicates = duplicatesAmong(by_name);
  return sizes;
}

} // namespace culens
