#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mavloom/base/time.hpp"
#include "mavloom/dialect/dialect.hpp"
#include "mavloom/monitor/diagnosis.hpp"
#include "mavloom/monitor/loss.hpp"
#include "mavloom/wire/address.hpp"

namespace mavloom::monitor {

/// The usual limit of a link's table, and one with room for 150 vehicles of 50 messages each.
inline constexpr std::size_t max_rows = 512;
inline constexpr std::size_t max_rows_of_a_fleet = 8192;
inline constexpr std::size_t max_field_characters = 512;

/// A field's latest value, for a person.
struct FieldText {
  const dialect::Field* field = nullptr;
  std::string text;  ///< With its unit or enum name, and safe in a terminal.
  bool is_cut = false;
  bool is_secret = false;  ///< A signing key, which the monitor does not keep.
};

/// One message of one source, or one instance of that message. Rates cover the last few seconds,
/// and are empty until a second has been measured.
struct Row {
  wire::Address source;
  wire::MessageId id = 0;
  const dialect::Message* message = nullptr;  ///< Null for an unknown id.
  std::string name;                           ///< "ATTITUDE", or "UNKNOWN_42000".
  std::optional<std::string> instance;        ///< Such as a battery's id. Safe in a terminal.
  std::uint64_t count = 0;
  std::optional<double> hz;
  std::optional<double> mean_hz;      ///< From its first frame to its last.
  std::optional<double> bytes_per_s;  ///< With header, checksum and signature.
  std::optional<double> share;        ///< Its part of all rows' bytes a second, from 0 to 1.
  std::optional<Duration> jitter;     ///< The standard deviation of its intervals.
  Duration age{};
  bool is_stale = false;              ///< It has stopped: its rates are 0.
  std::vector<std::uint8_t> payload;  ///< The latest, as sent.

  /// Decodes `payload`.
  std::vector<FieldText> fields() const;
};

/// A radio's latest report. Signal and noise are in the radio's own units: neither dBm nor percent.
struct RadioReading {
  wire::Address source;
  std::optional<std::uint8_t> rssi;
  std::optional<std::uint8_t> remote_rssi;
  std::optional<std::uint8_t> noise;
  std::optional<std::uint8_t> remote_noise;
  std::optional<std::uint8_t> free_buffer;  ///< Percent.
  std::uint16_t rx_errors = 0;              ///< Packets, since the radio started.
  std::uint16_t corrected = 0;              ///< Packets, since the radio started.
  std::optional<double> rx_errors_per_s;
  std::uint64_t reports = 0;  ///< A report sent as both RADIO and RADIO_STATUS counts once.
  Duration age{};
};

/// All that is known of one link at one moment. It shares nothing that changes, so another thread
/// may read it. An empty reading is unavailable, which is not zero.
struct Snapshot {
  explicit Snapshot(dialect::Dialect definitions) : dialect(std::move(definitions)) {}

  dialect::Dialect dialect;  ///< Keeps the rows' definitions alive.
  std::string link;          ///< The link's name.
  /// Why the link cannot be read. While it is set, there are no live readings.
  std::optional<std::string> error;

  std::optional<double> rx_bytes_per_s;  ///< Includes malformed bytes.
  std::optional<double> tx_bytes_per_s;  ///< Includes our own heartbeats.
  std::optional<double> parse_errors_per_s;
  std::uint64_t parse_errors = 0;

  std::vector<Row> rows;  ///< By source, message id and instance.
  std::size_t row_limit = max_rows;
  /// Frames that have no row, because the table was full or their row was evicted.
  std::uint64_t frames_without_row = 0;
  std::vector<SourceLoss> loss;
  std::optional<RadioReading> radio;  ///< Empty without a report in the last 3 s.
  std::optional<Diagnosis> diagnosis;
};

/// One line of JSON, as docs/inspect.md describes it.
std::string to_json(const Snapshot& snapshot);

}  // namespace mavloom::monitor
