#pragma once

// The server's state, without the protocol: the open documents and all that is known of them.

#include "lsp/state/analyses.h"
#include "lsp/state/dashboard.h"
#include "lsp/state/listings.h"

namespace culens::lsp {

/// The kernel whose code a line is part of.
struct LocatedCode {
  std::optional<Row> row;
  std::shared_ptr<const Listings::Entry> entry; ///< Null while it is being made.
  bool stale = false;
};

class Workbench {
public:
  Workbench(Options initial, Analyses::Listener listener, std::function<void()> on_listing);

  void open(const std::string& uri, std::string language, std::int64_t version, std::string text);
  /// An edit without a range is the whole new text.
  using Change = std::pair<std::optional<Range>, std::string>;
  void change(const std::string& uri, std::int64_t version, const std::vector<Change>& changes);
  void close(const std::string& uri);
  void addFolder(const std::string& uri);
  void removeFolder(const std::string& uri);
  /// Ends all work.
  void stop();

  /// Null if it is not open.
  [[nodiscard]] const Document* document(const std::string& uri) const;
  [[nodiscard]] const std::map<std::string, Document>& documents() const { return documents_; }
  /// For a file that is not open: as the client would spell it, through the link that its workspace is opened by.
  [[nodiscard]] std::string uriOf(const fs::path& file) const;

  [[nodiscard]] static std::vector<ShownUnit> shownOf(const Analyses::Units& units);
  [[nodiscard]] FileView viewOf(const Document& document) const;

  /// Whether figures are on their way that the file lacks, or has only of an earlier text.
  [[nodiscard]] bool expectsNews(const FileView& view) const;

  /// In a kernel, that one. Elsewhere, the first kernel that the line was inlined into, of those that are listed.
  [[nodiscard]] LocatedCode locateCode(const FileView& view, int line, const OptionalText& kernel,
                                       const OptionalText& arch);
  /// Notes where the user is.
  void visit(const std::string& uri, int line);
  [[nodiscard]] const std::pair<std::string, int>& lastVisit() const { return last_visit_; }
  void resultsChanged() { listings_planned_ = false; }
  /// Starts what is due, and says when to call it again.
  Clock::time_point advance();
  [[nodiscard]] bool isIdle() const { return analyses.isIdle() && listings_planned_ && listings_.isIdle(); }

  Encoding encoding = Encoding::utf16;
  Options options;
  Trust trust;
  LiveCache cache;
  Analyses analyses;
  Dashboards dashboards;

private:
  [[nodiscard]] std::vector<Row> rowsToList(const FileView& view, int line) const;

  std::map<std::string, Document> documents_;
  std::map<fs::path, fs::path> folder_spellings_;
  Listings listings_;
  bool listings_planned_ = true;
  std::pair<std::string, int> last_visit_;

public:
  /// Last, so that its jobs have ended before anything that they use is gone.
  EventLoop loop;
};

} // namespace culens::lsp
