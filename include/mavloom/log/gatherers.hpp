#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "mavloom/autopilot/metadata.hpp"
#include "mavloom/log/columns.hpp"
#include "mavloom/log/contents.hpp"
#include "mavloom/log/sessions.hpp"
#include "mavloom/log/summary.hpp"

// `summarize`, `read_parameters` and their like each read the whole log. Gatherers give the same
// results from one shared pass:
//
//     const auto summary = log::summary_gatherer(reader);
//     const auto texts = log::text_gatherer(reader);
//     const std::array<log::Listener*, 2> both = {summary.get(), texts.get()};
//     if (log::read_entries(reader, both)) use(summary->finish(), texts->finish());
//
// A gatherer must not outlive its reader.

namespace mavloom::log {

/// A listener is shown every entry of a log, in file order.
class Listener {
 public:
  virtual ~Listener() = default;
  virtual void see(const Entry& entry) = 0;
};

template <class Gathered>
class Gatherer : public Listener {
 public:
  /// Call this once, after the last entry.
  virtual Gathered finish() = 0;
};

/// Shows the log to the listeners. It fails if the log has changed or cannot be read.
[[nodiscard]] Result<> read_entries(const Reader& reader, std::span<Listener* const> listeners);

std::unique_ptr<Gatherer<Summary>> summary_gatherer(const Reader& reader);

/// The same, but quicker, and without the types' rates.
std::unique_ptr<Gatherer<Summary>> summary_gatherer_without_rates(const Reader& reader);
std::unique_ptr<Gatherer<std::vector<LoggedParameter>>> parameter_gatherer(const Reader& reader);
std::unique_ptr<Gatherer<std::vector<Text>>> text_gatherer(const Reader& reader);

/// Gathers what `read_sessions` gives.
class SessionGatherer : public Listener {
 public:
  /// Call this once, with the summary of the same log.
  virtual Result<std::vector<BootSession>> finish(const Summary& summary) = 0;
};

std::unique_ptr<SessionGatherer> session_gatherer(const Reader& reader);

/// A PX4 event that has a severity. `text`, `has_words` and `is_news` depend on the metadata at
/// hand. All else depends on the log alone.
struct LoggedEvent {
  RecordPlace place;
  std::uint32_t id = 0;
  int severity = 0;
  std::string text;
  bool has_words = false;
  bool is_news = false;  ///< It is worth showing to a person.
};

/// `read_texts_and_events` in events.hpp says where the words come from.
std::unique_ptr<Gatherer<std::vector<LoggedEvent>>> event_gatherer(
    const Reader& reader, autopilot::MetadataLookup find_metadata);

/// Clears `is_news` of each event that a text beside it already tells of.
void compare_with_texts(std::vector<LoggedEvent>& events, const std::vector<Text>& texts);

}  // namespace mavloom::log
