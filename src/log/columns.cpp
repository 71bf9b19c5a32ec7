#include "mavloom/log/columns.hpp"

#include <fmt/core.h>

#include "log/bytes.hpp"
#include "log/gatherers.hpp"
#include "log/pages.hpp"
#include "log/source.hpp"
#include "log/stream_map.hpp"
#include "log/table_builder.hpp"

// One pass notes where each wanted record lies, and so learns the size of every table. The second
// fills columns that never have to grow, a block of rows at a time. Blocks are taken in the order
// in which they filled up, so that neighbours in the file are read while they are in the cache.

namespace mavloom::log {
namespace {

constexpr std::size_t max_columns = 2'000'000;

// Hands out room for blocks of notes.
class NoteMemory {
 public:
  // Null if memory runs out.
  RowNote* take_block() {
    if (used_ + stride > chunk_notes) {
      chunks_.push_back(allocate_pages(chunk_notes * sizeof(RowNote)));
      if (!chunks_.back()) return nullptr;
      used_ = 0;
    }
    used_ += stride;
    return reinterpret_cast<RowNote*>(chunks_.back().get()) + (used_ - stride);
  }

 private:
  static constexpr std::size_t chunk_notes = std::size_t{1} << 22U;
  // A cache line more than a block, or types of the same rate would all write to one cache set.
  static constexpr std::size_t stride = TableBuilder::block_rows + 4;

  std::vector<std::shared_ptr<std::uint8_t>> chunks_;
  std::size_t used_ = chunk_notes;
};

void prefetch_all(std::span<const std::byte> bytes) {
  constexpr std::size_t cache_line = 64;
  for (std::size_t at = 0; at < bytes.size(); at += cache_line)
    __builtin_prefetch(&bytes[at], 0, 2);
}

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
  TableReader(Source& source, const TableQuery& query, std::span<Listener* const> listeners)
      : source_(source), query_(query), listeners_(listeners) {}

  Result<std::vector<Table>> read() {
    if (source_.bytes.size() > RowNote::max_offset) return fail("columns need a log below 256 GiB");
    if (const Result<> noted = note_rows(); !noted) return fail(noted.error());
    std::size_t size = 0;
    for (TableBuilder* builder : builders_) {
      blocks_.push_back({builder, builder->swap_block(nullptr)});
      size += builder->bytes_needed();
    }
    const auto memory = allocate_pages(size);
    if (!memory) return no_memory();
    std::uint8_t* next = memory.get();
    for (TableBuilder* builder : builders_) {
      builder->place(next, memory);
      next += builder->bytes_needed();
    }

    std::vector<std::uint8_t> scratch;
    for (std::size_t i = 0; i < blocks_.size(); ++i) {
      if (i + 1 < blocks_.size()) prefetch_all(std::as_bytes(blocks_[i + 1].rows));
      blocks_[i].builder->transpose(blocks_[i].rows, source_.bytes, scratch);
    }
    std::vector<Table> tables;
    tables.reserve(builders_.size());
    for (TableBuilder* builder : builders_) tables.push_back(builder->finish());
    return tables;
  }

 private:
  struct Block {
    TableBuilder* builder;
    std::span<const RowNote> rows;
  };
  struct Wanted {
    bool is_known = false;
    std::optional<std::vector<Element>> elements;
  };

  static tl::unexpected<Error> no_memory() {
    return fail("there is not enough memory for these columns: ask for fewer");
  }

  static tl::unexpected<Error> too_many() {
    return fail(
        fmt::format("the log would give more than {} tables or {} columns: ask for fewer types",
                    max_tables, max_columns));
  }

  const std::optional<std::vector<Element>>& elements_of(const RecordType& type) {
    if (type.index >= wanted_.size() || !wanted_[type.index].is_known) [[unlikely]]
      learn(type);
    return wanted_[type.index].elements;
  }

  [[gnu::noinline]] void learn(const RecordType& type) {
    if (type.index >= wanted_.size()) wanted_.resize(type.index + 1);
    wanted_[type.index] = {true, wanted_elements(type, query_.names)};
  }

  // Null past the limits.
  [[gnu::noinline]] TableBuilder* add_table(const Record& record) {
    const std::vector<Element>& elements = *elements_of(*record.type);
    columns_ += elements.size();
    if (builders_.size() == max_tables || columns_ > max_columns) return nullptr;
    return builders_.emplace_back(&streams_.add(record, {record, elements}));
  }

  [[gnu::noinline]] bool renew_block(TableBuilder& builder) {
    RowNote* room = notes_.take_block();
    if (const auto rows = builder.swap_block(room); !rows.empty())
      blocks_.push_back({&builder, rows});
    return room != nullptr;
  }

  Result<> note_rows() {
    const std::unique_ptr<Parser> parser = source_.parse();
    const bool wants_all = query_.names.empty();
    Entry entry;
    const Record& record = entry.record;
    while (parser->next(entry)) {
      for (Listener* listener : listeners_) listener->see(entry);
      if (entry.kind != Entry::Kind::record || (record.is_doubtful && query_.only_sound)) continue;
      if (!wants_all && !elements_of(*record.type)) continue;
      TableBuilder* builder = streams_.find(record);
      if (builder == nullptr) builder = add_table(record);
      if (builder == nullptr) return too_many();
      if (builder->is_full() && !renew_block(*builder)) return no_memory();
      builder->note(record);
    }
    return {};
  }

  Source& source_;
  const TableQuery& query_;
  std::span<Listener* const> listeners_;
  std::vector<Wanted> wanted_;  // By the type's index.
  StreamMap<TableBuilder> streams_;
  std::vector<TableBuilder*> builders_;
  std::size_t columns_ = 0;
  NoteMemory notes_;
  std::vector<Block> blocks_;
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
  return read_tables(reader, query, {});
}

Result<std::vector<Table>> read_tables(const Reader& reader, const TableQuery& query,
                                       std::span<Listener* const> listeners) {
  return TableReader(source_of(reader), query, listeners).read();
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
