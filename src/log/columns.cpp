#include "mavloom/log/columns.hpp"

#include <fmt/core.h>

#include "log/bytes.hpp"
#include "log/pages.hpp"
#include "log/source.hpp"
#include "log/stream_map.hpp"
#include "log/table_builder.hpp"

// One pass notes where each wanted record lies, and so learns the size of every table. The second
// runs over those notes, and fills columns that never have to grow.

namespace mavloom::log {
namespace {

constexpr std::size_t max_columns = 2'000'000;

// A record that begins where the last one ended; or, for `no_table`, a move to the offset
// `time_us`.
struct RowNote {
  static constexpr std::uint16_t no_table = 0xFFFF;

  std::int64_t time_us;
  std::uint32_t length;
  std::uint16_t table;
  std::uint8_t before_payload;
  std::uint8_t after_payload;
};

class RowNotes {
 public:
  // False if memory runs out.
  bool add(const RowNote& note) {
    if (next_ == end_ && !add_chunk()) return false;
    *next_++ = note;
    return true;
  }

  template <class Take>
  void for_each(Take take) const {
    for (const auto& chunk : chunks_) {
      const auto* note = reinterpret_cast<const RowNote*>(chunk.get());
      const RowNote* end = &chunk == &chunks_.back() ? next_ : note + chunk_notes;
      for (; note != end; ++note) take(*note);
    }
  }

 private:
  static constexpr std::size_t chunk_notes = std::size_t{1} << 22U;

  bool add_chunk() {
    chunks_.push_back(allocate_pages(chunk_notes * sizeof(RowNote)));
    if (!chunks_.back()) return false;
    next_ = reinterpret_cast<RowNote*>(chunks_.back().get());
    end_ = next_ + chunk_notes;
    return true;
  }

  std::vector<std::shared_ptr<std::uint8_t>> chunks_;
  RowNote* next_ = nullptr;
  RowNote* end_ = nullptr;
};

// Whether `name` is `whole`, or a part of it: "q" of "q[0]", or "esc[1]" of "esc[1].rpm".
bool names_part_of(std::string_view name, std::string_view whole) {
  return whole.starts_with(name) &&
         (whole.size() == name.size() || whole[name.size()] == '[' || whole[name.size()] == '.');
}

// Empty if the type is not wanted at all.
std::optional<std::vector<Element>> wanted_elements(const RecordType& type,
                                                    const std::vector<std::string>& names) {
  bool wants_all = names.empty();
  std::vector<std::string_view> parts;
  for (const std::string_view name : names) {
    const std::string_view type_name = name.substr(0, name.find('.'));
    if (type_name != type.name && type_name != type.base_name()) continue;
    wants_all = wants_all || type_name == name;
    if (type_name != name) parts.push_back(name.substr(type_name.size() + 1));
  }
  std::vector<Element> elements;
  for (const Field& field : type.fields) {
    for (Element element{&field}; element.index < field.elements(); ++element.index) {
      const auto is_named = [&](std::string_view part) {
        return names_part_of(part, element.name());
      };
      if (wants_all || std::any_of(parts.begin(), parts.end(), is_named))
        elements.push_back(element);
    }
  }
  if (elements.empty() && !wants_all) return std::nullopt;
  return elements;
}

class TableReader {
 public:
  TableReader(Source& source, const TableQuery& query) : source_(source), query_(query) {}

  Result<std::vector<Table>> read() {
    if (const Result<> noted = note_rows(); !noted) return fail(noted.error());
    std::size_t size = 0;
    for (const TableBuilder& builder : builders_) size += builder.bytes_needed();
    const auto memory = allocate_pages(size);
    if (!memory) return no_memory();
    std::uint8_t* next = memory.get();
    for (TableBuilder& builder : builders_) {
      builder.place(next, memory);
      next += builder.bytes_needed();
    }

    const std::uint8_t* file = source_.bytes.data();
    std::uint64_t offset = 0;
    notes_.for_each([&](const RowNote& note) {
      if (note.table == RowNote::no_table) {
        offset = static_cast<std::uint64_t>(note.time_us);
        return;
      }
      const std::size_t payload_size = note.length - note.before_payload - note.after_payload;
      builders_[note.table].add({offset, note.length}, note.time_us,
                                {file + offset + note.before_payload, payload_size});
      offset += note.length;
    });
    std::vector<Table> tables;
    tables.reserve(builders_.size());
    for (TableBuilder& builder : builders_) tables.push_back(builder.finish());
    return tables;
  }

 private:
  struct Wanted {
    bool is_known = false;
    std::optional<std::vector<Element>> elements;
  };

  static tl::unexpected<Error> no_memory() {
    return fail("there is not enough memory for these columns: ask for fewer");
  }

  const std::optional<std::vector<Element>>& elements_of(const RecordType& type) {
    if (type.index >= wanted_.size()) wanted_.resize(type.index + 1);
    Wanted& wanted = wanted_[type.index];
    if (!wanted.is_known) wanted = {true, wanted_elements(type, query_.names)};
    return wanted.elements;
  }

  Result<> note_rows() {
    const std::unique_ptr<Parser> parser = source_.parse();
    const bool is_binary = source_.format != Format::dataflash_text;
    StreamMap streams;
    std::size_t columns = 0;
    std::uint64_t end = 0;
    Entry entry;
    const Record& record = entry.record;
    while (parser->next(entry)) {
      if (entry.kind != Entry::Kind::record || (record.is_doubtful && query_.only_sound)) continue;
      const auto& elements = elements_of(*record.type);
      if (!elements) continue;
      const std::size_t table = streams.number_of(record);
      if (table == builders_.size()) [[unlikely]] {
        if (table == max_tables || (columns += elements->size()) > max_columns) {
          return fail(
              fmt::format("the log would give more than {} tables or {} columns: ask for "
                          "fewer types",
                          max_tables, max_columns));
        }
        builders_.emplace_back(record, record.instance(), *elements);
      }
      builders_[table].count(record);

      const auto start = static_cast<std::int64_t>(record.offset);
      if (record.offset != end && !notes_.add({start, 0, RowNote::no_table})) return no_memory();
      end = record.range().end();
      const std::size_t before = is_binary ? record.payload.data() - record.bytes.data() : 0;
      const std::size_t after =
          is_binary ? record.bytes.size() - record.payload.size() - before : 0;
      if (!notes_.add({record.time_us.value_or(no_time),
                       static_cast<std::uint32_t>(record.bytes.size()),
                       static_cast<std::uint16_t>(table), static_cast<std::uint8_t>(before),
                       static_cast<std::uint8_t>(after)})) {
        return no_memory();
      }
    }
    return {};
  }

  Source& source_;
  const TableQuery& query_;
  std::vector<Wanted> wanted_;  // By the type's index.
  std::vector<TableBuilder> builders_;
  RowNotes notes_;
};

}  // namespace

Value Column::value(std::size_t row) const {
  const Field& field = *element.field;
  if (field.is_text()) return until_nul(as_text({data + row * field.count, field.count}));
  return decode_number(type, data + row * size_of(type), field.divisor);
}

std::vector<double> Column::numbers() const {
  std::vector<double> all(rows);
  for (std::size_t row = 0; row < rows; ++row) all[row] = (*this)[row];
  return all;
}

const Column* Table::column(std::string_view element_name) const {
  const auto element = type->element(element_name);
  if (!element) return nullptr;
  for (const Column& found : columns) {
    if (found.element.field == element->field && found.element.index == element->index)
      return &found;
  }
  return nullptr;
}

Result<std::vector<Table>> read_tables(const Reader& reader, const TableQuery& query) {
  return TableReader(source_of(reader), query).read();
}

Result<std::vector<Series>> read_series(const Reader& reader, std::string_view name) {
  const auto tables = read_tables(reader, {.names = {std::string(name)}});
  if (!tables) return fail(tables.error());
  std::vector<Series> all;
  for (const Table& table : *tables) {
    const Column* column = table.column(name.substr(name.find('.') + 1));
    if (column != nullptr) all.push_back({table, column->numbers()});
  }
  if (all.empty()) {
    return fail(
        fmt::format("the log has no {}: name a type and one value, such as ATT.Roll or "
                    "vehicle_attitude.q[0]",
                    name));
  }
  return all;
}

}  // namespace mavloom::log
