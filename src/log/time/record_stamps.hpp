#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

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

  /// Gives a record without a stamp the latest one before it.
  void stamp_untimed(Record& record) const;

  /// Notes the UTC that `record` holds. `parser` must just have stamped the record.
  void learn_utc(Record& record, std::int64_t utc_us, UtcRank rank, const FormatParser& parser);

 private:
  UtcVotes votes_;
  UtcClock utc_;
};

/// Sets the boot time, UTC and epoch of each record of a tlog, by the clock of its sender.
class SenderStamps {
 public:
  /// Senders past this many get no boot time, and only the epochs of the receiver's clock.
  static constexpr std::size_t max_senders = 1024;

  /// Says which field of a message holds its time, if any does.
  static void describe(Layout& layout);

  /// `parser` must just have given `record` its type, source and any `time_us`, and `reception`
  /// must have seen that time.
  void stamp(Record& record, const Layout& layout, const EpochTracker& reception,
             const FormatParser& parser) {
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
    if (layout.time_field != nullptr) read_time(record, layout, *sender, parser);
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
    UtcClock utc;
    std::vector<std::int64_t> latest_by_type;

    void begin_epoch(EpochCause why);
    /// Until a time since boot has come, the receiver's clock stands in for the sender's.
    std::uint64_t timeline() const {
      return std::uint64_t{epoch} << 17U | std::uint64_t{key} << 1U | (latest_us != 0 ? 1U : 0U);
    }
    std::int64_t unwrapped(std::int64_t boot_us, std::int64_t received_us) const;
    bool is_jump(const Layout& layout, std::int64_t boot_us, std::int64_t received_us) const;
  };

  static std::size_t hint_slot(std::uint16_t key) { return (key + (key >> 8U) * 37U) & 0xFFU; }
  void read_time(Record& record, const Layout& layout, Sender& sender, const FormatParser& parser);
  void read_date(Record& record, std::int64_t utc_us, Sender& sender, const FormatParser& parser);
  Sender* find(std::uint16_t key, const EpochTracker& reception);

  UtcVotes votes_;
  std::vector<Sender> senders_;
  std::map<std::uint16_t, std::uint16_t> index_by_key_;
  std::array<std::uint16_t, 256> hints_{};
};

}  // namespace mavloom::log
