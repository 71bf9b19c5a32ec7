#include "mavloom/log/summary.hpp"

#include <map>

#include "log/batch_pass.hpp"
#include "log/bytes.hpp"
#include "log/contents/identity.hpp"
#include "log/contents/intervals.hpp"
#include "log/source/source.hpp"
#include "log/stream_map.hpp"
#include "log/time/epoch_dates.hpp"
#include "log/time/epochs.hpp"
#include "log/time/record_stamps.hpp"
#include "log/tlog/heartbeat.hpp"
#include "log/ulog/parser.hpp"
#include "mavloom/log/columns.hpp"
#include "mavloom/log/gatherers.hpp"

namespace mavloom::log {
namespace {

// A list takes one item more than the limit, which shows at the end that it was too long.
template <class Item>
void list(std::vector<Item>& items, const Item& item) {
  if (items.size() <= Summary::max_listed) items.push_back(item);
}

class Summarizer final : public Gatherer<Summary> {
 public:
  explicit Summarizer(const Reader& reader, bool has_rates = true)
      : reader_(reader), identity_(reader), has_rates_(has_rates) {}

  [[gnu::always_inline]] void see(const Entry& entry) override {
    if (entry.kind == Entry::Kind::record) [[likely]] {
      see_record(entry.record);
      if (entry.record.sets_utc != UtcSource::none) [[unlikely]]
        see_date(entry.record);
    } else if (entry.kind == Entry::Kind::header) {
      see_header(entry);
    } else {
      see_damage(entry.damage);
    }
  }

  // Only a summary with rates takes batches.
  void see(const PlainBatch& batch) {
    for (auto rest = batch.records(); !rest.empty();) {
      const std::size_t count = see_usual(rest);
      if (count == 0) see_record(batch.entry_of(rest.front()).record);
      rest = rest.subspan(std::max<std::size_t>(count, 1));
    }
  }

  Summary finish() override {
    add_up();
    name_passed_limits();
    return std::move(summary_);
  }

 private:
  static constexpr std::size_t max_streams = 65'536;

  struct TypeTally {
    std::uint64_t count = 0;
    Intervals intervals;
  };
  struct SenderTally {
    std::uint64_t count = 0;
    std::optional<Summary::Epoch> epoch;
    EpochDates dates;
    std::optional<EpochDates::Date> first_date;
    std::optional<std::int64_t> first_boot_us;  // Only of a raw capture.
    std::int64_t report_interval_us = 0;        // Only of a high-latency link.
  };
  struct Stream {
    TypeTally* type = nullptr;
    SenderTally* sender = nullptr;
    bool tells_identity = false;
    std::uint64_t count = 0;
    std::int64_t epoch = -1;
    std::int64_t last_us = 0;

    void hand_over_count() {
      if (type == nullptr) return;
      type->count += count;
      sender->count += std::exchange(count, 0);
    }
  };

  Stream blank_stream(const Record& record) {
    return {&types_[record.type->name], &senders_[record.source],
            Identity::is_told_by(*record.type)};
  }

  // Records of streams past the limit are counted, but give no rate.
  [[gnu::noinline]] Stream& new_stream(const Record& record) {
    const Stream stream = blank_stream(record);
    if (streams_.size() < max_streams) return streams_.add(record, stream);
    overflow_.hand_over_count();
    return overflow_ = stream;
  }

  // Only a rate needs the instances apart, and a type alone is far quicker to look up.
  [[gnu::always_inline]] Stream& stream_of(const Record& record) {
    if (has_rates_ || record.source) {
      Stream* known = streams_.find(record);
      return known != nullptr ? *known : new_stream(record);
    }
    const std::size_t index = record.type->index;
    if (index >= of_types_.size() || of_types_[index].type == nullptr) [[unlikely]]
      add_stream_of_type(record);
    return of_types_[index];
  }

  [[gnu::noinline]] void add_stream_of_type(const Record& record) {
    of_types_.resize(std::max<std::size_t>(of_types_.size(), record.type->index + 1));
    of_types_[record.type->index] = blank_stream(record);
  }

  void see_record(const Record& record) {
    Stream& stream = stream_of(record);
    ++stream.count;
    if (stream.tells_identity) [[unlikely]]
      identity_.see_record(record);
    if (record.time_origin != TimeOrigin::own && record.time_origin != TimeOrigin::borrowed) {
      if (!record.time_us && record.source) see_unstamped(record, stream);
      return;
    }
    const std::int64_t time_us = *record.time_us;
    if (has_rates_ && stream.epoch == record.epoch)
      stream.type->intervals.add(time_us - stream.last_us);
    stream.epoch = record.epoch;
    stream.last_us = time_us;
    if (record.time_origin != TimeOrigin::own) return;
    std::optional<Summary::Epoch>& epoch = stream.sender->epoch;
    if (!runs_on(epoch, record.epoch, record.utc_us.has_value()) ||
        !advance(time_us, latest_us_, epoch->last_us)) [[unlikely]] {
      see_time(record, *stream.sender);
    }
  }

  // Does what `see_record` would, for as long as the records are one sender's and show nothing new.
  // It returns their number.
  [[gnu::noinline]] std::size_t see_usual(std::span<const PlainRecord> records) {
    const PlainClock* const clock = records.front().clock;
    const Stream* const first = streams_.find(records.front());
    if (first == nullptr) return 0;
    std::optional<Summary::Epoch>& epoch = first->sender->epoch;
    if (!runs_on(epoch, clock->epoch, clock->utc_minus_boot_us.has_value())) return 0;
    std::int64_t latest_us = latest_us_;
    std::int64_t last_us = epoch->last_us;
    auto plain = records.begin();
    for (; plain != records.end() && plain->clock == clock; ++plain) {
      Stream* stream = streams_.find(*plain);
      const std::int64_t time_us = plain->time_us;
      if (stream == nullptr || stream->tells_identity || stream->epoch != clock->epoch ||
          !advance(time_us, latest_us, last_us)) [[unlikely]] {
        break;
      }
      ++stream->count;
      stream->type->intervals.add(time_us - std::exchange(stream->last_us, time_us));
    }
    latest_us_ = latest_us;
    epoch->last_us = last_us;
    return static_cast<std::size_t>(plain - records.begin());
  }

  // Tells whether a record belongs to a sender's epoch, and cannot be the first to give it a date.
  bool runs_on(const std::optional<Summary::Epoch>& epoch, std::uint32_t number,
               bool has_utc) const {
    return epoch && epoch->number == number && epoch->last_us <= latest_us_ &&
           (epoch->utc_minus_boot_us || !has_utc);
  }

  // Nearly always, time has just gone on a little from the log's latest and the sender's last.
  // Otherwise this returns false and moves neither.
  static bool advance(std::int64_t time_us, std::int64_t& latest_us, std::int64_t& last_us) {
    if (time_us - latest_us <= -second_us || time_us - last_us >= Summary::min_gap_us) return false;
    latest_us = std::max(latest_us, time_us);
    last_us = std::max(last_us, time_us);
    return true;
  }

  [[gnu::noinline]] void see_time(const Record& record, SenderTally& sender) {
    const std::int64_t time_us = *record.time_us;
    const bool is_new_epoch = !sender.epoch || sender.epoch->number != record.epoch;
    const std::int64_t advance_us = time_us - latest_us_;
    if (is_step(record, advance_us, is_new_epoch) || !summary_.first_us) {
      if (!summary_.first_us) summary_.first_us = time_us;
      skipped_us_ += advance_us;
      latest_us_ = time_us;
    } else if (advance_us >= Summary::min_gap_us) {
      list(silences_, {std::nullopt, record.offset, latest_us_, advance_us});
    }
    latest_us_ = std::max(latest_us_, time_us);

    if (is_new_epoch || time_us - sender.epoch->last_us >= Summary::min_gap_us) {
      see_break(record, sender, is_new_epoch);
    }
    Summary::Epoch& epoch = *sender.epoch;
    epoch.last_us = std::max(epoch.last_us, time_us);
    if (!epoch.utc_minus_boot_us && record.utc_us && record.boot_us) {
      epoch.utc_minus_boot_us = *record.utc_us - *record.boot_us;
    }
    if (!summary_.start_utc_us && !record.source && record.epoch == 0 && time_us >= min_unix_us) {
      summary_.start_utc_us = skipped_us_;
      summary_.utc_source = UtcSource::clock;
    }
  }

  // In a raw capture, the only times are those that senders put into their messages.
  [[gnu::noinline]] void see_unstamped(const Record& record, Stream& stream) {
    SenderTally& sender = *stream.sender;
    if (!sender.epoch || sender.epoch->number != record.epoch) begin_epoch(record, sender);
    if (!record.boot_us) return;
    if (has_rates_ && stream.epoch == record.epoch)
      stream.type->intervals.add(*record.boot_us - stream.last_us);
    stream.epoch = record.epoch;
    stream.last_us = *record.boot_us;
    if (!sender.first_boot_us) sender.first_boot_us = record.boot_us;
    if (record.utc_us && !sender.epoch->utc_minus_boot_us)
      sender.epoch->utc_minus_boot_us = *record.utc_us - *record.boot_us;
  }

  [[gnu::noinline]] void see_date(const Record& record) {
    SenderTally& sender = senders_[record.source];
    if (!sender.epoch || sender.epoch->number != record.epoch) return;
    std::int64_t elapsed_us = latest_us_ - skipped_us_;
    if (record.time_origin == TimeOrigin::own) elapsed_us = *record.time_us - skipped_us_;
    if (sender.first_boot_us && record.boot_us)
      elapsed_us = *record.boot_us - *sender.first_boot_us;
    sender.dates.see(record, elapsed_us);
  }

  void begin_epoch(const Record& record, SenderTally& sender) {
    end_epoch(sender, record.offset);
    const std::int64_t time_us = record.time_us.value_or(no_time);
    sender.epoch = {record.source, record.epoch, record.epoch_cause,
                    record.offset, time_us,      time_us};
  }

  void end_epoch(SenderTally& sender, std::uint64_t end) {
    if (!sender.epoch) return;
    if (const auto date = sender.dates.finish(end)) {
      if (date->utc_minus_boot_us) sender.epoch->utc_minus_boot_us = date->utc_minus_boot_us;
      // Only a tlog's clock runs on through a reboot, and so dates the log's start from there.
      const bool dates_start = sender.epoch->number == 0 || reader_.format() == Format::tlog;
      if (dates_start && !sender.first_date) sender.first_date = date;
    }
    list(summary_.epochs, *sender.epoch);
  }

  // A ground station's clock is the recorder's, and may be unset.
  void choose_start() {
    for (const auto& [source, sender] : senders_) {
      if (!sender.first_date || (source && identity_.is_ground_station(*source))) continue;
      if (summary_.start_utc_us && source != summary_.vehicle_source) continue;
      summary_.start_utc_us = sender.first_date->start_utc_us;
      summary_.utc_source = sender.first_date->source;
    }
  }

  // Reports over a high-latency link are far apart, so there only missing ones make a gap.
  static bool is_usual_silence(const Record& record, SenderTally& sender, std::int64_t silence_us) {
    if (!is_high_latency_report(record.type->name)) return false;
    const std::int64_t usual_us = std::exchange(sender.report_interval_us, silence_us);
    return usual_us == 0 || 2 * silence_us < 5 * usual_us;
  }

  void see_break(const Record& record, SenderTally& sender, bool is_new_epoch) {
    const std::int64_t time_us = *record.time_us;
    if (sender.epoch) {
      const std::int64_t silence_us = time_us - sender.epoch->last_us;
      const bool is_comparable = !is_new_epoch || record.epoch_cause != EpochCause::clock_step;
      if (record.source && identity_.is_autopilot(*record.source) && is_comparable &&
          silence_us >= Summary::min_gap_us && !is_usual_silence(record, sender, silence_us)) {
        list(summary_.gaps, {record.source, record.offset, sender.epoch->last_us, silence_us});
      }
    }
    if (is_new_epoch) begin_epoch(record, sender);
  }

  [[gnu::noinline]] void see_header(const Entry& entry) {
    const Record& record = entry.record;
    summary_.header_bytes += record.bytes.size();
    identity_.see_header(entry);
    if (reader_.format() == Format::ulog && ulog::letter_of(entry) == 'O') {
      const std::int64_t milliseconds = load<std::uint16_t>(record.payload.data());
      list(summary_.gaps, {std::nullopt, record.offset, record.time_us, milliseconds * 1000, true});
    }
  }

  // Unreadable lines in a row are listed as one range.
  void see_damage(const Damage& damage) {
    summary_.damaged_bytes += damage.length;
    Damage* last = summary_.damage.empty() ? nullptr : &summary_.damage.back();
    if (last != nullptr && last->offset + last->length == damage.offset &&
        last->cause == Damage::Kind::noise && damage.cause == Damage::Kind::noise) {
      last->length += damage.length;
      return;
    }
    ++summary_.damage_count;
    list(summary_.damage, damage);
  }

  void add_up() {
    for (Stream& stream : of_types_) stream.hand_over_count();
    identity_.describe(summary_);
    summary_.record_bytes = reader_.size() - summary_.header_bytes - summary_.damaged_bytes;
    if (summary_.first_us) {
      summary_.last_us = latest_us_;
      summary_.duration_us = latest_us_ - skipped_us_;
    }
    overflow_.hand_over_count();
    for (auto& [key, stream] : streams_) stream.hand_over_count();
    for (const auto& [name, type] : types_) {
      summary_.types.push_back({std::string(name), type.count, type.intervals.typical_rate()});
      summary_.records += type.count;
    }
    for (auto& [source, sender] : senders_) {
      if (source) summary_.senders.push_back({*source, sender.count});
      end_epoch(sender, reader_.size());
    }
    choose_start();
    if (!summary_.vehicle_source) {
      for (const Summary::Gap& silence : silences_) list(summary_.gaps, silence);
    }
    std::ranges::sort(summary_.epochs, {}, &Summary::Epoch::offset);
    std::ranges::sort(summary_.gaps, {}, &Summary::Gap::offset);
  }

  void name_passed_limits() {
    std::vector<std::string>& limits = summary_.passed_limits = reader_.passed_limits();
    if (summary_.senders.size() > SenderStamps::max_senders)
      limits.push_back(std::to_string(SenderStamps::max_senders) + " senders with a boot time");
    const auto cut = [&](auto& items, const char* unit) {
      if (items.size() <= Summary::max_listed) return;
      items.pop_back();
      limits.push_back(std::to_string(Summary::max_listed) + " listed " + unit);
    };
    cut(summary_.epochs, "epochs");
    cut(summary_.gaps, "gaps");
    cut(summary_.damage, "damaged ranges");
  }

  const Reader& reader_;
  Identity identity_;
  Summary summary_;
  std::map<std::string_view, TypeTally> types_;
  std::map<std::optional<wire::Address>, SenderTally> senders_;
  StreamMap<Stream> streams_;
  bool has_rates_;
  std::vector<Stream> of_types_;  // By the type's index.
  Stream overflow_;
  std::vector<Summary::Gap> silences_;  // In these, no sender was heard.
  std::int64_t latest_us_ = 0;
  std::int64_t skipped_us_ = 0;  // This is the first stamp plus every step since.
};

}  // namespace

Summary summarize(const Reader& reader) {
  Summarizer summarizer(reader);
  BatchPass pass(source_of(reader).parse(), reader.source(), threads_for(reader.source()));
  const auto see = [&](const auto& entry_or_batch) {
    summarizer.see(entry_or_batch);
    return true;
  };
  try {
    pass.read(see, see);
  } catch (const SourceFailed&) {
    see(unread_entry(pass.given_bytes(), reader.size()));
  }
  return summarizer.finish();
}

std::unique_ptr<Gatherer<Summary>> summary_gatherer_without_rates(const Reader& reader) {
  return std::make_unique<Summarizer>(reader, false);
}

std::unique_ptr<Gatherer<Summary>> summary_gatherer(const Reader& reader) {
  return std::make_unique<Summarizer>(reader);
}

}  // namespace mavloom::log
