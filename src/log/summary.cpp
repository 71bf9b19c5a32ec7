#include "mavloom/log/summary.hpp"

#include <array>
#include <bit>
#include <map>

#include "log/bytes.hpp"
#include "log/identity.hpp"
#include "log/stream_map.hpp"
#include "log/timeline.hpp"
#include "log/ulog/parser.hpp"

namespace mavloom::log {
namespace {

// The intervals between a type's records, by their power of two.
class Intervals {
 public:
  void add(std::int64_t interval_us) {
    const auto size = static_cast<std::uint64_t>(std::max<std::int64_t>(interval_us, 0));
    Bucket& bucket = buckets_[std::min<std::size_t>(std::bit_width(size), buckets_.size() - 1)];
    ++bucket.count;
    bucket.sum_us += size;
  }

  // A median would be misled by bursts, and a mean by pauses. This is the mean without intervals
  // that are both rare and far longer than the rest.
  std::optional<double> typical_rate() const {
    std::uint64_t timed = 0;
    for (std::size_t i = 1; i < buckets_.size(); ++i) timed += buckets_[i].count;
    if (timed < 2) return std::nullopt;
    const std::uint64_t usual = buckets_[0].count + timed - std::max<std::uint64_t>(timed / 20, 1);
    Bucket kept;
    bool is_last = false;
    for (const Bucket& bucket : buckets_) {
      kept = {kept.count + bucket.count, kept.sum_us + bucket.sum_us};
      if (std::exchange(is_last, kept.count >= usual)) break;
    }
    return static_cast<double>(kept.count) * second_us / static_cast<double>(kept.sum_us);
  }

 private:
  struct Bucket {
    std::uint64_t count = 0;
    std::uint64_t sum_us = 0;
  };
  std::array<Bucket, 40> buckets_;
};

template <class Item>
void list(std::vector<Item>& items, const Item& item) {
  if (items.size() < Summary::max_listed) items.push_back(item);
}

class Summarizer {
 public:
  explicit Summarizer(const Reader& reader) : reader_(reader), identity_(reader) {}

  Summary run() {
    Cursor cursor = reader_.records();
    while (const Entry* entry = cursor.next_entry()) {
      if (entry->kind == Entry::Kind::record) [[likely]] {
        see_record(entry->record);
      } else if (entry->kind == Entry::Kind::header) {
        see_header(*entry);
      } else {
        see_damage(entry->damage);
      }
    }
    finish();
    return std::move(summary_);
  }

 private:
  struct TypeTally {
    const RecordType* type = nullptr;
    bool tells_identity = false;
    std::uint64_t count = 0;
    Intervals intervals;
  };
  struct SenderTally {
    std::uint64_t count = 0;
    std::optional<Summary::Epoch> epoch;
  };
  struct Stream {
    SenderTally* sender;
    std::int64_t epoch = -1;
    std::int64_t last_us = 0;
  };

  TypeTally& tally_of(const RecordType& type) {
    if (type.index >= types_.size()) [[unlikely]]
      types_.resize(type.index + 1);
    TypeTally& tally = types_[type.index];
    if (tally.type == nullptr) [[unlikely]] {
      tally.type = &type;
      tally.tells_identity = Identity::is_told_by(type);
    }
    return tally;
  }

  void see_record(const Record& record) {
    TypeTally& type = tally_of(*record.type);
    ++type.count;
    if (type.tells_identity) [[unlikely]]
      identity_.see_record(record);

    const std::size_t number = stream_numbers_.number_of(record);
    if (number == streams_.size() || number == StreamMap::max_streams) [[unlikely]] {
      streams_.resize(number + 1);
      streams_[number] = {&senders_[record.source]};
    }
    Stream& stream = streams_[number];
    ++stream.sender->count;
    if (record.time_origin == TimeOrigin::none || record.time_origin == TimeOrigin::stray) return;
    if (stream.epoch == record.epoch) type.intervals.add(*record.time_us - stream.last_us);
    stream.epoch = record.epoch;
    stream.last_us = *record.time_us;
    if (record.time_origin == TimeOrigin::own) see_time(record, *stream.sender);
  }

  void see_time(const Record& record, SenderTally& sender) {
    const std::int64_t time_us = *record.time_us;
    const bool is_new_epoch = !sender.epoch || sender.epoch->number != record.epoch;
    const std::int64_t advance_us = time_us - latest_us_;
    const bool is_step = record.source ? advance_us < -Timeline::reception.max_back_us ||
                                             advance_us > Timeline::reception.max_forward_us
                                       : is_new_epoch;
    if (is_step || !summary_.first_us) [[unlikely]] {
      if (!summary_.first_us) summary_.first_us = time_us;
      skipped_us_ += advance_us;
      latest_us_ = time_us;
    } else if (advance_us >= Summary::min_gap_us) [[unlikely]] {
      list(silences_, {std::nullopt, record.offset, latest_us_, advance_us});
    }
    latest_us_ = std::max(latest_us_, time_us);

    if (is_new_epoch || time_us - sender.epoch->last_us >= Summary::min_gap_us) [[unlikely]] {
      see_break(record, sender, is_new_epoch);
    }
    Summary::Epoch& epoch = *sender.epoch;
    epoch.last_us = std::max(epoch.last_us, time_us);
    if (!epoch.utc_minus_boot_us && record.utc_us && record.boot_us) [[unlikely]] {
      epoch.utc_minus_boot_us = *record.utc_us - *record.boot_us;
    }
    if (!summary_.start_utc_us && record.utc_us && (record.source || record.epoch == 0))
        [[unlikely]] {
      summary_.start_utc_us = *record.utc_us - (time_us - skipped_us_);
    }
  }

  void see_break(const Record& record, SenderTally& sender, bool is_new_epoch) {
    const std::int64_t time_us = *record.time_us;
    if (sender.epoch) {
      const std::int64_t silence_us = time_us - sender.epoch->last_us;
      const bool is_comparable = !is_new_epoch || record.epoch_cause != EpochCause::clock_step;
      if (record.source && identity_.is_autopilot(*record.source) && is_comparable &&
          silence_us >= Summary::min_gap_us) {
        list(summary_.gaps, {record.source, record.offset, sender.epoch->last_us, silence_us});
      }
      if (is_new_epoch) list(summary_.epochs, *sender.epoch);
    }
    if (!is_new_epoch) return;
    sender.epoch = {record.source, record.epoch, record.epoch_cause,
                    record.offset, time_us,      time_us};
  }

  void see_header(const Entry& entry) {
    const Record& record = entry.record;
    summary_.header_bytes += record.bytes.size();
    identity_.see_header(entry);
    if (reader_.format() == Format::ulog && ulog::letter_of(entry) == 'O') {
      const std::int64_t milliseconds = load<std::uint16_t>(record.payload.data());
      list(summary_.gaps, {std::nullopt, record.offset, record.time_us, milliseconds * 1000, true});
    }
  }

  // Unreadable lines in a row are one range.
  void see_damage(const Damage& damage) {
    summary_.damaged_bytes += damage.length;
    Damage* last = summary_.damage.empty() ? nullptr : &summary_.damage.back();
    if (last != nullptr && last->offset + last->length == damage.offset &&
        last->cause == Damage::Cause::noise && damage.cause == Damage::Cause::noise) {
      last->length += damage.length;
      return;
    }
    ++summary_.damage_count;
    list(summary_.damage, damage);
  }

  void finish() {
    identity_.describe(summary_);
    summary_.record_bytes = reader_.bytes().size() - summary_.header_bytes - summary_.damaged_bytes;
    if (summary_.first_us) {
      summary_.last_us = latest_us_;
      summary_.duration_us = latest_us_ - skipped_us_;
    }
    std::map<std::string_view, Summary::Type> by_name;
    for (const TypeTally& tally : types_) {
      if (tally.type == nullptr) continue;
      Summary::Type& type = by_name[tally.type->name];
      if (tally.count > type.count) type.rate_hz = tally.intervals.typical_rate();
      type.name = tally.type->name;
      type.count += tally.count;
      summary_.records += tally.count;
    }
    for (auto& [name, type] : by_name) summary_.types.push_back(std::move(type));
    for (const auto& [source, sender] : senders_) {
      if (source) summary_.senders.push_back({*source, sender.count});
      if (sender.epoch) list(summary_.epochs, *sender.epoch);
    }
    if (!summary_.vehicle_source) {
      for (const Summary::Gap& silence : silences_) list(summary_.gaps, silence);
    }
    std::ranges::sort(summary_.epochs, {}, &Summary::Epoch::offset);
    std::ranges::sort(summary_.gaps, {}, &Summary::Gap::offset);
  }

  const Reader& reader_;
  Identity identity_;
  Summary summary_;
  std::vector<TypeTally> types_;  // By index.
  std::map<std::optional<wire::Address>, SenderTally> senders_;
  StreamMap stream_numbers_;
  std::vector<Stream> streams_;
  std::vector<Summary::Gap> silences_;  // Of everyone at once.
  std::int64_t latest_us_ = 0;
  std::int64_t skipped_us_ = 0;  // The first time, and every step since.
};

}  // namespace

Summary summarize(const Reader& reader) { return Summarizer(reader).run(); }

}  // namespace mavloom::log
