#pragma once

#include <memory>
#include <span>
#include <vector>

#include "mavloom/log/columns.hpp"
#include "mavloom/log/contents.hpp"
#include "mavloom/log/summary.hpp"

// What `summarize`, `read_parameters` and `read_texts` do, for those who want it all in one pass.

namespace mavloom::log {

/// Is shown every entry of a log, in file order.
class Listener {
 public:
  virtual ~Listener() = default;
  virtual void see(const Entry& entry) = 0;
};

template <class Gathered>
class Gatherer : public Listener {
 public:
  /// Once, after the last entry.
  virtual Gathered finish() = 0;
};

/// `reader` must outlive them.
std::unique_ptr<Gatherer<Summary>> summary_gatherer(const Reader& reader);
std::unique_ptr<Gatherer<std::vector<Parameter>>> parameter_gatherer(const Reader& reader);
std::unique_ptr<Gatherer<std::vector<Text>>> text_gatherer(const Reader& reader);

Result<std::vector<Table>> read_tables(const Reader& reader, const TableQuery& query,
                                       std::span<Listener* const> listeners);

/// A cursor for a pass at the library's own speed, for which reading ahead would only cost time.
Cursor quick_pass(const Reader& reader);

/// A pass for one gatherer alone.
template <class Kind>
auto gather_from(const Reader& reader) {
  Kind gatherer(reader);
  Cursor cursor = quick_pass(reader);
  while (const Entry* entry = cursor.next_entry()) gatherer.see(*entry);
  return gatherer.finish();
}

}  // namespace mavloom::log
