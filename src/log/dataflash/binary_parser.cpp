#include "log/bytes.hpp"
#include "log/dataflash/catalogue.hpp"
#include "log/dataflash/parsers.hpp"

// DataFlash records have a marker, but no length and no checksum. One that begins where the last
// ended is accepted. After damage a record needs more: another marker at its end, or a stamp that
// fits. A record that damage follows at once is marked as doubtful.

namespace mavloom::log::dataflash {
namespace {

constexpr std::string_view fmt_start = "\xA3\x95\x80";
constexpr std::size_t max_binary_record_size = 255;
// A record is judged by the marker after it.
constexpr std::size_t judged_bytes = max_binary_record_size + marker.size();
constexpr int max_records_peeked = 256;

Definition definition_at(const Window& file, std::size_t at) {
  const std::uint8_t* record = file.at(at, fmt_definition.length);
  const auto text = [&](std::size_t offset, std::size_t size) {
    return until_nul(as_text({record + offset, size}));
  };
  return {record[3], record[4], text(5, 4), text(9, 16), text(25, 64)};
}

bool is_sound(const Definition& definition) {
  return is_type_name(definition.name) && length_for(definition.format) == definition.length;
}

// Returns the offset of the next sound FMT record. Failing that, it returns where a search must
// resume if the file grows.
std::size_t find_definition(const Window& file, std::size_t at) {
  const std::size_t last = file.size() - std::min(file.size(), fmt_definition.length - 1);
  for (; (at = file.find(fmt_start, at, last)) < last; ++at) {
    if (is_sound(definition_at(file, at))) return at;
  }
  return last;
}

class BinaryParser final : public FormatParser {
 public:
  BinaryParser(ByteSource& file, TypeStore& store)
      : file_(file), shared_(std::make_shared<Shared>(store)) {
    set_type(fmt_definition.id, shared_->catalogue.layout_for(fmt_definition));
  }

  [[gnu::flatten]] bool next(Entry& entry) override {
    const wire::Bytes ahead = file_.from(at_, judged_bytes);
    prefetch_ahead(ahead.data());
    if (header_size <= ahead.size() && is_marker(ahead.data()) && at_ >= gap_end_) [[likely]] {
      const std::size_t length = lengths_[ahead[2]];
      if (length != 0 && length + marker.size() <= ahead.size() && is_marker(&ahead[length]))
          [[likely]] {
        take_record(entry, ahead.first(length), false);
        return true;
      }
    }
    if (at_ == file_.size()) return false;
    next_checked(entry);
    return true;
  }

  [[gnu::flatten]] PlainRun next_plain(std::span<PlainRecord> room) override {
    if (at_ < gap_end_ || !clock_.takes_plain_records()) return {};
    const wire::Bytes ahead = file_.from(at_, judged_bytes);
    if (ahead.size() < judged_bytes || !is_marker(ahead.data())) return {};
    const std::uint8_t* const last_start = ahead.last(judged_bytes).data();
    const std::uint8_t* at = ahead.data();
    OnboardStamps::Run stamps(clock_);
    auto record = room.begin();
    for (; record != room.end() && at <= last_start; ++record) {
      prefetch_ahead(at);
      const std::size_t length = lengths_[at[2]];
      if (length == 0 || !is_marker(at + length)) [[unlikely]]
        break;
      const Layout& layout = *by_id_[at[2]];
      const wire::Bytes payload(at + header_size, length - header_size);
      if (!layout.has_plain_onboard_records() || !stamps.stamp(*record, time_of(payload, layout)))
          [[unlikely]]
        break;
      record->set_content(layout, {at, length}, payload);
      at += length;
    }
    at_ += static_cast<std::size_t>(at - ahead.data());
    return {{room.begin(), record}, &file_};
  }

  void use(PieceLoader& loader) override { file_.use(loader); }

  std::unique_ptr<FormatParser> clone() const override {
    return std::make_unique<BinaryParser>(*this);
  }
  void extend() override { file_.extend(); }
  void skip_utc() override { clock_.wants_utc = false; }

 private:
  struct Shared {
    explicit Shared(TypeStore& store) : catalogue(store, RecordType::Encoding::binary) {}

    Catalogue catalogue;
    // These serve records that come before their FMT, or whose first FMT is lost.
    std::array<Layout*, 256> first_in_file{};
    std::size_t searched = 0;
  };

  static bool is_marker(const std::uint8_t* at) { return load<std::uint16_t>(at) == 0x95A3; }
  bool has_marker(std::size_t at) const { return is_marker(file_.at(at, marker.size())); }

  // Tells whether what is left of the file could be the start of a marker.
  bool is_boundary(std::size_t at) const {
    return marker.starts_with(file_.text(at, marker.size()));
  }

  void set_type(std::uint8_t id, Layout* layout) {
    by_id_[id] = layout;
    lengths_[id] = static_cast<std::uint8_t>(layout->size + header_size);
  }

  // Returns the type of a record that would begin here, or null.
  const Layout* type_at(std::size_t at) {
    if (at + header_size > file_.size() || !has_marker(at)) return nullptr;
    const std::uint8_t id = file_[at + 2];
    if (by_id_[id] == nullptr) {
      search_definition(id);
      if (shared_->first_in_file[id] != nullptr) set_type(id, shared_->first_in_file[id]);
    }
    return by_id_[id];
  }

  // The definition is mostly just ahead, as ArduPilot defines a type when it first writes one.
  void search_definition(std::uint8_t id) {
    std::size_t& at = shared_->searched;
    while (shared_->first_in_file[id] == nullptr && at + fmt_definition.length <= file_.size()) {
      at = find_definition(file_, at);
      if (at + fmt_definition.length > file_.size()) break;
      const Definition definition = definition_at(file_, at++);
      Layout*& first = shared_->first_in_file[definition.id];
      if (first == nullptr) first = shared_->catalogue.layout_for(definition);
    }
  }

  // Returns the end of a record that begins here, or 0 if there is none or the file ends first.
  std::size_t end_of(std::size_t at) {
    const Layout* layout = type_at(at);
    const std::size_t end = layout == nullptr ? 0 : at + header_size + layout->size;
    return end <= file_.size() ? end : 0;
  }

  [[gnu::noinline]] static std::int64_t time_of_week_in(wire::Bytes payload, const Layout& layout) {
    return time_in({.type = &layout, .payload = payload}).value_or(untimed);
  }

  std::int64_t time_at(std::size_t at, const Layout& layout) const {
    return time_of(file_.bytes(at + header_size, layout.size), layout);
  }

  static std::int64_t time_of(wire::Bytes payload, const Layout& layout) {
    if (layout.time_field == nullptr) return untimed;
    if (layout.needs_inspection && keeps_time_of_week(layout)) [[unlikely]] {
      return time_of_week_in(payload, layout);
    }
    const std::uint8_t* ticks = &payload[layout.time_offset];
    return bounded_time(
        layout.has_wide_time ? load<std::uint64_t>(ticks) : load<std::uint32_t>(ticks),
        layout.microseconds_per_tick);
  }

  std::size_t peek_times(std::span<std::int64_t> times) {
    std::size_t count = 0;
    std::size_t at = at_;
    const std::size_t search_end = std::min(file_.size(), at + max_damage_peeked);
    for (int i = 0; i < max_records_peeked && count < times.size(); ++i) {
      if (end_of(at) == 0 && at < search_end) at = find_trusted(at, search_end);
      if (end_of(at) == 0) break;
      if (const auto time = time_at(at, *type_at(at)); time != untimed) times[count++] = time;
      at = end_of(at);
    }
    return count;
  }

  bool is_trusted(std::size_t at) {
    const std::size_t end = end_of(at);
    if (end == 0) return false;
    if (file_[at + 2] == fmt_definition.id) {
      const Definition definition = definition_at(file_, at);
      return is_sound(definition) || (is_identifier(definition.name) && is_boundary(end));
    }
    if (is_boundary(end)) return true;
    const auto time = time_at(at, *type_at(at));
    return time != untimed && clock_.epochs.is_near(time);
  }

  std::size_t find_trusted(std::size_t at, std::size_t end) {
    while ((at = file_.find(marker.substr(0, 1), at, end)) < end && !is_trusted(at)) ++at;
    return std::min(at, end);
  }

  void take_record(Entry& entry, std::size_t end, bool is_doubtful) {
    take_record(entry, file_.bytes(at_, end - at_), is_doubtful);
  }

  void take_record(Entry& entry, wire::Bytes bytes, bool is_doubtful) {
    const std::size_t begin = std::exchange(at_, at_ + bytes.size());
    const Layout& layout = *by_id_[bytes[2]];
    set_entry(entry, Entry::Kind::record, file_, begin, bytes);
    Record& record = entry.record;
    record.type = &layout;
    record.payload = bytes.subspan(header_size);
    record.is_doubtful = is_doubtful;
    if (const auto time = time_of(bytes.subspan(header_size), layout); time != untimed) [[likely]] {
      if (layout.needs_inspection) clock_.counts_from_boot = !keeps_time_of_week(layout);
      const auto peek = [&](auto times) { return peek_times(times); };
      clock_.stamp(record, time, clock_.epochs.advance(time, peek));
    } else {
      clock_.stamp_untimed(record);
    }
    if (!layout.needs_inspection) [[likely]]
      return;
    if (bytes[2] == fmt_definition.id) return define(definition_at(file_, begin));
    shared_->catalogue.learn(record, by_id_, clock_, *this);
  }

  // A definition that contradicts itself is used only if the type has no other.
  [[gnu::noinline]] void define(const Definition& definition) {
    if (definition.id == fmt_definition.id) return;
    if (!is_sound(definition) && by_id_[definition.id] != nullptr) return;
    if (Layout* layout = shared_->catalogue.layout_for(definition)) set_type(definition.id, layout);
  }

  void take_damage(Entry& entry, std::size_t end, Damage::Kind cause,
                   std::optional<wire::MessageId> id = std::nullopt) {
    const std::size_t begin = std::exchange(at_, end);
    set_damage_entry(entry, file_, {begin, end - begin, cause, id});
  }

  [[gnu::noinline]] void next_checked(Entry& entry) {
    if (at_ < gap_end_) return take_damage(entry, gap_end_, Damage::Kind::zeros);
    if (const std::size_t end = end_of(at_)) {
      if (is_boundary(end)) return take_record(entry, end, false);
      const std::size_t inner = find_trusted(at_ + 1, end);
      if (inner == end) return take_record(entry, end, true);
      return take_damage(entry, inner, Damage::Kind::cut_record);
    }
    gap_end_ = find_trusted(at_ + 1, file_.size());
    // A record of a known type that does not end in time was cut. Zeros in it are its own values.
    if (type_at(at_) != nullptr) return take_damage(entry, gap_end_, Damage::Kind::cut_record);
    const std::size_t end = start_of_zeros(file_, at_, gap_end_);
    if (end == at_) return take_damage(entry, gap_end_, Damage::Kind::zeros);
    if (!is_boundary(at_)) return take_damage(entry, end, Damage::Kind::noise);
    if (end - at_ < header_size) return take_damage(entry, end, Damage::Kind::cut_record);
    take_damage(entry, end, Damage::Kind::unknown_message, file_[at_ + 2]);
  }

  Window file_;
  std::shared_ptr<Shared> shared_;
  std::size_t at_ = 0;
  std::size_t gap_end_ = 0;                  // Only zeros lie between `at_` and this.
  std::array<std::uint8_t, 256> lengths_{};  // An id without a type has 0.
  std::array<Layout*, 256> by_id_{};
  OnboardStamps clock_;
};

}  // namespace

bool looks_like_binary(const Window& file) {
  if (file.size() < fmt_definition.length) return fmt_start.starts_with(file.text(0, 3));
  return find_definition(file, 0) + fmt_definition.length <= file.size();
}

std::unique_ptr<FormatParser> make_binary_parser(ByteSource& file, TypeStore& store) {
  return std::make_unique<BinaryParser>(file, store);
}

}  // namespace mavloom::log::dataflash
