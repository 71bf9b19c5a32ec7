#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "mavloom/autopilot/event_catalogue.hpp"
#include "mavloom/autopilot/metadata.hpp"
#include "mavloom/log/record.hpp"

namespace mavloom::log {

/// Collects the metadata in a tlog: the checksums that COMPONENT_METADATA names, and the files that
/// a station fetched by MAVLink FTP.
class CarriedMetadata {
 public:
  explicit CarriedMetadata(autopilot::MetadataLookup find_elsewhere)
      : find_elsewhere_(std::move(find_elsewhere)) {}

  void see(const Record& record);
  void see(wire::Frame frame, std::uint64_t offset);

  /// Whether it has taken as many bytes as it may.
  bool is_full() const;

  /// Returns the catalogue for an event of `source` at `offset`. Call it after the whole log has
  /// been seen. The address stays the same while the vehicle's metadata does.
  const autopilot::EventCatalogue& catalogue_at(wire::Address source, std::uint64_t offset);

 private:
  struct Transfer {
    std::size_t size = 0;
    std::map<std::size_t, std::string> chunks;  ///< These arrived out of order.
    std::string bytes;
  };
  struct CarriedFile {
    wire::Address source;
    std::string bytes;
  };
  using Route = std::pair<wire::Address, wire::Address>;

  void see_ftp_reply(const Route& route, wire::Bytes packet);
  void keep(wire::Address source, std::string file);
  bool take_budget(std::size_t bytes);
  std::optional<std::string> find(std::uint32_t crc) const;
  autopilot::EventCatalogue load(wire::Address source, std::uint32_t general_crc) const;

  autopilot::MetadataLookup find_elsewhere_;
  std::map<wire::Address, std::map<std::uint64_t, std::uint32_t>> general_crcs_;
  std::map<Route, Transfer> transfers_;
  std::vector<CarriedFile> files_;
  std::size_t held_bytes_ = 0;
  std::map<std::pair<wire::Address, std::uint32_t>, autopilot::EventCatalogue> catalogues_;
  autopilot::EventCatalogue none_;
};

}  // namespace mavloom::log
