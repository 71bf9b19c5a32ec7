#pragma once

#include <future>
#include <map>
#include <optional>
#include <utility>

#include "log/events/carried_metadata.hpp"

namespace mavloom::node {

/// Finds vehicles' event catalogues in what they send to stations. Reading one takes the disk and
/// several milliseconds, so that is done on another thread, for one vehicle at a time.
class OverheardMetadata {
 public:
  explicit OverheardMetadata(autopilot::MetadataLookup find_elsewhere)
      : find_elsewhere_(std::move(find_elsewhere)), carried_(find_elsewhere_) {}

  /// Takes any frame of a vehicle.
  void see(wire::Frame frame);

  /// Whether something was heard from which `take_catalogue` may yet get a catalogue.
  bool has_news(wire::Address source) const;

  /// Starts reading the news, or gives the catalogue that was found in it. It never waits.
  std::optional<autopilot::EventCatalogue> take_catalogue(wire::Address source);

  void forget(wire::Address source) { sources_.erase(source); }

 private:
  struct Source {
    bool is_unread = false;
    /// Once the catalogue is known, only a new announcement of metadata is worth reading.
    bool awaits_files = true;
    std::optional<autopilot::EventCatalogue> found;
  };

  void collect_reading();

  autopilot::MetadataLookup find_elsewhere_;
  log::CarriedMetadata carried_;
  std::map<wire::Address, Source> sources_;
  wire::Address reading_for_;
  std::future<autopilot::EventCatalogue> reading_;
};

}  // namespace mavloom::node
