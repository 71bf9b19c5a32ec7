#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

#include "log/time/timeline.hpp"
#include "log/type_store.hpp"

namespace mavloom::log {

/// The boot time, UTC and epoch of each sender in a tlog.
class SenderClocks {
 public:
  /// Senders past this many get no boot time, and only the epochs of the receiver's clock.
  static constexpr std::size_t max_senders = 1024;

  /// Says which field of a message holds its time, if any does.
  static void describe(Layout& layout);

  /// `record` has its type, source and time of reception, which `reception` has seen.
  void stamp(Record& record, const Layout& layout, const Timeline& reception) {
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
  Sender* find(std::uint16_t key, const Timeline& reception);

  std::vector<Sender> senders_;
  std::map<std::uint16_t, std::uint16_t> index_by_key_;
  std::array<std::uint16_t, 256> hints_{};
};

}  // namespace mavloom::log
