#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

#include "log/bytes.hpp"
#include "log/plain_record.hpp"
#include "log/time/epochs.hpp"
#include "log/time/utc_clock.hpp"
#include "log/type_store.hpp"

namespace mavloom::log {

/// Sets the stamps and the epoch of each record of an on-board log.
class OnboardStamps {
 public:
  EpochTracker epochs{EpochTracker::onboard};
  /// It is false for a log whose only clock is GPS time of week.
  bool counts_from_boot = true;
  /// While it is false, the parser does not call `learn_utc`.
  bool wants_utc = true;

  void stamp(Record& record, std::int64_t time_us, TimeOrigin origin) const {
    record.time_us.emplace(time_us);
    record.time_origin = origin;
    record.epoch = epochs.epoch();
    record.epoch_cause = epochs.cause();
    const bool is_unix = time_us >= min_unix_us;
    if (counts_from_boot && !is_unix) {
      record.boot_us.emplace(time_us);
    } else {
      record.boot_us.reset();
    }
    if (is_unix ? origin != TimeOrigin::stray : utc_.runs_on(record.epoch)) {
      record.utc_us.emplace(is_unix ? time_us : time_us + utc_.offset_us());
    } else {
      record.utc_us.reset();
    }
  }

  /// Stamps a run of plain records, and moves the clock on when it ends.
  class Run {
   public:
    /// `stamps` must pass `takes_plain_records`.
    explicit Run(OnboardStamps& stamps) : stamps_(stamps), time_(stamps.epochs.running()) {
      stamps.plain_ = {0, stamps.epochs.cause(), stamps.epochs.epoch()};
      if (stamps.utc_.runs_on(stamps.plain_.epoch))
        stamps.plain_.utc_minus_boot_us = stamps.utc_.offset_us();
    }
    Run(const Run&) = delete;
    Run& operator=(const Run&) = delete;
    ~Run() { stamps_.epochs.advance_near(time_.now_us()); }

    /// It returns false if the record's own time is not that of a plain record.
    bool stamp(PlainRecord& record, std::int64_t time_us) {
      if (!time_.is_near(time_us) || time_us >= min_unix_us) return false;
      time_.advance(time_us);
      record.time_us = record.boot_us = time_us;
      record.clock = &stamps_.plain_;
      return true;
    }

   private:
    OnboardStamps& stamps_;
    RunningTime time_;
  };

  bool takes_plain_records() const {
    return counts_from_boot && epochs.now_us().value_or(min_unix_us) < min_unix_us;
  }

  /// Gives a record without a stamp the latest one before it.
  void stamp_untimed(Record& record) const;

  /// Notes the UTC that `record` holds. `parser` must just have stamped the record.
  void learn_utc(Record& record, std::int64_t utc_us, UtcRank rank, const FormatParser& parser);

 private:
  UtcVotes votes_;
  UtcClock utc_;
  PlainClock plain_;
};

/// Sets the boot time, UTC and epoch of each record of a tlog, by the clock of its sender.
class SenderStamps {
  struct Sender;

 public:
  /// Senders past this many get no boot time, and only the epochs of the receiver's clock.
  static constexpr std::size_t max_senders = 1024;

  /// Says which field of a message holds its time, if any does.
  static void describe(Layout& layout);

  /// `parser` must just have given `record` its type, source and any `time_us`, and `reception`
  /// must have seen that time.
  void stamp(Record& record, const Layout& layout, const EpochTracker& reception,
             const FormatParser& parser) {
    const std::uint16_t key = sender_key(*record.source);
    Sender* sender = hinted(key);
    if (sender == nullptr) [[unlikely]]
      sender = find(key, reception);
    record.boot_us.reset();
    record.utc_us.reset();
    if (sender == nullptr) [[unlikely]] {
      record.epoch = reception.epoch();
      record.epoch_cause = reception.cause();
      return;
    }
    if (sender->reception_epoch != reception.epoch()) [[unlikely]] {
      sender->reception_epoch = reception.epoch();
      sender->begin_epoch(EpochCause::clock_step);
    }
    if (layout.time_field != nullptr) read_time(record, layout, *sender, parser);
    record.epoch = sender->epoch;
    record.epoch_cause = sender->cause;
  }

  /// Stamps a run of plain records. The receiver's epoch must stay the same meanwhile.
  class Run {
   public:
    Run(SenderStamps& stamps, const EpochTracker& reception)
        : stamps_(stamps), reception_epoch_(reception.epoch()) {}

    /// `record` has its content and `time_us`. If it is not plain, this returns false and changes
    /// no clock.
    bool stamp(PlainRecord& record, std::uint16_t key) {
      if (sender_ == nullptr || key != sender_->key) [[unlikely]] {
        sender_ = stamps_.begin_plain_records(key, reception_epoch_);
        if (sender_ == nullptr) return false;
      }
      record.clock = &sender_->plain;
      record.boot_us = untimed;
      const Layout& layout = *record.type;
      if (layout.time_field == nullptr) return true;
      const std::int64_t sent_us = sent_time(record.payload(), layout);
      if (sent_us >= min_unix_us || is_system_time(layout)) [[unlikely]]
        return false;
      if (sent_us == 0) return true;
      const std::int64_t boot_us = sender_->unwrapped(layout, sent_us, record.time_us);
      if (layout.needs_inspection) {
        if (!sender_->runs_on(layout, boot_us)) [[unlikely]]
          return false;
        sender_->follow(layout, boot_us, record.time_us);
      }
      record.boot_us = boot_us;
      return true;
    }

   private:
    SenderStamps& stamps_;
    std::uint32_t reception_epoch_;
    Sender* sender_ = nullptr;
  };

 private:
  struct Sender {
    std::uint16_t key = 0;
    std::uint32_t reception_epoch = 0;
    std::uint32_t epoch = 0;
    EpochCause cause = EpochCause::start;
    std::int64_t latest_us = 0;
    std::int64_t latest_received_us = 0;
    UtcClock utc;
    std::vector<std::int64_t> latest_by_type;  // A type that has not come has 0.
    PlainClock plain;

    void begin_epoch(EpochCause why);
    /// Until a time since boot has come, the receiver's clock stands in for the sender's.
    std::uint64_t timeline() const {
      return std::uint64_t{epoch} << 17U | std::uint64_t{key} << 1U | (latest_us != 0 ? 1U : 0U);
    }
    bool knows_utc() const { return latest_us != 0 && utc.runs_on(timeline()); }

    std::int64_t unwrapped(const Layout& layout, std::int64_t boot_us,
                           std::int64_t received_us) const {
      const bool is_behind = boot_us + max_boot_drop_us < latest_us;
      return is_behind && layout.microseconds_per_tick == 1 ? with_laps(boot_us, received_us)
                                                            : boot_us;
    }
    std::int64_t with_laps(std::int64_t boot_us, std::int64_t received_us) const;

    // These three take the time of a message that is stamped as it is sent. `follow` needs either
    // `runs_on` to be true, or a call of `look_for_reboot`.
    bool runs_on(const Layout& layout, std::int64_t boot_us) const {
      if (layout.index >= latest_by_type.size()) return false;
      const std::int64_t before_us = latest_by_type[layout.index];
      return boot_us >= before_us || !is_restart(before_us, boot_us);
    }
    void look_for_reboot(const Layout& layout, std::int64_t boot_us);
    void follow(const Layout& layout, std::int64_t boot_us, std::int64_t received_us) {
      latest_by_type[layout.index] = boot_us;
      latest_received_us = boot_us > latest_us ? received_us : latest_received_us;
      latest_us = std::max(latest_us, boot_us);
    }
    bool is_jump(const Layout& layout, std::int64_t boot_us, std::int64_t received_us) const;
  };

  static bool is_system_time(const Layout& layout) {
    constexpr wire::MessageId system_time_id = 2;
    return layout.message->spec.id == system_time_id;
  }

  /// `offset` is that of a field of 32 or 64 bits. The payload may be trimmed.
  static std::uint64_t read_unsigned(wire::Bytes payload, std::size_t offset, bool is_wide) {
    std::uint64_t bits = 0;
    if (offset + sizeof bits <= payload.size()) [[likely]] {
      bits = load<std::uint64_t>(&payload[offset]);
    } else {
      for (std::size_t at = payload.size(); at > offset; --at) bits = bits << 8U | payload[at - 1];
    }
    return bits & (UINT64_MAX >> (is_wide ? 0U : 32U));
  }
  static std::int64_t sent_time(wire::Bytes payload, const Layout& layout) {
    return bounded_time(read_unsigned(payload, layout.time_offset, layout.has_wide_time),
                        layout.microseconds_per_tick);
  }

  static std::size_t hint_slot(std::uint16_t key) { return (key + (key >> 8U) * 37U) & 0xFFU; }
  void read_time(Record& record, const Layout& layout, Sender& sender, const FormatParser& parser);
  void read_date(Record& record, std::int64_t utc_us, Sender& sender, const FormatParser& parser);
  /// It returns null for a new sender, and for one whose hint another has taken.
  Sender* hinted(std::uint16_t key) {
    const std::size_t hint = hints_[hint_slot(key)];
    return hint < senders_.size() && senders_[hint].key == key ? &senders_[hint] : nullptr;
  }
  /// Brings a sender's `plain` up to date. It returns null if its next record cannot be plain.
  Sender* begin_plain_records(std::uint16_t key, std::uint32_t reception_epoch);
  Sender* find(std::uint16_t key, const EpochTracker& reception);

  UtcVotes votes_;
  std::vector<Sender> senders_;
  std::map<std::uint16_t, std::uint16_t> index_by_key_;
  std::array<std::uint16_t, 256> hints_{};
};

}  // namespace mavloom::log
