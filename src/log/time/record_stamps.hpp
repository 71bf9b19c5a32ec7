#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

#include "log/time/epochs.hpp"
#include "log/type_store.hpp"

namespace mavloom::log {

/// Sets the stamps and the epoch of each record of an on-board log.
class OnboardStamps {
 public:
  EpochTracker epochs{EpochTracker::onboard};
  /// It is false for a log whose only clock is GPS time of week.
  bool counts_from_boot = true;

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
    if (is_unix ? origin != TimeOrigin::stray : utc_epoch_ == record.epoch) {
      record.utc_us.emplace(is_unix ? time_us : time_us + utc_minus_boot_us_);
    } else {
      record.utc_us.reset();
    }
  }

  /// Gives a record without a stamp the latest one before it.
  void stamp_untimed(Record& record) const;

  /// Notes the UTC that `record` holds. The record must just have been stamped.
  void learn_utc(Record& record, std::int64_t utc_us);

 private:
  std::int64_t utc_epoch_ = -1;
  std::int64_t utc_minus_boot_us_ = 0;
};

/// Sets the boot time, UTC and epoch of each record of a tlog, by the clock of its sender.
class SenderStamps {
 public:
  /// Senders past this many get no boot time, and only the epochs of the receiver's clock.
  static constexpr std::size_t max_senders = 1024;

  /// Says which field of a message holds its time, if any does.
  static void describe(Layout& layout);

  /// `record` must have its type, source and `time_us`, and `reception` must have seen that time.
  void stamp(Record& record, const Layout& layout, const EpochTracker& reception) {
    const auto key =
        static_cast<std::uint16_t>(record.source->system << 8U | record.source->component);
    const std::size_t hint = hints_[hint_slot(key)];
    Sender* sender = hint < senders_.size() && senders_[hint].key == key ? &senders_[hint]
                                                                         : find(key, reception);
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
    if (layout.time_field != nullptr) read_time(record, layout, *sender);
    record.epoch = sender->epoch;
    record.epoch_cause = sender->cause;
  }

 private:
  struct Sender {
    std::uint16_t key = 0;
    std::uint32_t reception_epoch = 0;
    std::uint32_t epoch = 0;
    EpochCause cause = EpochCause::start;
    std::int64_t latest_us = 0;
    std::int64_t latest_received_us = 0;
    std::optional<std::int64_t> utc_minus_boot_us;
    std::vector<std::int64_t> latest_by_type;

    void begin_epoch(EpochCause why);
    std::int64_t unwrapped(std::int64_t boot_us, std::int64_t received_us) const;
  };

  static std::size_t hint_slot(std::uint16_t key) { return (key + (key >> 8U) * 37U) & 0xFFU; }
  static void read_time(Record& record, const Layout& layout, Sender& sender);
  Sender* find(std::uint16_t key, const EpochTracker& reception);

  std::vector<Sender> senders_;
  std::map<std::uint16_t, std::uint16_t> index_by_key_;
  std::array<std::uint16_t, 256> hints_{};
};

}  // namespace mavloom::log
