#pragma once

#include "lsp/rpc/event_loop.h"
#include "lsp/state/file_view.h"

#include <deque>

namespace culens::lsp {

/// Kernels' PTX and SASS by line. Making one takes nvdisasm, so they are made in the background and ahead of need.
class Listings {
public:
  struct Entry {
    std::string code;    ///< Tells one compile of the kernel from another.
    SourceTexts sources; ///< What its lines refer to.
    Listing listing;
    OptionalText failure;
  };

  Listings(EventLoop& loop, std::function<void()> on_ready) : loop_(loop), on_ready_(std::move(on_ready)) {}

  /// The row's listing, or else that of an earlier compile of it; null if there is neither.
  [[nodiscard]] std::shared_ptr<const Entry> find(const Row& row);
  [[nodiscard]] static bool isOf(const Entry& entry, const Row& row);

  /// Makes it now, unless it is there. The row has to have a piece.
  void demand(const Row& row);
  /// Makes these one by one, in place of those that were planned before.
  void plan(const std::vector<Row>& rows);
  void forgetAll();
  [[nodiscard]] bool isIdle() const { return running_.empty() && demanded_.empty() && planned_.empty(); }

private:
  using Key =
      std::tuple<fs::path, std::string, std::string>; ///< The unit's file, the kernel and the architecture.
  struct Order {
    Key key;
    std::string code;
    std::shared_ptr<const LivePiece> piece;
  };
  struct Slot {
    std::shared_ptr<const Entry> entry;
    std::int64_t used = 0;
  };

  [[nodiscard]] static Order orderFor(const Row& row);
  [[nodiscard]] bool isNeeded(const Order& order) const;
  void startNext();
  void start(const Order& order);
  void keep(const Key& key, std::shared_ptr<const Entry> entry);

  EventLoop& loop_;
  std::function<void()> on_ready_;
  std::map<Key, Slot> slots_;
  std::int64_t uses_ = 0;
  std::deque<Order> demanded_;
  std::deque<Order> planned_;
  std::set<Key> running_;
};

/// A listing as a text to read beside the source.
struct CodePage {
  std::string text;
  std::vector<int> highlighted; ///< The lines that the source line became.
  /// For each line, the line of the viewed file that it came from; -1 if none.
  std::vector<int> source_lines;
};

[[nodiscard]] CodePage codePage(const FileView& view, const Row& row, const Listings::Entry& entry, bool sass,
                                int line);

} // namespace culens::lsp
