#include "lsp/state/listings.h"

#include "analyzer/project/unit_selection.h"
#include "analyzer/support/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace culens::lsp {
namespace {

/// An instruction takes some 300 bytes.
constexpr std::size_t max_instructions = 400'000;
constexpr std::size_t max_listings = 128;
constexpr std::size_t max_running = 2;

} // namespace

Listings::Order Listings::orderFor(const Row& row) {
  const std::shared_ptr<const LivePiece> piece = row.piece();
  const Target& target = row.result->target();
  return {{row.unit->file, row.kernel().id, row.kernel().arch},
          target.ptx.value_or("") + target.cubin.value_or(""),
          piece};
}

bool Listings::isOf(const Entry& entry, const Row& row) { return entry.code == orderFor(row).code; }

std::shared_ptr<const Listings::Entry> Listings::find(const Row& row) {
  const Order order = orderFor(row);
  const auto slot = slots_.find(order.key);
  if (slot == slots_.end())
    return nullptr;
  slot->second.used = ++uses_;
  return slot->second.entry;
}

bool Listings::isNeeded(const Order& order) const {
  const auto slot = slots_.find(order.key);
  return !running_.contains(order.key) && (slot == slots_.end() || slot->second.entry->code != order.code);
}

void Listings::demand(const Row& row) {
  Order order = orderFor(row);
  if (isNeeded(order) && std::ranges::count(demanded_, order.key, &Order::key) == 0)
    demanded_.push_front(std::move(order));
  startNext();
}

void Listings::plan(const std::vector<Row>& rows) {
  planned_.clear();
  std::ranges::transform(rows, std::back_inserter(planned_), orderFor);
  startNext();
}

void Listings::forgetAll() {
  slots_.clear();
  demanded_.clear();
  planned_.clear();
}

void Listings::startNext() {
  while ((!demanded_.empty() && running_.size() < max_running) || (!planned_.empty() && running_.empty())) {
    std::deque<Order>& queue = demanded_.empty() ? planned_ : demanded_;
    if (isNeeded(queue.front()))
      start(queue.front());
    queue.pop_front();
  }
}

void Listings::start(const Order& order) {
  running_.insert(order.key);
  loop_.start(
      [this, order]() -> std::function<void()> {
        const auto& [file, kernel, arch] = order.key;
        auto entry = std::make_shared<const Entry>(
            Entry{order.code, order.piece->sources, listLive(*order.piece, kernel, arch)});
        return [this, key = order.key, entry = std::move(entry)] { keep(key, entry); };
      },
      [this, key = order.key, code = order.code](const std::string& reason) {
        keep(key, std::make_shared<const Entry>(Entry{.code = code, .failure = reason}));
      });
}

void Listings::keep(const Key& key, std::shared_ptr<const Entry> entry) {
  running_.erase(key);
  slots_[key] = {std::move(entry), ++uses_};
  const auto is_full = [&] {
    std::size_t instructions = 0;
    for (const auto& [any, slot] : slots_)
      instructions += slot.entry->listing.ptx.size() + slot.entry->listing.sass.size();
    return slots_.size() > max_listings || instructions > max_instructions;
  };
  while (slots_.size() > 1 && is_full())
    slots_.erase(std::ranges::min_element(slots_, {}, [](const auto& slot) { return slot.second.used; }));
  on_ready_();
  startNext();
}

CodePage codePage(const FileView& view, const Row& row, const Listings::Entry& entry, bool sass, int line) {
  CodePage page;
  const auto add = [&](const std::string& text, int source_line = -1) {
    page.text += printable(text) + "\n";
    page.source_lines.push_back(source_line);
  };
  add(fmt::format("// {} on {}", row.kernel().name, row.kernel().arch));
  if (const OptionalText note = entry.failure ? entry.failure : sass ? entry.listing.sass_note : std::nullopt)
    add("// " + *note);

  std::map<SourceLine, std::string_view> source_text;
  for (const LineCost& cost : entry.listing.lines)
    source_text[{cost.file, cost.line}] = trim(cost.text);
  const std::string own_name = nameUnder(row.unit->result->setting->root, view.file);
  const auto own_source = entry.sources.find(own_name);
  const std::optional<SourceLine> wanted = view.compiledLine(*row.unit, entry.sources, line);
  const SourceLine* previous = nullptr;
  for (const Instruction& instruction : sass ? entry.listing.sass : entry.listing.ptx) {
    const std::vector<SourceLine>& origin = instruction.origin;
    const auto own = std::ranges::find(origin, own_name, &SourceLine::file);
    const int source_line = own != origin.end() && own_source != entry.sources.end()
                                ? view.text.linesFrom(own_source->second).forward(own->line) - 1
                                : -1;
    const auto users =
        std::ranges::find_if(origin, [&](const SourceLine& link) { return source_text.contains(link); });
    if (users != origin.end() && (previous == nullptr || *previous != *users)) {
      previous = &*users;
      add(fmt::format("// {}:{}  {}", fs::path(users->file).filename().string(), users->line, source_text[*users]),
          source_line);
    }
    if (wanted && std::ranges::count(origin, *wanted) > 0)
      page.highlighted.push_back(static_cast<int>(page.source_lines.size()));
    add(fmt::format("  {}{}{}", instruction.address ? fmt::format("/*{:04x}*/ ", *instruction.address) : "",
                    instruction.text, instruction.spill != SpillRole::none ? " // spill" : ""),
        source_line);
  }
  return page;
}

} // namespace culens::lsp
