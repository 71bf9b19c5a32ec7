#include "mavloom/log/type_tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "log/source/source.hpp"
#include "log/tables/growing_table.hpp"
#include "log/tables/place_columns.hpp"
#include "log/tables/value_columns.hpp"
#include "log/tables/whole_types.hpp"
#include "mavloom/base/encoding.hpp"
#include "mavloom/base/text.hpp"
#include "mavloom/os/memory.hpp"

// A binary type's columns come straight from its stored numbers. Only a text log, and a name that
// is defined twice, are read value by value.

namespace mavloom::log {
namespace {

// A name with many definitions has the fields of them all in each row.
constexpr std::size_t max_definitions_of_name = 32;
// A binary log is read twice. Up to this size it stays in the processor's cache, and it is faster
// to copy it into memory once.
constexpr std::uint64_t max_log_copied_bytes = std::uint64_t{8} << 20U;

template <class Integer>
std::vector<double> divided_numbers(const Column& stored) {
  const auto* first = reinterpret_cast<const Integer*>(stored.data);
  std::vector<double> numbers(first, first + stored.rows);
  const double divisor = stored.element.field->divisor;
  for (double& number : numbers) number /= divisor;
  return numbers;
}

// It gives what `Column::numbers` does, without a choice of the type for each row.
std::vector<double> scaled_numbers(const Column& stored) {
  switch (stored.type) {
    case StoredType::int16:
      return divided_numbers<std::int16_t>(stored);
    case StoredType::uint16:
      return divided_numbers<std::uint16_t>(stored);
    case StoredType::int32:
      return divided_numbers<std::int32_t>(stored);
    default:
      return stored.numbers();
  }
}

ValueColumn finished_column(const Column& stored, const Table& table) {
  const RecordField& field = *stored.element.field;
  if (field.is_text()) {
    TextColumnBuilder texts;
    for (std::size_t row = 0; row < stored.rows; ++row) texts.add(stored.value(row).text());
    return texts.finish(field.name);
  }
  if (field.divisor != 1)
    return column_of(field.name, StoredType::float64, scaled_numbers(stored),
                     unit_of_values(field));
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

bool is_plain_name(const std::string& name) {
  return std::ranges::all_of(name, [](unsigned char c) { return c > 0 && c < 0x80; });
}

std::string valid_name(std::string name) {
  if (is_plain_name(name)) return name;
  std::ranges::replace(name, '\0', '\xFF');
  return base::replace_invalid_utf8(name);
}

// A damaged or repeated definition can give two fields one name.
void make_field_names_distinct(TypeTable& table) {
  std::vector<std::size_t> hashes;
  hashes.reserve(table.fields.size());
  for (ValueColumn& field : table.fields) {
    if (!is_plain_name(field.name)) field.name = valid_name(field.name);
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
    const bool is_text = reader_.format() == Format::dataflash_text;
    try {
      if (const Result<> read = is_text ? grow_tables(false) : read_binary(); !read)
        return fail(read.error());
    } catch (const SourceFailed&) {
      return fail(reader_.check().error());
    }
    result_.unmatched = selector_.unmatched();
    result_.tables.reserve(names_.size());
    for (auto& [text, name] : names_) result_.tables.push_back(std::move(*name.table));
    return std::move(result_);
  }

 private:
  struct Name {
    std::size_t definitions = 0;
    std::size_t reserved_rows = 0;
    PlaceColumns places;
    std::optional<TypeTable> table;
    std::unique_ptr<GrowingTable> fields;
  };

  // Units are taken only after the pass, which by then has met them all.
  std::unique_ptr<FormatParser> begin_pass() const {
    std::unique_ptr<FormatParser> pass = source_of(reader_).parse_without_units();
    if (!adds_session_times_) pass->skip_utc();
    return pass;
  }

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
    name.table = std::move(table);
  }

  Result<> read_binary() {
    const auto stored = read_whole_types(reader_, begin_pass(), *this);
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
    if (stored->size() == names_.size()) return {};
    selector_.restart(reader_);
    return grow_tables(true);
  }

  // The rows so far tell roughly how many will follow, which saves most of the copying of growth.
  void reserve_rows(Name& name, const Record& record) const {
    constexpr double min_growth = 2;
    constexpr double max_growth = 16;
    constexpr double margin = 1.25;
    const double expected_growth =
        margin * static_cast<double>(reader_.size()) / static_cast<double>(record.range().end());
    name.reserved_rows =
        static_cast<std::size_t>(static_cast<double>(name.reserved_rows + 1) *
                                 std::clamp(expected_growth, min_growth, max_growth));
    name.places.reserve_basics(name.reserved_rows);
    name.fields->reserve(name.reserved_rows);
  }

  // The second pass over a binary log takes only the names that are defined twice.
  Result<> grow_tables(bool is_second_pass) {
    const std::unique_ptr<FormatParser> pass = begin_pass();
    for (Entry entry; pass->next(entry);) {
      if (!(is_second_pass ? includes(entry) : takes(entry))) continue;
      const Record& record = entry.record;
      Name& name = name_for(*record.type);
      if (is_second_pass && name.definitions == 1) continue;
      if (name.definitions > max_definitions_of_name) {
        return fail(ErrorCode::limit_exceeded,
                    fmt::format("the log defines {} in more than {} ways: exclude that type",
                                base::printable(record.type->name), max_definitions_of_name));
      }
      if (!name.fields) name.fields = std::make_unique<GrowingTable>();
      if (name.places.rows() == name.reserved_rows) reserve_rows(name, record);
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

Result<TypeTables> read_in_place(const Reader& reader, const TypeTableQuery& query) {
  return SessionStamper::of(reader, query.adds_session_times).and_then([&](SessionStamper stamper) {
    return TypeTableReader(reader, query, std::move(stamper)).read();
  });
}

}  // namespace

Result<TypeTables> read_type_tables(const Reader& reader, const TypeTableQuery& query) {
  const bool is_read_twice = reader.format() != Format::dataflash_text;
  if (!is_read_twice || reader.size() > max_log_copied_bytes) return read_in_place(reader, query);
  const std::shared_ptr<std::uint8_t> memory = os::allocate_pages_to_fill(reader.size());
  if (!memory) return fail(ErrorCode::out_of_memory, "there is not enough memory for the log");
  const std::span copy(memory.get(), static_cast<std::size_t>(reader.size()));
  return reader.source()
      .read(0, copy)
      .and_then([&] { return reader.check(); })
      .and_then([&] { return Reader::from_bytes(copy, reader.dialect()); })
      .and_then([&](const Reader& in_memory) { return read_in_place(in_memory, query); });
}

}  // namespace mavloom::log
