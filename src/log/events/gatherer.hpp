#pragma once

#include <memory>
#include <vector>

#include "log/contents/gatherers.hpp"
#include "mavloom/log/events.hpp"

namespace mavloom::log {

/// An event that has a severity. `is_news` and the text depend on the metadata at hand; which
/// events there are, and all else about them, depends on the log alone.
struct LoggedEvent {
  Place place;
  std::uint32_t id = 0;
  int severity = 0;
  std::string text;
  bool has_words = false;
  bool is_news = false;  ///< Whether to show it.
};

/// `reader` must outlive it.
std::unique_ptr<Gatherer<std::vector<LoggedEvent>>> event_gatherer(
    const Reader& reader, autopilot::MetadataLookup find_metadata);

/// Clears `is_news` of the events that the texts beside them make needless.
void compare_with_texts(std::vector<LoggedEvent>& events, const std::vector<Text>& texts);

}  // namespace mavloom::log
