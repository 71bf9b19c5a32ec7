#include "log/ulog/parser.hpp"

#include <fmt/core.h>

#include "log/bytes.hpp"
#include "log/contents/named_fields.hpp"
#include "log/time/record_stamps.hpp"
#include "log/ulog/flags.hpp"
#include "log/ulog/formats.hpp"
#include "log/ulog/messages.hpp"

// A ULog's messages have a size but no marker, and sync messages are seconds apart. So after
// damage, reading resumes at the first message that is well formed and is followed by another, or
// has a stamp that fits. A data message must have the id and size of a subscription.

namespace mavloom::log::ulog {
namespace {

constexpr std::string_view file_header_label = "file header";
constexpr int max_messages_peeked = 64;

class UlogParser final : public FormatParser {
 public:
  UlogParser(ByteSource& file, TypeStore& store) : file_(file), store_(&store) { find_limit(); }

  [[gnu::flatten]] bool next(Entry& entry) override {
    wire::Bytes ahead = file_.from(at_, data_header_size);
    prefetch_ahead(ahead.data());
    if (at_ + data_header_size <= limit_ && ahead[2] == 'D' && at_ >= gap_end_) [[likely]] {
      const std::size_t length = header_size + load<std::uint16_t>(ahead.data());
      if (length + header_size > ahead.size()) [[unlikely]]
        ahead = file_.from(at_, length + header_size);
      if (at_ + length + header_size <= limit_ && is_sound_data(ahead, length)) [[likely]] {
        take_data(entry, ahead.first(length), false);
        return true;
      }
    }
    if (at_ == file_.size()) return false;
    if (at_ == limit_) find_limit();
    next_checked(entry);
    return true;
  }

  [[gnu::flatten]] PlainRun next_plain(std::span<PlainRecord> room) override {
    if (at_ < gap_end_ || (clock_.wants_utc && boot_utc_us_ != 0) || !clock_.takes_plain_records())
      return {};
    wire::Bytes ahead = file_.from(at_, data_header_size);
    ahead = ahead.first(std::min(ahead.size(), limit_ - at_));
    const std::uint8_t* const start = ahead.data();
    OnboardStamps::Run stamps(clock_);
    auto record = room.begin();
    for (; record != room.end() && ahead.size() >= data_header_size && ahead[2] == 'D'; ++record) {
      prefetch_ahead(ahead.data());
      const std::size_t length = header_size + load<std::uint16_t>(ahead.data());
      if (!is_sound_data(ahead, length)) [[unlikely]]
        break;
      Subscription& subscription = subscriptions_[id_of(ahead.data())];
      const Layout& layout = *subscription.layout;
      if (!layout.has_plain_onboard_records() || !stamps.stamp(*record, time_of(ahead.data())))
          [[unlikely]]
        break;
      subscription.latest_us = record->time_us;
      record->set_content(layout, ahead.first(length),
                          ahead.first(length).subspan(data_header_size));
      ahead = ahead.subspan(length);
    }
    at_ += static_cast<std::size_t>(ahead.data() - start);
    return {{room.begin(), record}, &file_};
  }

  void use(PieceLoader& loader) override { file_.use(loader); }

  std::unique_ptr<FormatParser> clone() const override {
    return std::make_unique<UlogParser>(*this);
  }

  void extend() override {
    file_.extend();
    find_limit();
  }

  void skip_utc() override { clock_.wants_utc = false; }

 private:
  struct Subscription {
    const Layout* layout = nullptr;
    std::int64_t latest_us = 0;
  };

  void find_limit() {
    limit_ = file_.size();
    for (const std::uint64_t start : appended_) {
      if (start > at_ && start < limit_) limit_ = start;
    }
  }

  // The message's whole header must lie before `limit_`.
  std::size_t claimed_end(std::size_t at) const {
    return at + header_size + file_.number<std::uint16_t>(at);
  }

  // These three take a data message. The first two read only its header.
  static std::size_t id_of(const std::uint8_t* data) {
    return load<std::uint16_t>(data + header_size);
  }
  bool is_subscribed(const std::uint8_t* data) const {
    const std::size_t id = id_of(data);
    const Layout* layout = id < subscriptions_.size() ? subscriptions_[id].layout : nullptr;
    const std::size_t size = header_size + load<std::uint16_t>(data) - data_header_size;
    return layout != nullptr && size >= layout->min_size && size <= layout->size;
  }
  std::int64_t time_of(const std::uint8_t* data) const {
    const Layout& layout = *subscriptions_[id_of(data)].layout;
    if (layout.time_field == nullptr) return untimed;
    return bounded_time(load<std::uint64_t>(data + data_header_size + layout.time_offset));
  }

  // Tells whether `ahead` begins with subscribed data of this length, and more data follows.
  bool is_sound_data(wire::Bytes ahead, std::size_t length) const {
    return length + header_size <= ahead.size() && ahead[length + 2] == 'D' &&
           is_subscribed(ahead.data());
  }

  char letter_at(std::size_t at) const {
    return at + header_size <= limit_ ? static_cast<char>(file_[at + 2]) : '\0';
  }

  bool is_file_header(std::size_t at) const {
    return at + file_header_size <= limit_ && file_.text(at, magic.size()) == magic;
  }

  // Returns the end of a sound message that begins here, or 0 if there is none.
  std::size_t end_of(std::size_t at) const {
    const char letter = letter_at(at);
    if (letter == magic[2] && is_file_header(at)) return at + file_header_size;
    if (letter < 'A' || letter > 'S' || claimed_end(at) > limit_) return 0;
    const std::size_t end = claimed_end(at);
    if (letter == 'D')
      return end >= at + data_header_size && is_subscribed(file_.at(at, data_header_size)) ? end
                                                                                           : 0;
    if (letter == 'B') {
      return at == start_ + file_header_size && !flags_after(file_, start_).empty() ? end : 0;
    }
    if (at != well_formed_at_ &&
        !is_well_formed(letter, file_.bytes(at + header_size, end - at - header_size))) {
      return 0;
    }
    well_formed_at_ = at;
    return end;
  }

  bool is_boundary(std::size_t at) const {
    return at + data_header_size > limit_ || letter_at(at) == 'D' || end_of(at) != 0;
  }

  std::int64_t time_at(std::size_t at) const { return time_of(file_.at(at, claimed_end(at) - at)); }

  std::size_t peek_times(std::span<std::int64_t> times) const {
    std::size_t count = 0;
    std::size_t at = at_;
    const std::size_t search_end = std::min(limit_, at + max_damage_peeked);
    for (int i = 0; i < max_messages_peeked && count < times.size(); ++i) {
      if (end_of(at) == 0) at = find_trusted(at, search_end, true);
      if (end_of(at) == 0) break;
      const auto time = letter_at(at) == 'D' ? time_at(at) : untimed;
      if (time != untimed) times[count++] = time;
      at = end_of(at);
    }
    return count;
  }

  bool is_trusted(std::size_t at) const {
    const std::size_t end = end_of(at);
    if (end == 0) return false;
    const char letter = letter_at(at);
    if (letter == 'S' || letter == magic[2] || end == limit_ || end_of(end) != 0) return true;
    if (letter != 'D') return false;
    const auto time = time_at(at);
    return is_boundary(end) || (time != untimed && clock_.epochs.is_near(time));
  }

  // `only_data` is for searching inside a text, whose bytes may look like any other message.
  std::size_t find_trusted(std::size_t at, std::size_t end, bool only_data = false) const {
    constexpr std::size_t letter_offset = 2;
    for (; at < end; ++at) {
      if (only_data) at = file_.find("D", at + letter_offset, end + letter_offset) - letter_offset;
      if (at == end || is_trusted(at)) break;
    }
    return at;
  }

  void take_data(Entry& entry, wire::Bytes bytes, bool is_doubtful) {
    const std::size_t begin = std::exchange(at_, at_ + bytes.size());
    Subscription& subscription = subscriptions_[id_of(bytes.data())];
    set_entry(entry, Entry::Kind::record, file_, begin, bytes);
    Record& record = entry.record;
    record.type = subscription.layout;
    record.payload = bytes.subspan(data_header_size);
    record.is_doubtful = is_doubtful;
    const auto time = time_of(bytes.data());
    if (time == untimed) return clock_.stamp_untimed(record);

    // A topic's stamp often lags behind the log. So only a topic whose own stamps go back can show
    // that the clock did.
    const bool is_stale = time >= subscription.latest_us && !clock_.epochs.is_near(time) &&
                          time < clock_.epochs.now_us().value_or(0);
    subscription.latest_us = time;
    const auto peek = [&](auto times) { return peek_times(times); };
    clock_.stamp(record, time, is_stale ? TimeOrigin::stray : clock_.epochs.advance(time, peek));
    if (clock_.wants_utc && (subscription.layout->needs_inspection || boot_utc_us_ != 0))
        [[unlikely]]
      learn_date(record);
  }

  [[gnu::noinline]] void learn_date(Record& record) {
    if (!static_cast<const Layout*>(record.type)->needs_inspection) {
      if (record.time_origin != TimeOrigin::own || record.is_doubtful) return;
      const std::int64_t utc_us = std::exchange(boot_utc_us_, 0) - zone_us_ + *record.time_us;
      return clock_.learn_utc(record, utc_us, UtcRank::clock, *this);
    }
    const auto rank = rank_of_fix(integer_named(record, "fix_type"), record.type->multi_id > 0);
    const std::int64_t utc_us = integer_named(record, "time_utc_usec");
    if (rank)
      clock_.learn_utc(record, utc_us + weeks_lost_by_receiver(utc_us) * week_us, *rank, *this);
  }

  // PX4 adds the user's time zone to the boot's date, and says by how much.
  void note_boot_date(wire::Bytes information) {
    const auto pair = parse_key_value('I', information);
    if (!pair) return;
    const std::int64_t number = pair->number().integer();
    if (pair->key.name == "boot_time_utc_us")
      boot_utc_us_ = bounded_time(static_cast<std::uint64_t>(number));
    if (pair->key.name == "time_ref_utc") zone_us_ = static_cast<std::int32_t>(number) * second_us;
  }

  void take_header(Entry& entry, std::size_t end) {
    const bool is_start = is_file_header(at_);
    const char letter = letter_at(at_);
    const std::size_t begin = std::exchange(at_, end);
    set_entry(entry, Entry::Kind::header, file_, begin, file_.bytes(begin, end - begin));
    const wire::Bytes body = entry.record.payload = entry.record.bytes.subspan(header_size);
    entry.label = is_start ? file_header_label : label_of(letter);
    if (entry.label.empty()) entry.label = "message of a later version";

    if (is_start) begin_log(begin);
    if (letter == 'I') note_boot_date(body);
    if (letter == 'F') formats_.add(as_text(body), *store_);
    if (letter == 'A') subscribe(load<std::uint16_t>(&body[1]), body[0], as_text(body.subspan(3)));
    clock_.stamp_untimed(entry.record);
  }

  // A file header may also stand in the middle of a file, where logs were joined.
  void begin_log(std::size_t header) {
    start_ = header;
    formats_ = {};
    subscriptions_.clear();
    boot_utc_us_ = zone_us_ = 0;
    clock_.epochs.expect_start(bounded_time(file_.number<std::uint64_t>(header + 8)));
    appended_ = {};
    const wire::Bytes flags = flags_after(file_, header);
    if (!flags.empty() && (flags[incompatible_flags_offset] & 1U) != 0) {
      std::memcpy(appended_.data(), &flags[appended_offsets_offset], sizeof appended_);
      for (std::uint64_t& start : appended_) start += header;
    }
    find_limit();
  }

  void subscribe(std::size_t id, std::uint8_t multi_id, std::string_view name) {
    if (id >= subscriptions_.size()) subscriptions_.resize(id + 1);
    subscriptions_[id] = {formats_.layout_for(until_nul(name), multi_id, *store_)};
  }

  void take_damage(Entry& entry, std::size_t end, Damage::Kind cause,
                   std::optional<wire::MessageId> id = std::nullopt) {
    const std::size_t begin = std::exchange(at_, end);
    set_damage_entry(entry, file_, {begin, end - begin, cause, id});
  }

  [[gnu::noinline]] void next_checked(Entry& entry) {
    if (at_ < gap_end_) return take_damage(entry, gap_end_, Damage::Kind::zeros);
    if (at_ < later_end_) return take_header(entry, claimed_end(at_));
    const char letter = letter_at(at_);
    if (const std::size_t end = end_of(at_)) {
      const bool meets_boundary = is_boundary(end);
      const bool is_bounded = meets_boundary || is_later_message(end);
      // A message of free size may end at a boundary by chance, and hide what lies between.
      const bool is_sure = letter == 'D' && meets_boundary;
      const std::size_t inner = is_sure ? end : find_trusted(at_ + 1, end, meets_boundary);
      if (inner < end) return take_damage(entry, inner, Damage::Kind::cut_record);
      if (letter == 'D') return take_data(entry, file_.bytes(at_, end - at_), !is_bounded);
      take_header(entry, end);
      entry.record.is_doubtful = !is_bounded;
      return;
    }
    gap_end_ = find_trusted(at_ + 1, limit_);
    if (is_of_later_versions(gap_end_)) {
      later_end_ = std::exchange(gap_end_, 0);
      return take_header(entry, claimed_end(at_));
    }
    const bool is_known = !label_of(letter).empty() || letter == magic[2];
    if (is_known && claimed_end(at_) > gap_end_) {
      return take_damage(entry, gap_end_, Damage::Kind::cut_record);
    }
    const std::size_t end = start_of_zeros(file_, at_, gap_end_);
    if (end == at_) return take_damage(entry, gap_end_, Damage::Kind::zeros);
    if (letter == 'D' && end - at_ >= data_header_size && claimed_end(at_) <= gap_end_ &&
        is_boundary(claimed_end(at_))) {
      return take_damage(entry, end, Damage::Kind::unknown_message,
                         id_of(file_.at(at_, data_header_size)));
    }
    const bool is_cut = is_known ? claimed_end(at_) > end : at_ + header_size > limit_;
    take_damage(entry, end, is_cut ? Damage::Kind::cut_record : Damage::Kind::noise);
  }

  bool has_later_letter(std::size_t at) const {
    const char letter = letter_at(at);
    return is_identifier({&letter, 1}) && label_of(letter).empty();
  }

  // Tells whether a few messages that we do not know lead from here to a sound one, or to the end.
  bool is_later_message(std::size_t at) const {
    for (int i = 0; i < max_messages_peeked && has_later_letter(at); ++i) {
      at = claimed_end(at);
      if (at == limit_ || end_of(at) != 0) return true;
    }
    return false;
  }

  // Tells whether messages with letters that we do not know lead exactly to `end`.
  bool is_of_later_versions(std::size_t end) const {
    std::size_t at = at_;
    while (at < end && has_later_letter(at)) at = claimed_end(at);
    return at == end;
  }

  Window file_;
  TypeStore* store_;
  std::size_t at_ = 0;
  std::size_t start_ = 0;      // The latest file header is here.
  std::size_t limit_ = 0;      // No message crosses it: the next appended section, or the end.
  std::size_t gap_end_ = 0;    // Only zeros lie between `at_` and this.
  std::size_t later_end_ = 0;  // Only messages of later versions lie before this.
  // A message is examined as the end of the one before, and again as itself.
  mutable std::size_t well_formed_at_ = SIZE_MAX;
  std::array<std::uint64_t, 3> appended_{};
  Formats formats_;
  std::vector<Subscription> subscriptions_;
  OnboardStamps clock_;
  std::int64_t boot_utc_us_ = 0;  // It is 0 once a record has taken it to the clock.
  std::int64_t zone_us_ = 0;
};

}  // namespace

bool looks_like_ulog(const Window& file) {
  if (file.text(0, magic.size()) == magic) return true;
  constexpr std::string_view time_field = ":uint64_t timestamp;";
  for (std::size_t at = 0; (at = file.find(time_field, at, file.size())) < file.size(); ++at) {
    for (std::size_t name = at; name > header_size && at - name < 100; --name) {
      const std::size_t size = file.number<std::uint16_t>(name - 1 - header_size);
      if (file[name - 2] == 'F' && size < 0x900 && file.text(name - 1, size).ends_with(';')) {
        return true;
      }
    }
  }
  return false;
}

Result<std::unique_ptr<FormatParser>> make_parser(ByteSource& file, TypeStore& store) {
  const Window start(file);
  if (const wire::Bytes flags = flags_after(start, 0); !flags.empty()) {
    const auto incompatible = load<std::uint64_t>(&flags[incompatible_flags_offset]);
    if (incompatible > 1) {
      return fail(
          ErrorCode::unsupported,
          fmt::format("it is a ULog of a later kind (incompatible flags {:#x})", incompatible));
    }
  }
  return std::make_unique<UlogParser>(file, store);
}

char letter_of(const Entry& entry) {
  return entry.label == file_header_label ? '\0' : static_cast<char>(entry.record.bytes[2]);
}

}  // namespace mavloom::log::ulog
