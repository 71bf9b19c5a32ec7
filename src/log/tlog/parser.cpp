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
      : dialect_(&dialect),
        store_(&store),
        scanner_(Window(file), dialect.table()),
        first_spec_(dialect.table().specs().data()),
        layouts_(dialect.table().specs().size()) {}

  bool next(Entry& entry) override {
    if (!scanner_.next_or_throw(found_)) return false;
    const Layout* layout = found_.damage ? nullptr : layout_of(*found_.frame->spec());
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

  std::unique_ptr<FormatParser> clone() const override {
    return std::make_unique<TlogParser>(*this);
  }

  void extend() override { scanner_.extend(); }

 private:
  static constexpr std::size_t own_stamp_size =
      std::is_same_v<Scanner, RawScanner> ? 0 : stamp_size;

  const Layout* layout_of(const wire::MessageSpec& spec) {
    const Layout*& layout = layouts_[static_cast<std::size_t>(&spec - first_spec_)];
    if (layout == nullptr) [[unlikely]] {
      layout = stored_layout(*dialect_->message(spec.id));
    }
    return layout;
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
  const wire::MessageSpec* first_spec_;
  std::vector<const Layout*> layouts_;  // They are in the order of the specs.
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
