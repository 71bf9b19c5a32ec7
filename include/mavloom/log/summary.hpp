#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "mavloom/log/reader.hpp"

namespace mavloom::log {

struct Summary {
  /// Each list holds at most this many.
  static constexpr std::size_t max_listed = 200'000;
  /// A silence counts as a gap from this long.
  static constexpr std::int64_t min_gap_us = 3'000'000;

  struct Type {
    std::string name;
    std::uint64_t count = 0;
    /// This is the rate of one sender and instance, without pauses. It is empty if the records show
    /// none. In a raw capture, only messages that carry their time since boot show one.
    std::optional<double> rate_hz;
  };

  struct Sender {
    wire::Address source;
    std::uint64_t count = 0;
  };

  /// In an epoch, one sender's clocks run on without a jump.
  struct Epoch {
    std::optional<wire::Address> source;
    std::uint32_t number = 0;
    EpochCause cause = EpochCause::start;
    std::uint64_t offset = 0;   ///< Of its first record.
    std::int64_t first_us = 0;  ///< In a raw capture, this and the next are `no_time`.
    std::int64_t last_us = 0;
    std::optional<std::int64_t> utc_minus_boot_us;  ///< By the vehicle's GPS or clock.
  };

  /// A time without records from an autopilot or, if there is none, from anyone.
  struct Gap {
    std::optional<wire::Address> source;
    std::uint64_t offset = 0;  ///< The record that ends the gap lies here.
    std::optional<std::int64_t> start_us;
    std::int64_t duration_us = 0;
    bool is_dropout = false;  ///< The logger itself said that it lost data.
  };

  /// Each is empty if the log does not say. They are text from the vehicle.
  std::string vehicle;   ///< "quadrotor", "fixed wing", "copter".
  std::string firmware;  ///< "ArduCopter V4.5.7 (2a3dc4b7)", "PX4 1.14.0".
  std::optional<wire::Address> vehicle_source;

  std::uint64_t records = 0;
  /// These three add up to the file's size.
  std::uint64_t record_bytes = 0;
  std::uint64_t header_bytes = 0;
  std::uint64_t damaged_bytes = 0;

  /// On the log's clock, stray times apart. The duration leaves out the steps of that clock.
  std::optional<std::int64_t> first_us;
  std::optional<std::int64_t> last_us;
  std::optional<std::int64_t> duration_us;
  /// When the log began, by the vehicle's GPS or clock.
  std::optional<std::int64_t> start_utc_us;

  std::vector<Type> types;      ///< Those that have records, by name.
  std::vector<Sender> senders;  ///< By address.
  std::vector<Epoch> epochs;    ///< This and the next two are in file order.
  std::vector<Gap> gaps;
  std::vector<Damage> damage;
  std::uint64_t damage_count = 0;  ///< It counts the unlisted ranges too.
  /// These are the limits that the log has passed, such as "200000 listed gaps". Usually there are
  /// none.
  std::vector<std::string> passed_limits;
  UtcSource utc_source = UtcSource::none;  ///< Where `start_utc_us` comes from.
};

/// Reads the log once, a long one on several threads. `Reader::check` then tells whether it could
/// be read to its end.
Summary summarize(const Reader& reader);

}  // namespace mavloom::log
