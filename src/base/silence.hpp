#pragma once

#include <algorithm>
#include <chrono>

#include "mavloom/base/time.hpp"

// A full table of senders makes room by removing only a sender that has fallen silent. So a flood
// of invented senders cannot push a live one out, and cannot keep new ones out once it has stopped.
namespace mavloom::base {

inline constexpr Duration live_for = std::chrono::seconds(10);

inline bool is_silent(Instant heard, Instant now) { return heard <= now - live_for; }

/// The entry that was heard longest ago, if it is silent, or else the table's end. `heard` gives
/// an entry's time, or `never` for one that must stay.
template <class Table, class Heard>
auto longest_silent(Table& table, Instant now, Heard heard) {
  const auto found = std::ranges::min_element(table, {}, heard);
  return found != table.end() && is_silent(heard(*found), now) ? found : table.end();
}

/// `longest_silent` for a table that is asked at every frame. After a search that finds nothing, it
/// does not search again for a second.
class SilenceSearch {
 public:
  template <class Table, class Heard>
  auto find(Table& table, Instant now, Heard heard) {
    if (now < rests_until_) return table.end();
    const auto found = longest_silent(table, now, heard);
    if (found == table.end()) rests_until_ = now + std::chrono::seconds(1);
    return found;
  }

 private:
  Instant rests_until_ = Instant::min();
};

}  // namespace mavloom::base
