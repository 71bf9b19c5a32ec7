#include "log/time/record_stamps.hpp"

#include "log/bytes.hpp"

namespace mavloom::log {
namespace {

constexpr std::int64_t max_unix_us = 4 * min_unix_us;  // This is in 2096.
constexpr wire::MessageId system_time_id = 2;

inline std::uint64_t read_unsigned(const Record& record, const RecordField& field) {
  if (field.offset + sizeof(std::uint64_t) > record.payload.size()) {
    return static_cast<std::uint64_t>(record.integer(field));
  }
  const auto wide = load<std::uint64_t>(&record.payload[field.offset]);
  return field.type == StoredType::uint32 ? wide & 0xFFFF'FFFFU : wide;
}

}  // namespace

void OnboardStamps::stamp_untimed(Record& record) const {
  if (const auto now_us = epochs.now_us()) return stamp(record, *now_us, TimeOrigin::borrowed);
  stamp(record, 0, TimeOrigin::none);
  record.time_us = record.boot_us = record.utc_us = std::nullopt;
}

void OnboardStamps::learn_utc(Record& record, std::int64_t utc_us) {
  const bool is_date = utc_us >= min_unix_us && utc_us < max_unix_us;
  if (!is_date || !record.boot_us || record.is_doubtful ||
      record.time_origin == TimeOrigin::stray) {
    return;
  }
  utc_epoch_ = record.epoch;
  utc_minus_boot_us_ = utc_us - *record.boot_us;
  record.utc_us = utc_us;
}

// In a tlog, `needs_inspection` marks the messages that are stamped as they are sent, and so can
// show a reboot. Others may tell of an old event, or be addressed to someone in the receiver's
// time.
void SenderStamps::describe(Layout& layout) {
  const RecordField* milliseconds = layout.field("time_boot_ms");
  const RecordField* field = milliseconds != nullptr ? milliseconds : layout.field("time_usec");
  if (field == nullptr ||
      (field->type != StoredType::uint32 && field->type != StoredType::uint64)) {
    return;
  }
  layout.set_time_field(field);
  layout.microseconds_per_tick = milliseconds != nullptr ? 1000 : 1;
  layout.needs_inspection =
      milliseconds != nullptr
          ? layout.message->spec.target_system_offset == wire::MessageSpec::absent &&
                layout.name != "CAMERA_IMAGE_CAPTURED"
          : layout.name == "RAW_IMU" || layout.name == "SERVO_OUTPUT_RAW";
}

SenderStamps::Sender* SenderStamps::find(std::uint16_t key, const EpochTracker& reception) {
  auto found = index_by_key_.find(key);
  if (found == index_by_key_.end()) {
    if (senders_.size() == max_senders) return nullptr;
    found = index_by_key_.emplace(key, senders_.size()).first;
    senders_.push_back({.key = key, .reception_epoch = reception.epoch()});
  }
  hints_[hint_slot(key)] = found->second;
  return &senders_[found->second];
}

void SenderStamps::Sender::begin_epoch(EpochCause why) {
  ++epoch;
  cause = why;
  latest_us = 0;
  utc_minus_boot_us.reset();
  latest_by_type.clear();
}

// A 32-bit count of microseconds runs over every 72 minutes, while the sender's clock goes on.
std::int64_t SenderStamps::Sender::unwrapped(std::int64_t boot_us, std::int64_t received_us) const {
  const std::int64_t behind_us = latest_us + (received_us - latest_received_us) - boot_us;
  const std::int64_t laps = (behind_us + counter_range / 2) / counter_range;
  const bool fits = std::abs(behind_us - laps * counter_range) < max_boot_drop_us;
  return fits && latest_us != 0 ? boot_us + laps * counter_range : boot_us;
}

void SenderStamps::read_time(Record& record, const Layout& layout, Sender& sender) {
  std::int64_t boot_us =
      bounded_time(read_unsigned(record, *layout.time_field), layout.microseconds_per_tick);
  if (boot_us == 0) return;
  if (boot_us >= min_unix_us) {
    record.utc_us = boot_us;
    return;
  }
  const bool in_microseconds = layout.microseconds_per_tick == 1;
  if (in_microseconds && boot_us + max_boot_drop_us < sender.latest_us) {
    boot_us = sender.unwrapped(boot_us, *record.time_us);
  }
  if (layout.needs_inspection) {
    // Each type is compared with itself, as some lag far behind the others.
    auto& latest = sender.latest_by_type;
    const bool may_have_wrapped =
        in_microseconds && sender.latest_us > counter_range - max_boot_drop_us;
    if (layout.index < latest.size() && is_restart(latest[layout.index], boot_us) &&
        !may_have_wrapped) {
      const bool wraps = !in_microseconds && sender.latest_us > counter_range &&
                         is_wrap(sender.latest_us, boot_us);
      sender.begin_epoch(wraps ? EpochCause::wrap : EpochCause::reboot);
    }
    if (layout.index >= latest.size()) latest.resize(layout.index + 1);
    latest[layout.index] = boot_us;
    if (boot_us > sender.latest_us) {
      sender.latest_us = boot_us;
      sender.latest_received_us = *record.time_us;
    }
  }
  if (layout.message->spec.id == system_time_id) {
    const std::int64_t unix_us = bounded_time(read_unsigned(record, layout.fields.front()));
    if (unix_us >= min_unix_us) sender.utc_minus_boot_us = unix_us - boot_us;
  }
  record.boot_us.emplace(boot_us);
  if (sender.utc_minus_boot_us) record.utc_us.emplace(boot_us + *sender.utc_minus_boot_us);
}

}  // namespace mavloom::log
