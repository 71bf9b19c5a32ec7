#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "mavloom/log/summary.hpp"

namespace mavloom::log {

/// Returns "copter" for "ArduCopter V4.5.7 (2a3dc4b7)", and nothing for text that is no banner.
std::string_view vehicle_in_banner(std::string_view text);

/// Works out which vehicle a log is of, and its firmware.
class Identity {
 public:
  explicit Identity(const Reader& reader) : format_(reader.format()), dialect_(reader.dialect()) {}

  static bool is_told_by(const RecordType& type);

  /// The record's type must pass `is_told_by`.
  void see_record(const Record& record);
  void see_header(const Entry& entry);

  bool is_autopilot(wire::Address source) const;
  bool is_ground_station(wire::Address source) const;
  void describe(Summary& summary) const;

 private:
  struct SenderFacts {
    std::uint64_t autopilot_heartbeats = 0;
    bool is_ground_station = false;
    std::optional<std::uint64_t> mav_type;
    std::string system;  // "PX4"
    std::string banner;
    std::string release;
    std::string commit;
  };

  void see_heartbeat(wire::Frame frame, SenderFacts& facts) const;
  std::string name_of_vehicle(const SenderFacts& facts) const;

  Format format_;
  const dialect::Dialect& dialect_;
  std::map<wire::Address, SenderFacts> facts_;  // An onboard log uses the key 0/0.
};

}  // namespace mavloom::log
