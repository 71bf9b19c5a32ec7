#include "mavloom/log/type_tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "log/contents/quick_pass.hpp"
#include "log/tables/growing_table.hpp"
#include "log/tables/place_columns.hpp"
#include "log/tables/value_columns.hpp"
#include "log/tables/whole_types.hpp"
#include "mavloom/base/encoding.hpp"
#include "mavloom/base/text.hpp"

// A binary type's columns come straight from its stored numbers. Only a text log, and a name that
// is defined twice, are read value by value.

namespace mavloom::log {
namespace {

// A name with many definitions has the fields of them all in each row.
constexpr std::size_t max_definitions_of_name = 32;

ValueColumn finished_column(const Column& stored, const Table& table) {
  const RecordField& field = *stored.element.field;
  if (field.is_text()) {
    TextColumnBuilder texts;
    for (std::size_t row = 0; row < stored.rows; ++row) texts.add(stored.value(row).text());
    return texts.finish(field.name);
  }
  if (field.divisor != 1)
    return column_of(field.name, StoredType::float64, stored.numbers(), unit_of_values(field));
  if (field.type == StoredType::float16) {
    const std::vector<double> numbers = stored.numbers();
    return column_of(field.name, StoredType::float32,
                     std::vector<float>(numbers.begin(), numbers.end()), unit_of_values(field));
  }
  return {.name = field.name,
          .unit = unit_of_values(field),
          .type = field.type,
          .array_size = field.is_array ? field.count : 0,
          .data = stored.data,
          .memory = table.memory};
}

std::string valid_name(const std::string& name) {
  const bool is_plain =
      std::ranges::all_of(name, [](unsigned char c) { return c > 0 && c < 0x80; });
  if (is_plain) return name;
  std::string bytes = name;
  std::ranges::replace(bytes, '\0', '\xFF');
  return base::replace_invalid_utf8(bytes);
}

// A damaged or repeated definition can give two fields one name.
void make_field_names_distinct(TypeTable& table) {
  std::vector<std::size_t> hashes;
  for (ValueColumn& field : table.fields) {
    field.name = valid_name(field.name);
    hashes.push_back(std::hash<std::string>()(field.name));
  }
  std::ranges::sort(hashes);
  if (std::ranges::adjacent_find(hashes) == hashes.end()) return;
  std::set<std::string> taken;
  for (std::size_t i = 0; i < table.fields.size(); ++i) {
    while (!taken.insert(table.fields[i].name).second)
      table.fields[i].name += fmt::format("_{}", i + 1);
  }
}

class TypeTableReader final : RowChooser {
 public:
  TypeTableReader(const Reader& reader, const TypeTableQuery& query, SessionStamper stamper)
      : reader_(reader),
        selector_(query.selection, reader),
        stamper_(std::move(stamper)),
        adds_session_times_(query.adds_session_times) {
    const Selection& asked = query.selection;
    takes_all_ = asked.types.empty() && asked.excluded_types.empty() && asked.sources.empty() &&
                 !asked.from && !asked.to && !asked.epoch && asked.conditions.empty();
  }

  Result<TypeTables> read() {
    if (reader_.format() == Format::dataflash_text) {
      if (const Result<> grown = grow_tables(false); !grown) return fail(grown.error());
    } else if (const Result<> read = read_binary(); !read) {
      return fail(read.error());
    }
    result_.unmatched = selector_.unmatched();
    std::ranges::sort(result_.tables, {}, &TypeTable::name);
    return std::move(result_);
  }

 private:
  struct Name {
    std::size_t definitions = 0;
    PlaceColumns places;
    std::unique_ptr<GrowingTable> fields;
  };

  [[gnu::noinline]] void learn(const RecordType& type) {
    if (type.index >= by_type_.size()) by_type_.resize(type.index + 1);
    by_type_[type.index] = &names_[valid_name(type.name)];
    ++by_type_[type.index]->definitions;
  }

  Name& name_for(const RecordType& type) {
    if (type.index >= by_type_.size() || by_type_[type.index] == nullptr) [[unlikely]]
      learn(type);
    return *by_type_[type.index];
  }

  bool includes(const Entry& entry) {
    return entry.kind == Entry::Kind::record && (takes_all_ || selector_.includes(entry.record));
  }

  bool takes(const Entry& entry) override {
    if (entry.kind == Entry::Kind::damage) result_.damaged_bytes += entry.damage.length;
    if (!includes(entry)) return false;
    const Record& record = entry.record;
    PlaceColumns& places = name_for(*record.type).places;
    if (record.source) places.add_source(*record.source);
    if (record.is_doubtful) places.add_doubtful(record.offset);
    if (adds_session_times_) places.add_session_times(record, *stamper_.stamp(record));
    return true;
  }

  void add_table(TypeTable table, Name& name, const Table* basics) {
    make_field_names_distinct(table);
    name.places.finish(table, basics, reader_.format());
    result_.tables.push_back(std::move(table));
  }

  Result<> read_binary() {
    const auto stored = read_whole_types(reader_, *this);
    if (!stored) return fail(stored.error());
    if (!selector_.status()) return selector_.status();
    for (const Table& whole : *stored) {
      Name& name = name_for(*whole.type);
      if (name.definitions > 1) continue;
      TypeTable table{.name = valid_name(whole.type->name), .rows = whole.rows()};
      table.fields.reserve(whole.columns.size());
      for (const Column& column : whole.columns) {
        if (column.element.field == whole.type->instance_field)
          table.instance_field = table.fields.size();
        table.fields.push_back(finished_column(column, whole));
      }
      add_table(std::move(table), name, &whole);
    }
    if (result_.tables.size() == names_.size()) return {};
    selector_.restart(reader_);
    return grow_tables(true);
  }

  // The second pass over a binary log takes only the names that are defined twice.
  Result<> grow_tables(bool is_second_pass) {
    Cursor cursor = quick_pass(reader_);
    while (const Entry* entry = cursor.next_entry()) {
      if (!(is_second_pass ? includes(*entry) : takes(*entry))) continue;
      const Record& record = entry->record;
      Name& name = name_for(*record.type);
      if (is_second_pass && name.definitions == 1) continue;
      if (name.definitions > max_definitions_of_name) {
        return fail(ErrorCode::limit_exceeded,
                    fmt::format("the log defines {} in more than {} ways: exclude that type",
                                base::printable(record.type->name), max_definitions_of_name));
      }
      if (!name.fields) name.fields = std::make_unique<GrowingTable>();
      name.places.add_basics(record.range(), record.time_us, record.epoch);
      name.fields->add(record);
    }
    if (Result<> whole = reader_.check(); !whole) return whole;
    for (auto& [text, name] : names_) {
      if (!name.fields) continue;
      TypeTable table{.name = text};
      name.fields->finish(table);
      add_table(std::move(table), name, nullptr);
    }
    return selector_.status();
  }

  const Reader& reader_;
  Selector selector_;
  SessionStamper stamper_;
  bool adds_session_times_;
  bool takes_all_;
  std::map<std::string, Name> names_;
  std::vector<Name*> by_type_;  // By the type's index.
  TypeTables result_;
};

}  // namespace

Result<TypeTables> read_type_tables(const Reader& reader, const TypeTableQuery& query) {
  return SessionStamper::of(reader, query.adds_session_times).and_then([&](SessionStamper stamper) {
    return TypeTableReader(reader, query, std::move(stamper)).read();
  });
}

}  // namespace mavloom::log
