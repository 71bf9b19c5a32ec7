#include "log/tlog/parser.hpp"

#include "log/time/epochs.hpp"
#include "log/time/record_stamps.hpp"
#include "log/tlog/raw_scanner.hpp"
#include "log/tlog/scanner.hpp"
#include "log/tlog/stamp.hpp"

namespace mavloom::log {
namespace {

StoredType from_dialect(dialect::FieldType type) {
  using enum StoredType;
  constexpr std::array types = {text,  uint8,  int8,  uint16,  int16,  uint32,
                                int32, uint64, int64, float32, float64};
  return types[static_cast<std::size_t>(type)];
}

void describe_message(Layout& layout, const dialect::Message& message) {
  layout.name = message.name;
  layout.message = &message;
  layout.size = message.spec.full_length;
  for (const dialect::Field& field : message.fields) {
    layout.fields.push_back({.name = std::string(field.name),
                             .type = from_dialect(field.type),
                             .is_array = field.is_array() && !field.is_text(),
                             .count = static_cast<std::uint32_t>(field.count()),
                             .offset = field.offset,
                             .unit = std::string(field.units),
                             .definition = &field});
  }
  for (const RecordField& field : layout.fields) {
    if (field.definition->is_instance) layout.set_instance_field(&field);
  }
  SenderStamps::describe(layout);
}

template <class Scanner>
class TlogParser final : public FormatParser {
 public:
  TlogParser(ByteSource& file, const dialect::Dialect& dialect, TypeStore& store)
      : dialect_(&dialect), store_(&store), scanner_(Window(file), dialect.table()) {}

  bool next(Entry& entry) override {
    if (!scanner_.next_or_throw(found_)) return false;
    const Layout* layout = found_.damage ? nullptr : layout_of(found_.frame->spec()->id);
    if (layout == nullptr) [[unlikely]] {
      const auto cause = found_.damage.value_or(Damage::Kind::unknown_message);
      set_damage_entry(entry, scanner_.window(),
                       {found_.offset, found_.length, cause, found_.message_id});
      return true;
    }
    set_entry(
        entry, Entry::Kind::record, scanner_.window(), found_.offset,
        {found_.frame->bytes().data() - own_stamp_size, static_cast<std::size_t>(found_.length)});
    Record& record = entry.record;
    record.type = layout;
    record.payload = found_.frame->payload();
    const wire::Address source = found_.frame->source();
    record.source.emplace();
    record.source->system = source.system;
    record.source->component = source.component;
    if constexpr (own_stamp_size > 0) {
      const std::int64_t time_us = found_.time.time_since_epoch().count();
      record.time_us.emplace(time_us);
      record.time_origin =
          reception_.advance(time_us, [&](auto times) { return scanner_.peek_times(times); });
    }
    senders_.stamp(record, *layout, reception_, *this);
    return true;
  }

  [[gnu::flatten]] PlainRun next_plain(std::span<PlainRecord> room) override {
    auto record = room.begin();
    if constexpr (own_stamp_size > 0) {
      if (!reception_.now_us()) return {};
      RunningTime reception = reception_.running();
      SenderStamps::Run stamps(senders_, reception_);
      scanner_.offer_sound_records([&](wire::Bytes bytes, wire::Frame frame, std::uint64_t stamp) {
        const auto time_us = static_cast<std::int64_t>(stamp);
        const Layout* layout = cached_layout(frame.id());
        if (record == room.end() || layout == nullptr || layout->has_wide_instance ||
            !reception.is_near(time_us)) [[unlikely]] {
          return false;
        }
        const std::uint16_t sender = sender_key(frame.source());
        record->set_content(*layout, bytes, frame.payload());
        record->time_us = time_us;
        if (!stamps.stamp(*record, sender)) [[unlikely]]
          return false;
        reception.advance(time_us);
        ++record;
        return true;
      });
      reception_.advance_near(reception.now_us());
    }
    return {{room.begin(), record}, &scanner_.window()};
  }

  void use(PieceLoader& loader) override { scanner_.use(loader); }

  std::unique_ptr<FormatParser> clone() const override {
    return std::make_unique<TlogParser>(*this);
  }

  void extend() override { scanner_.extend(); }

 private:
  static constexpr std::size_t own_stamp_size =
      std::is_same_v<Scanner, RawScanner> ? 0 : stamp_size;

  // Ids that share a place in the cache are only slower. The usual ones have one each.
  static constexpr std::size_t cache_size = 1024;

  const Layout* cached_layout(wire::MessageId id) const {
    const Layout* layout = layouts_[id % cache_size];
    return layout != nullptr && layout->message->spec.id == id ? layout : nullptr;
  }

  const Layout* layout_of(wire::MessageId id) {
    if (const Layout* cached = cached_layout(id)) [[likely]]
      return cached;
    return layouts_[id % cache_size] = stored_layout(*dialect_->message(id));
  }

  [[gnu::noinline]] const Layout* stored_layout(const dialect::Message& message) {
    if (const Layout* known = store_->find(message.name)) return known;
    Layout* layout = store_->add(std::string(message.name));
    if (layout != nullptr) describe_message(*layout, message);
    return layout;
  }

  const dialect::Dialect* dialect_;
  TypeStore* store_;
  Scanner scanner_;
  TlogEntry found_;
  std::array<const Layout*, cache_size> layouts_{};
  EpochTracker reception_{EpochTracker::reception};
  SenderStamps senders_;
};

}  // namespace

std::unique_ptr<FormatParser> make_tlog_parser(ByteSource& file, const dialect::Dialect& dialect,
                                               TypeStore& store) {
  return std::make_unique<TlogParser<TlogScanner>>(file, dialect, store);
}

std::unique_ptr<FormatParser> make_raw_parser(ByteSource& file, const dialect::Dialect& dialect,
                                              TypeStore& store) {
  return std::make_unique<TlogParser<RawScanner>>(file, dialect, store);
}

}  // namespace mavloom::log
