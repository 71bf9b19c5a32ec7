#include "log/time/record_stamps.hpp"

#include "log/contents/named_fields.hpp"

namespace mavloom::log {
namespace {

constexpr wire::MessageId gps_raw_int_id = 24;
constexpr wire::MessageId gps2_raw_id = 124;

}  // namespace

void OnboardStamps::stamp_untimed(Record& record) const {
  if (const auto now_us = epochs.now_us()) return stamp(record, *now_us, TimeOrigin::borrowed);
  stamp(record, 0, TimeOrigin::none);
  record.time_us = record.boot_us = record.utc_us = std::nullopt;
}

void OnboardStamps::learn_utc(Record& record, std::int64_t utc_us, UtcRank rank,
                              const FormatParser& parser) {
  if (!record.boot_us || record.is_doubtful || record.time_origin == TimeOrigin::stray) return;
  utc_.take(record, record.epoch, {utc_us, *record.boot_us, rank}, votes_, parser);
  if (utc_.runs_on(record.epoch)) record.utc_us = *record.boot_us + utc_.offset_us();
}

// In a tlog, `needs_inspection` marks the messages that are stamped as they are sent, and so can
// show a reboot. Others may tell of an old event, or be addressed to someone in the receiver's
// time.
void SenderStamps::describe(Layout& layout) {
  const RecordField* milliseconds =
      layout.field(layout.name == "HIGH_LATENCY2" ? "timestamp" : "time_boot_ms");
  const RecordField* microseconds =
      layout.field(layout.name == "UTM_GLOBAL_POSITION" ? "time" : "time_usec");
  const RecordField* field = milliseconds != nullptr ? milliseconds : microseconds;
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

// It adds no sender, as that could move those to which a batch points.
SenderStamps::Sender* SenderStamps::begin_plain_records(std::uint16_t key,
                                                        std::uint32_t reception_epoch) {
  Sender* sender = hinted(key);
  if (sender == nullptr || sender->reception_epoch != reception_epoch) return nullptr;
  sender->plain = {key, sender->cause, sender->epoch};
  if (sender->knows_utc()) sender->plain.utc_minus_boot_us = sender->utc.offset_us();
  return sender;
}

void SenderStamps::Sender::begin_epoch(EpochCause why) {
  ++epoch;
  cause = why;
  latest_us = 0;
  latest_received_us = 0;
  latest_by_type.clear();
}

// A 32-bit count of microseconds runs over every 72 minutes, while the sender's clock goes on.
std::int64_t SenderStamps::Sender::with_laps(std::int64_t boot_us, std::int64_t received_us) const {
  const std::int64_t behind_us = latest_us + (received_us - latest_received_us) - boot_us;
  const std::int64_t laps = (behind_us + counter_range / 2) / counter_range;
  const bool fits = std::abs(behind_us - laps * counter_range) < max_boot_drop_us;
  return fits && latest_us != 0 ? boot_us + laps * counter_range : boot_us;
}

// Each type is compared with itself, as some lag far behind the others.
void SenderStamps::Sender::look_for_reboot(const Layout& layout, std::int64_t boot_us) {
  const bool in_microseconds = layout.microseconds_per_tick == 1;
  const bool may_have_wrapped = in_microseconds && latest_us > counter_range - max_boot_drop_us;
  if (layout.index < latest_by_type.size() && is_restart(latest_by_type[layout.index], boot_us) &&
      !may_have_wrapped) {
    const bool wraps = !in_microseconds && latest_us > counter_range && is_wrap(latest_us, boot_us);
    begin_epoch(wraps ? EpochCause::wrap : EpochCause::reboot);
  }
  if (layout.index >= latest_by_type.size()) latest_by_type.resize(layout.index + 1);
}

bool SenderStamps::Sender::is_jump(const Layout& layout, std::int64_t boot_us,
                                   std::int64_t received_us) const {
  if (latest_us == 0) return false;
  if (boot_us > latest_us + (received_us - latest_received_us) + max_boot_drop_us) return true;
  return layout.index < latest_by_type.size() && is_restart(latest_by_type[layout.index], boot_us);
}

// The message has a date and no time since boot, which is therefore estimated.
[[gnu::noinline]] void SenderStamps::read_date(Record& record, std::int64_t utc_us, Sender& sender,
                                               const FormatParser& parser) {
  const wire::MessageId id = record.type->message->spec.id;
  UtcSample sample{utc_us,
                   sender.latest_us + record.time_us.value_or(0) - sender.latest_received_us};
  if (id == gps_raw_int_id || id == gps2_raw_id) {
    sample.rank =
        rank_of_fix(integer_named(record, "fix_type"), id == gps2_raw_id).value_or(UtcRank::clock);
    if (sample.rank != UtcRank::clock) sample.utc_us += weeks_lost_by_receiver(utc_us) * week_us;
  }
  record.epoch = sender.epoch;
  const bool has_clock = record.time_us || sender.latest_us != 0;
  if (has_clock && record.time_origin != TimeOrigin::stray)
    sender.utc.take(record, sender.timeline(), sample, votes_, parser);
  const bool is_contradicted =
      sender.utc.runs_on(sender.timeline()) && record.time_origin != TimeOrigin::stray &&
      std::abs(sample.offset_us() - sender.utc.offset_us()) > max_boot_drop_us;
  record.utc_us = is_contradicted ? sample.clock_us + sender.utc.offset_us() : sample.utc_us;
}

void SenderStamps::read_time(Record& record, const Layout& layout, Sender& sender,
                             const FormatParser& parser) {
  std::int64_t boot_us = sent_time(record.payload, layout);
  std::int64_t system_time_us = 0;
  if (is_system_time(layout)) [[unlikely]] {
    const RecordField& date = layout.fields.front();
    system_time_us =
        bounded_time(read_unsigned(record.payload, date.offset, date.type != StoredType::uint32));
  }
  if (boot_us == 0 || boot_us >= min_unix_us) {
    const std::int64_t date_us = std::max(boot_us, system_time_us);
    if (date_us >= min_unix_us) read_date(record, date_us, sender, parser);
    return;
  }
  const std::int64_t received_us = record.time_us.value_or(0);
  boot_us = sender.unwrapped(layout, boot_us, received_us);
  if (system_time_us != 0) [[unlikely]] {
    // A time since boot that jumps may be false, and would then misdate the records after it.
    if (sender.is_jump(layout, boot_us, received_us)) system_time_us = 0;
  }
  if (layout.needs_inspection) {
    if (!sender.runs_on(layout, boot_us)) [[unlikely]]
      sender.look_for_reboot(layout, boot_us);
    sender.follow(layout, boot_us, received_us);
  }
  if (system_time_us != 0) [[unlikely]] {
    record.epoch = sender.epoch;
    sender.utc.take(record, sender.timeline(), {system_time_us, boot_us, UtcRank::system_time},
                    votes_, parser);
  }
  record.boot_us.emplace(boot_us);
  if (sender.knows_utc()) record.utc_us.emplace(boot_us + sender.utc.offset_us());
}

}  // namespace mavloom::log
