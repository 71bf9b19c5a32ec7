#include "node/watch/overheard_metadata.hpp"

#include <chrono>

#include "mavloom/messages/component_information.hpp"
#include "mavloom/messages/component_metadata.hpp"
#include "mavloom/messages/file_transfer_protocol.hpp"

namespace mavloom::node {

void OverheardMetadata::see(wire::Frame frame) {
  const bool names_files =
      frame.is<msg::ComponentMetadata>() || frame.is<msg::ComponentInformation>();
  if (!names_files && !frame.is<msg::FileTransferProtocol>()) return;
  Source& source = sources_[frame.source()];
  source.awaits_files = source.awaits_files || names_files;
  if (!source.awaits_files) return;
  if (carried_.is_full()) carried_ = log::CarriedMetadata(find_elsewhere_);
  // With one offset for all frames, a vehicle's latest checksum replaces the one before.
  carried_.see(frame, 0);
  source.is_unread = true;
}

bool OverheardMetadata::has_news(wire::Address source) const {
  const auto known = sources_.find(source);
  return known != sources_.end() && (known->second.is_unread || known->second.found ||
                                     (reading_.valid() && reading_for_ == source));
}

std::optional<autopilot::EventCatalogue> OverheardMetadata::take_catalogue(wire::Address source) {
  collect_reading();
  const auto known = sources_.find(source);
  if (known == sources_.end()) return std::nullopt;
  if (!reading_.valid() && std::exchange(known->second.is_unread, false)) {
    reading_for_ = source;
    reading_ = std::async(std::launch::async, [copy = carried_, source]() mutable {
      return copy.catalogue_at(source, 0);
    });
  }
  return std::exchange(known->second.found, std::nullopt);
}

void OverheardMetadata::collect_reading() {
  if (!reading_.valid() || reading_.wait_for(std::chrono::seconds(0)) != std::future_status::ready)
    return;
  autopilot::EventCatalogue catalogue = reading_.get();
  const auto known = sources_.find(reading_for_);
  if (known == sources_.end() || catalogue.size() == 0) return;
  known->second.found = std::move(catalogue);
  known->second.awaits_files = known->second.is_unread;
}

}  // namespace mavloom::node
