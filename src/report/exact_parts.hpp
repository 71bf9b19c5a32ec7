#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "mavloom/analysis/report.hpp"

namespace mavloom::reports {

using EntryPlace = std::pair<std::size_t, std::uint64_t>;  ///< A file, and an offset in it.

/// The parts of its signals that a saved report holds whole: every point, each with its record.
struct ExactParts {
  struct OfSignal {
    std::vector<analysis::Span> spans;  ///< In time order, and apart from each other.
    /// The indices of the points in the spans, and of the nearest outside on either side.
    std::set<std::size_t> points;
  };

  std::map<const analysis::Signal*, OfSignal> by_signal;  ///< The keys point into the report.
  std::set<EntryPlace> records;
};

/// With this much for the exact parts, a report can still be mailed.
inline constexpr std::size_t max_exact_bytes = 8'000'000;

/// Gives their points to the flights of which `choose_exact_parts` needs them.
void add_points_for_exact_parts(analysis::Report& report);

/// Chooses the time round each cause's onset and each accident, in every flight. If that would add
/// more than `max_bytes` to the report, the outer seconds give way before the inner ones, within
/// those the signals that no cause cites before the others, and a flight's first cause last.
ExactParts choose_exact_parts(const analysis::Report& report,
                              std::size_t max_bytes = max_exact_bytes);

}  // namespace mavloom::reports
