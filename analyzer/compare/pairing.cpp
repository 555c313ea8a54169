#include "analyzer/compare/pairing.h"

#include "analyzer/compare/code_diff.h"
#include "analyzer/compare/name_parts.h"
#include "analyzer/findings/rules.h"
#include "analyzer/model/metrics.h"
#include "analyzer/query/kernel_pattern.h"

#include <algorithm>
#include <future>
#include <map>
#include <ranges>
#include <unordered_map>

namespace culens {
namespace {

using Kernels = std::vector<PairedKernel*>;
using Hashes = std::vector<std::uint64_t>;

/// A larger group is not scored pair by pair; a later, narrower key may still split it.
constexpr std::size_t most_candidates = 250'000;
constexpr double sure_similarity = 0.8;
constexpr double clear_lead = 0.01;
constexpr double weight_of_code = 0.75;

/// Kernels with the same key are candidates for each other. An empty key is none.
struct Pass {
  std::string (*key)(const PairedKernel&);
  std::optional<PairedBy> alone; ///< Set if a key that one kernel on each side has is proof enough.
  double least_score = 0;
  double least_score_alone = 0;
};

std::string inUnit(const PairedKernel& of, std::string_view rest) {
  return of.unit().name.display().append(1, '\0').append(rest);
}

std::string plainName(const PairedKernel& of) { return withoutLambdaNumbers(of.kernel().name); }
std::string arguments(const PairedKernel& of) { return withoutLambdaNumbers(argumentsOf(of.kernel())); }

/// A library's kernel can change its whole name with the toolkit, but not the user's line that brings it in.
std::string useSite(const PairedKernel& of) {
  const Kernel& kernel = of.kernel();
  return kernel.library ? inUnit(of, kernel.use_file.value_or("") + std::to_string(kernel.use_line.value_or(0)))
                        : "";
}

constexpr std::array<Pass, 12> passes{{
    {[](const PairedKernel& of) { return inUnit(of, plainName(of)); }, PairedBy::identity},
    // A moved file, a kernel moved between files, a changed signature, a changed namespace.
    {[](const PairedKernel& of) {
       return of.unit().name.file.substr(of.unit().name.file.rfind('/') + 1) + '\0' + plainName(of);
     },
     PairedBy::name},
    {plainName, PairedBy::name},
    {[](const PairedKernel& of) { return inUnit(of, withoutParameters(plainName(of))); }, PairedBy::name},
    {[](const PairedKernel& of) { return inUnit(of, ownNameOf(of.kernel())).append(arguments(of)); },
     PairedBy::name},
    // Other template arguments; then renames, from the nearest kernels to all.
    {[](const PairedKernel& of) { return inUnit(of, ownNameOf(of.kernel())); }, {}, 0.3},
    {[](const PairedKernel& of) { return inUnit(of, arguments(of)); }, {}, 0.75, 0.75},
    {[](const PairedKernel& of) { return std::string(ownNameOf(of.kernel())); }, {}, 0.5, 0.3},
    {[](const PairedKernel&) { return std::string("all"); }, {}, 0.8, 0.8},
    {useSite, {}, 0.2},
    {[](const PairedKernel& of) { return inUnit(of, ""); }, {}, 0.45, 0.2},
    {[](const PairedKernel&) { return std::string("all"); }, {}, 0.6, 0.45},
}};

/// Of two sorted lists, the share that is in both.
double overlap(const Hashes& left, const Hashes& right) {
  std::size_t common = 0;
  for (auto a = left.begin(), b = right.begin(); a != left.end() && b != right.end();) {
    const bool a_ends = *a <= *b;
    const bool b_ends = *b <= *a;
    common += a_ends && b_ends ? 1 : 0;
    a += a_ends ? 1 : 0;
    b += b_ends ? 1 : 0;
  }
  return common == 0 ? 0 : 2.0 * static_cast<double>(common) / static_cast<double>(left.size() + right.size());
}

/// Code size counts most, as it is the figure that two different kernels are least likely to share.
double figureSimilarity(const KernelResult& left, const KernelResult& right) {
  const auto ratio = [](Figure a, Figure b) {
    return a == b ? 1
                  : static_cast<double>(std::min(a, b).value_or(0)) /
                        static_cast<double>(std::max<std::int64_t>(std::max(a, b).value_or(1), 1));
  };
  return (3 * ratio(left.kernel->code_bytes, right.kernel->code_bytes) +
          ratio(left.kernel->registers, right.kernel->registers) +
          ratio(left.kernel->shared_bytes, right.kernel->shared_bytes) +
          ratio(totalSpills(left), totalSpills(right))) /
         6;
}

bool haveSameSources(const Unit& left, const Unit& right) {
  return !left.facts->sources.empty() &&
         std::ranges::equal(left.facts->sources, right.facts->sources, {}, &SourceFile::text, &SourceFile::text);
}

bool mayPair(const PairedKernel& base, const PairedKernel& head) {
  using enum PairedKernel::Reach;
  if (base.reach == same_name || head.reach == same_name)
    return base.unit().name == head.unit().name && base.kernel().name == head.kernel().name;
  return base.reach == anywhere || head.in_new_unit;
}

void link(PairedKernel& base, PairedKernel& head, const Pairing& pairing) {
  base.partner = &head;
  head.partner = &base;
  base.pairing = head.pairing = pairing;
}

class Pairer {
public:
  Pairer(CodeSource& base_code, CodeSource& head_code) : sources_{&base_code, &head_code} {}

  void run(const Pass& pass, const std::array<Kernels, 2>& sides) {
    std::unordered_map<std::string, std::size_t> positions;
    positions.reserve(sides[0].size());
    std::vector<std::array<Kernels, 2>> groups;
    for (const int side : {0, 1})
      for (PairedKernel* kernel : sides[side])
        if (std::string key = pass.key(*kernel); !key.empty()) {
          const std::size_t position = positions.try_emplace(std::move(key), groups.size()).first->second;
          groups.resize(positions.size());
          groups[position][side].push_back(kernel);
        }
    if (!pass.alone && std::max(pass.least_score, pass.least_score_alone) <= weight_of_code)
      pairByMachineCode(groups);
    if (!pass.alone)
      readAhead(groups, [&](const KernelResult& result, int side) { traitsOf(result, side); });
    for (const auto& [base, head] : groups) {
      if (base.empty() || head.empty())
        continue;
      if (pass.alone && base.size() == 1 && head.size() == 1) {
        if (mayPair(*base[0], *head[0]))
          link(*base[0], *head[0], {*pass.alone});
      } else if (pass.alone == PairedBy::identity && (base.size() * head.size() > most_candidates ||
                                                      haveSameSources(base[0]->unit(), head[0]->unit()))) {
        pairByName(base, head);
      } else if (base.size() * head.size() <= most_candidates) {
        pairByScore(pass, base, head);
      }
    }
  }

private:
  struct Traits {
    Hashes words;
    CodeSketch sketch;
  };

  struct Candidate {
    PairedKernel* base;
    PairedKernel* head;
    double score;
    Pairing pairing;
  };

  /// No lambda was renumbered.
  static void pairByName(const Kernels& base, const Kernels& head) {
    std::unordered_map<std::string_view, Kernels> named;
    for (PairedKernel* kernel : std::views::reverse(head))
      named[kernel->kernel().name].push_back(kernel);
    for (PairedKernel* kernel : base)
      if (Kernels& same = named[kernel->kernel().name]; !same.empty()) {
        link(*kernel, *same.back(), {});
        same.pop_back();
      }
  }

  /// Reads the kernels that will be scored: both sides at once, and each in the order of its run, so that a unit's
  /// code is loaded once.
  static void readAhead(const std::vector<std::array<Kernels, 2>>& groups,
                        const std::function<void(const KernelResult&, int side)>& read) {
    const auto is_free = [](const PairedKernel* kernel) { return kernel->partner == nullptr; };
    const auto read_side = [&](int side) {
      Kernels kernels;
      for (const std::array<Kernels, 2>& group : groups)
        if (group[0].size() * group[1].size() <= most_candidates && std::ranges::any_of(group[1 - side], is_free))
          std::ranges::copy_if(group[side], std::back_inserter(kernels), is_free);
      std::ranges::sort(kernels);
      for (const PairedKernel* kernel : kernels)
        read(*kernel->results.front(), side);
    };
    auto base = std::async(std::launch::async, read_side, 0);
    read_side(1);
    base.get();
  }

  /// Most renames leave the machine code as it was, and that is much quicker to compare than PTX.
  void pairByMachineCode(const std::vector<std::array<Kernels, 2>>& groups) {
    std::array<std::unordered_map<const KernelResult*, OptionalText>, 2> digests;
    readAhead(groups, [&](const KernelResult& result, int side) {
      digests.at(side)[&result] = sources_.at(side)->machineCodeDigest(result);
    });
    for (const std::array<Kernels, 2>& group : groups) {
      std::map<std::string_view, std::array<Kernels, 2>> by_code;
      for (const int side : {0, 1})
        for (PairedKernel* kernel : group.at(side))
          if (const OptionalText& digest = digests.at(side)[kernel->results.front()])
            by_code[*digest].at(side).push_back(kernel);
      for (const auto& [base, head] : std::views::values(by_code))
        if (base.size() == 1 && head.size() == 1 && mayPair(*base[0], *head[0]) &&
            base[0]->kernel().library == head[0]->kernel().library)
          link(*base[0], *head[0], {.by = PairedBy::code, .similarity = 1});
    }
  }

  const Traits& traitsOf(const KernelResult& result, int side) {
    const auto [entry, is_new] = traits_.at(side).try_emplace(&result);
    if (is_new)
      entry->second = {wordsOf(withoutLambdaNumbers(result.kernel->name)), sketchPtx(*sources_.at(side), result)};
    return entry->second;
  }

  Candidate judge(PairedKernel& base, PairedKernel& head) {
    const KernelResult* left = base.results.front();
    const KernelResult* right = head.results.front();
    for (const KernelResult* result : std::views::reverse(base.results))
      for (const KernelResult* other : head.results)
        if (other->kernel->arch == result->kernel->arch)
          std::tie(left, right) = std::pair(result, other);

    const Traits& before = traitsOf(*left, 0);
    const Traits& after = traitsOf(*right, 1);
    const bool has_code = !before.sketch.opcodes.empty() && !after.sketch.opcodes.empty();
    Pairing pairing{has_code ? PairedBy::code : PairedBy::figures};
    if (has_code)
      pairing.similarity = before.sketch.whole == after.sketch.whole
                               ? 1
                               : 0.9 * overlap(before.sketch.opcodes, after.sketch.opcodes);
    else
      pairing.similarity = figureSimilarity(*left, *right);
    // Figures that are merely near each other prove little.
    const double likeness = *pairing.similarity * (has_code || pairing.similarity == 1 ? 1 : 0.7);
    pairing.certain = likeness >= sure_similarity;
    const double score = weight_of_code * likeness + 0.2 * overlap(before.words, after.words) +
                         (left->kernel->name == right->kernel->name ? 0.02 : 0) +
                         (siteOf(*left).file == siteOf(*right).file ? 0.03 : 0);
    return {&base, &head, score, pairing};
  }

  void pairByScore(const Pass& pass, const Kernels& base, const Kernels& head) {
    const double least = base.size() == 1 && head.size() == 1 ? pass.least_score_alone : pass.least_score;
    std::vector<Candidate> candidates;
    for (PairedKernel* left : base)
      for (PairedKernel* right : head)
        if (left->partner == nullptr && right->partner == nullptr && mayPair(*left, *right) &&
            (pass.alone || left->kernel().library == right->kernel().library))
          if (const Candidate candidate = judge(*left, *right); candidate.score >= least)
            candidates.push_back(candidate);
    std::ranges::stable_sort(candidates, std::greater(), &Candidate::score);

    for (auto best = candidates.begin(); best != candidates.end(); ++best) {
      if (best->base->partner != nullptr || best->head->partner != nullptr)
        continue;
      Pairing pairing = best->pairing;
      if (pass.alone == PairedBy::identity && best->base->kernel().name == best->head->kernel().name &&
          base.size() == head.size())
        pairing = {};
      // Where the code is the same, it does not matter which of two it was.
      for (auto rival = best + 1; pairing.certain && pairing.similarity.value_or(1) < 1 &&
                                  rival != candidates.end() && rival->score > best->score - clear_lead;
           ++rival)
        if ((rival->base == best->base && rival->head->partner == nullptr) ||
            (rival->head == best->head && rival->base->partner == nullptr))
          pairing.certain = false;
      link(*best->base, *best->head, pairing);
    }
  }

  std::array<CodeSource*, 2> sources_;
  std::array<std::unordered_map<const KernelResult*, Traits>, 2> traits_;
};

} // namespace

std::vector<PairedKernel> kernelsOf(const Assessment& assessment, const OptionalText& arch) {
  std::vector<PairedKernel> kernels;
  std::unordered_map<std::string_view, std::size_t> positions;
  positions.reserve(assessment.kernels.size());
  for (const KernelResult& result : assessment.kernels) {
    if (arch && result.kernel->arch != *arch)
      continue;
    std::size_t& position = positions.try_emplace(result.kernel->id, kernels.size()).first->second;
    if (position == kernels.size() || &kernels[position].unit() != result.unit) {
      position = kernels.size();
      kernels.emplace_back();
    }
    kernels[position].results.push_back(&result);
  }
  return kernels;
}

void pairKernels(std::vector<PairedKernel>& base, std::vector<PairedKernel>& head, CodeSource& base_code,
                 CodeSource& head_code) {
  std::array<Kernels, 2> left;
  for (const int side : {0, 1})
    for (PairedKernel& kernel : side == 0 ? base : head)
      left[side].push_back(&kernel);
  Pairer pairer(base_code, head_code);
  for (const Pass& pass : passes) {
    if (left[0].empty() || left[1].empty())
      return;
    pairer.run(pass, left);
    for (Kernels& side : left)
      std::erase_if(side, [](const PairedKernel* kernel) { return kernel->partner != nullptr; });
  }
}

} // namespace culens
