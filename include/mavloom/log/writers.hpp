#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "mavloom/base/result.hpp"
#include "mavloom/base/time.hpp"
#include "mavloom/log/value.hpp"
#include "mavloom/wire/frame.hpp"

// Writers append to a string of the caller's, which must outlive them, and which the caller may
// write out and clear between any two calls. A call that fails appends nothing.
//
// A record takes one value for each number of its type, array elements included, and one for each
// text. A real number is rounded to fit an integer field; one that is out of range is an error, as
// is text that is too long.

namespace mavloom::log {

/// Appends a tlog's record. To record a live link, use `Recorder`, which keeps signing keys out.
void append_tlog_record(std::string& out, wire::Frame frame, WallTime time);

/// Writes ArduPilot's binary log.
class DataflashWriter {
 public:
  /// A record type, as ArduPilot's source declares one.
  struct Definition {
    std::string_view name;    ///< "BARO": at most 4 characters.
    std::string_view format;  ///< "QBf": a character a field, at most 16.
    std::string_view labels;  ///< "TimeUS,I,Alt": at most 64 characters.
    /// Each is empty, or has a character a field: "s#m" and "F-0".
    std::string_view units = {};
    std::string_view multipliers = {};
  };
  enum class Type : std::uint8_t {};

  explicit DataflashWriter(std::string& out);
  DataflashWriter(DataflashWriter&&) noexcept;
  DataflashWriter& operator=(DataflashWriter&&) noexcept;
  ~DataflashWriter();

  /// At any point of the log. Records that give the units carry the latest `TimeUS` written.
  Result<Type> define(const Definition& definition);

  /// Values are as a reader gives them: degrees for `L`, and not yet in hundredths for `c`.
  [[nodiscard]] Result<> write(Type type, std::span<const Value> values);
  [[nodiscard]] Result<> write(Type type, std::initializer_list<Value> values) {
    return write(type, std::span(values.begin(), values.size()));
  }

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Writes PX4's ULog. Formats come before the first subscription or text.
class UlogWriter {
 public:
  enum class Topic : std::uint16_t {};

  UlogWriter(std::string& out, std::uint64_t start_us);
  UlogWriter(UlogWriter&&) noexcept;
  UlogWriter& operator=(UlogWriter&&) noexcept;
  ~UlogWriter();

  /// `fields` is such as "uint64_t timestamp;float[4] q;". A nested type may be defined later.
  [[nodiscard]] Result<> define(std::string_view name, std::string_view fields);

  /// Such as "sys_name" and "PX4", or "ver_sw_release" and a number.
  [[nodiscard]] Result<> information(std::string_view key, std::string_view text);
  [[nodiscard]] Result<> information(std::string_view key, std::uint32_t number);

  /// After the first subscription or text, this is a change.
  [[nodiscard]] Result<> parameter(std::string_view name, std::int32_t value);
  [[nodiscard]] Result<> parameter(std::string_view name, float value);

  Result<Topic> subscribe(std::string_view name, std::uint8_t multi_id = 0);

  /// Padding takes no values, and a `char` is a number. Sync messages are added as it goes.
  [[nodiscard]] Result<> write(Topic topic, std::span<const Value> values);
  [[nodiscard]] Result<> write(Topic topic, std::initializer_list<Value> values) {
    return write(topic, std::span(values.begin(), values.size()));
  }

  /// `severity` runs from 0, emergency, to 7, debug.
  [[nodiscard]] Result<> text(std::uint64_t time_us, int severity, std::string_view message);
  void dropout(std::uint16_t milliseconds);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace mavloom::log
