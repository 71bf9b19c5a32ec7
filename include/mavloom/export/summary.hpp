#pragma once

#include <optional>
#include <string>

#include "mavloom/log/reader.hpp"
#include "mavloom/log/summary.hpp"

namespace mavloom::exports {

struct SummaryOptions {
  /// The log's name, which then comes first. It tells several summaries in one output apart.
  std::optional<std::string> name{};
  /// Text lists only ten epochs, gaps and damaged ranges. This is appended to "and N more", to say
  /// where your user finds the rest.
  std::string more_hint{};
};

/// One JSON object on one line, without the line's end. `summary` is that of `reader`, which gives
/// the format and size and is not read again.
std::string summary_json(const log::Reader& reader, const log::Summary& summary,
                         const SummaryOptions& options = {});

/// The same as lines for a person, safe to show in a terminal.
std::string summary_text(const log::Reader& reader, const log::Summary& summary,
                         const SummaryOptions& options = {});

}  // namespace mavloom::exports
