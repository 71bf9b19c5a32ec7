#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mavloom/dialect/dialect.hpp"
#include "mavloom/log/value.hpp"
#include "mavloom/wire/frame.hpp"

namespace mavloom::log {

/// A range of bytes in the file as it was given or, if that is packed, once it is unpacked.
struct ByteRange {
  std::uint64_t offset = 0;
  std::uint64_t length = 0;

  std::uint64_t end() const { return offset + length; }
  friend bool operator==(const ByteRange&, const ByteRange&) = default;
};

enum class StoredType : std::uint8_t {
  text,
  uint8,
  int8,
  uint16,
  int16,
  uint32,
  int32,
  uint64,
  int64,
  float16,
  float32,
  float64
};

constexpr std::size_t size_of(StoredType type) {
  constexpr std::uint8_t sizes[] = {1, 1, 1, 2, 2, 4, 4, 8, 8, 2, 4, 8};
  return sizes[static_cast<std::size_t>(type)];
}

/// A field of a record type, and the handle by which it is read: find it once, and keep it.
///
/// ULog fields are flat, as pyulog names them ("q[0]", "esc[1].esc_rpm"), without the padding, and
/// with `bool` and `char` as `int8`. Other formats have arrays and text.
struct RecordField {
  std::string name;
  StoredType type = StoredType::uint8;
  bool is_array = false;
  std::uint32_t count = 1;   ///< Elements of an array, or bytes of a text.
  std::uint32_t offset = 0;  ///< In the payload; in a text log, among its values, from 0.
  /// Stored numbers are divided by this as they are read: 100 for DataFlash's `c`, 1e7 for `L`.
  double divisor = 1;
  /// A value as read, times `multiplier`, is in `unit`. The unit is empty if the log gives none.
  std::string unit;
  double multiplier = 1;
  /// In a tlog: the enum, the value that means "no reading", and so on. Otherwise null.
  const dialect::Field* definition = nullptr;

  bool is_text() const { return type == StoredType::text; }
  std::size_t size() const { return count * size_of(type); }
  /// How many values it gives: a text is one.
  std::size_t elements() const { return is_array ? count : 1; }
};

/// One value's place in a record type.
struct Element {
  const RecordField* field = nullptr;
  std::size_t index = 0;

  /// "roll", or "voltages[2]".
  std::string name() const;
};

/// A kind of record. It lives as long as its `Reader`, and every pass gives the same address. Two
/// types share a name if the log defines that name twice, differently.
struct RecordType {
  enum class Encoding : std::uint8_t { binary, text, utf16_text };

  std::string name;  ///< "ATTITUDE", "ATT", "sensor_accel", or "sensor_accel#1" for a second one.
  std::size_t index = 0;  ///< From 0 and without holes, for arrays of the caller's own.
  std::vector<RecordField> fields;
  std::size_t size = 0;  ///< Of a whole binary payload.
  Encoding encoding = Encoding::binary;
  const RecordField* instance_field = nullptr;  ///< What tells GPS 0 from GPS 1, if a field does.
  std::uint8_t multi_id = 0;                    ///< It tells instances apart in a ULog.
  const dialect::Message* message = nullptr;    ///< In a tlog.

  /// The name without "#1".
  std::string_view base_name() const { return std::string_view(name).substr(0, name.find('#')); }

  /// Returns null if there is none. The search is linear.
  const RecordField* field(std::string_view field_name) const;

  /// By `Element::name`.
  std::optional<Element> element(std::string_view element_name) const;
};

/// Where a record's `time_us` comes from.
enum class TimeOrigin : std::uint8_t {
  none,
  own,
  borrowed,  ///< It has no time, and takes the latest before it.
  stray,     ///< Its own, but at odds with those around it: stale, or corrupted.
};

/// Why an epoch began. Times of different epochs cannot be compared.
enum class EpochCause : std::uint8_t { start, reboot, wrap, clock_step };

/// What gave a log its date.
enum class UtcSource : std::uint8_t {
  none,
  clock,  ///< The vehicle's clock, which a GPS, a ground station or a battery may have set.
  gps,
};

/// One record. It may be copied, and is valid as long as its `Reader`. A text, span or frame taken
/// from it is valid as long as the record, or any copy of it, is kept unchanged.
struct Record {
  /// For damage, `bytes` may hold only the start, but at least this much.
  static constexpr std::size_t min_damage_bytes = 65'540;

  const RecordType* type = nullptr;
  std::uint64_t offset = 0;
  wire::Bytes bytes;    ///< All of it, as in the file: a tlog's stamp and a line's end included.
  wire::Bytes payload;  ///< What holds the fields. Trailing zeros and padding may be missing.
  std::optional<wire::Address> source;  ///< The sender, in a tlog.

  /// This is the raw stamp; sessions.hpp gives the checked time. In a tlog it is the Unix time of
  /// reception. In an onboard log it is the time since boot, or GPS time of week in a log so old
  /// that it has no other. A raw capture has none.
  std::optional<std::int64_t> time_us;
  /// This counts from the sender's boot. In a tlog, only messages that carry it have it.
  std::optional<std::int64_t> boot_us;
  /// This comes from the vehicle's GPS or clock, from the epoch's first such reading on.
  std::optional<std::int64_t> utc_us;
  /// Epochs count from 0 for each sender.
  std::uint32_t epoch = 0;
  EpochCause epoch_cause = EpochCause::start;
  TimeOrigin time_origin = TimeOrigin::none;
  /// Damage follows at once, in a format without checksums: its last values may be wrong.
  bool is_doubtful = false;
  /// It is set on the few records at which their sender's UTC is found, or is found anew.
  UtcSource sets_utc = UtcSource::none;

  std::uint64_t omitted_bytes = 0;  ///< This much more of a long damage follows `bytes`.
  /// Owns `bytes` and `payload`, with up to a few hundred kilobytes of their neighbours.
  std::shared_ptr<const void> memory;

  ByteRange range() const { return {offset, bytes.size() + omitted_bytes}; }

  /// `field` is one of `type->fields`. Bytes that are missing read as zero, and text ends at its
  /// first NUL. A text log's value that does not fit its type, such as a mode's name, is text.
  Value value(const RecordField& field, std::size_t index = 0) const;
  double number(const RecordField& field, std::size_t index = 0) const {
    return value(field, index).number();
  }
  std::int64_t integer(const RecordField& field, std::size_t index = 0) const {
    return value(field, index).integer();
  }
  std::string_view text(const RecordField& field) const { return value(field).text(); }

  /// Finds the element by name, which is slower. It is empty if the type has no such element.
  std::optional<Value> value(std::string_view element_name) const;

  /// Where a field lies in the file. Of a trimmed payload, only what is there: perhaps no bytes.
  ByteRange position(const RecordField& field) const;

  /// The instance field's value (a hash, if that is text), or a ULog's `multi_id`. Otherwise 0.
  std::uint64_t instance() const;

  /// A tlog's frame, for typed messages.
  std::optional<wire::Frame> frame() const;
};

}  // namespace mavloom::log
