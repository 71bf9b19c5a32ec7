#include "mavloom/log/columns.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <utility>

#include "log/batch_pass.hpp"
#include "log/bytes.hpp"
#include "log/source/source.hpp"
#include "log/stream_map.hpp"
#include "log/tables/fill_columns.hpp"
#include "log/tables/table_builder.hpp"
#include "log/tables/table_query.hpp"
#include "log/tables/whole_types.hpp"
#include "mavloom/os/memory.hpp"

// Tables are made in two passes. The first notes where each wanted record lies, and so learns the
// size of every table. The second goes through the file a part at a time, and fills columns that
// never have to grow. If only some fields are wanted, the first pass copies them, so that the
// second need not read the file.

namespace mavloom::log {
namespace {

// A whole type gets memory of its own from this size on, so that a column that is kept does not
// hold a large log's other tables.
constexpr std::size_t min_own_type_bytes = std::size_t{4} << 20U;

using Allocate = std::shared_ptr<std::uint8_t> (*)(std::uint64_t size);

// Hands out zeroed room for blocks of row locations, and of copied rows. A chunk is freed with
// the last of its blocks.
class BlockMemory {
 public:
  static constexpr std::size_t max_block_size = std::size_t{1} << 20U;

  explicit BlockMemory(Allocate allocate) : allocate_(allocate) {}

  // Returns null if memory runs out.
  std::shared_ptr<std::uint8_t> take(std::size_t size) {
    // Blocks are a cache line apart, since types of the same rate would otherwise all write to one
    // cache set.
    const std::size_t stride = (size + 2 * cache_line_size - 1) / cache_line_size * cache_line_size;
    if (!chunk_ || used_ + stride > chunk_bytes) {
      chunk_ = allocate_(chunk_bytes);
      if (!chunk_) return nullptr;
      used_ = 0;
    }
    used_ += stride;
    return {chunk_, chunk_.get() + (used_ - stride)};
  }

 private:
  static constexpr std::size_t chunk_bytes = std::size_t{64} << 20U;

  Allocate allocate_;
  std::shared_ptr<std::uint8_t> chunk_;
  std::size_t used_ = 0;
};

class TableReader {
 public:
  TableReader(const Reader& reader, const TableQuery& query, RowChooser* whole_types = nullptr)
      : reader_(reader), source_(source_of(reader)), query_(query), whole_types_(whole_types) {
    const Source& source = source_;
    const bool can_copy = !query.names.empty() && source.format != Format::dataflash_text &&
                          source.bytes->in_memory().empty();
    // Beyond this budget, getting memory for the copies takes longer than reading the file again.
    if (can_copy) copy_budget_ = source.bytes->size() / 2;
  }

  Result<std::vector<Table>> read(std::unique_ptr<FormatParser> parser) {
    try {
      auto tables = make_tables(std::move(parser));
      return reader_.check().and_then([&] { return std::move(tables); });
    } catch (const SourceFailed&) {
      return fail(reader_.check().error());
    }
  }

 private:
  Result<std::vector<Table>> make_tables(std::unique_ptr<FormatParser> parser) {
    if (source_.bytes->size() > RowLocation::max_offset)
      return fail(ErrorCode::limit_exceeded, "columns need a log below 256 GiB");
    BatchPass pass(std::move(parser), *source_.bytes, threads_);
    if (whole_types_ != nullptr) {
      note_whole_types(pass);
    } else {
      note_rows(pass);
    }
    if (!noted_) return fail(noted_.error());
    if (!place_tables()) return no_memory();
    fill_columns(builders_, *source_.bytes, threads_);
    std::vector<Table> tables;
    tables.reserve(builders_.size());
    for (TableBuilder* builder : builders_) tables.push_back(builder->finish());
    return tables;
  }

  struct Wanted {
    bool is_known = false;
    std::optional<std::vector<Element>> elements;
  };

  static tl::unexpected<Error> no_memory() {
    return fail(ErrorCode::out_of_memory,
                "there is not enough memory for these columns: ask for fewer");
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

  // Returns null past the limits.
  [[gnu::noinline]] TableBuilder* add_table(const Record& record) {
    const std::vector<Element>& elements = *elements_of(*record.type);
    columns_ += elements.size();
    if (builders_.size() == max_tables || columns_ > max_columns) return nullptr;
    return builders_.emplace_back(&streams_.add(record, {record, elements}));
  }

  [[gnu::noinline]] void add_whole_type(const Record& record) {
    const RecordType& type = *record.type;
    std::vector<Element> fields;
    fields.reserve(type.fields.size());
    for (const RecordField& field : type.fields) fields.push_back({&field});
    if (type.index >= by_type_.size()) by_type_.resize(type.index + 1);
    by_type_[type.index] =
        builders_.emplace_back(&type_builders_.emplace_back(record, fields, true));
  }

  bool has_own_memory(const TableBuilder& builder) const {
    return whole_types_ != nullptr && builder.bytes_needed() >= min_own_type_bytes;
  }

  // A table's type belongs to the reader, so the table keeps both its memory and the reader alive.
  bool place_tables() {
    using Owner = std::pair<std::shared_ptr<std::uint8_t>, std::optional<Reader>>;
    const auto kept = whole_types_ == nullptr ? std::optional(reader_) : std::nullopt;
    std::uint64_t shared_bytes = 0;
    for (TableBuilder* builder : builders_) {
      builder->swap_block(nullptr);
      if (!has_own_memory(*builder)) shared_bytes += builder->bytes_needed();
    }
    const auto shared = std::make_shared<Owner>(allocate_(shared_bytes), kept);
    if (!shared->first) return false;
    std::uint8_t* next = shared->first.get();
    for (TableBuilder* builder : builders_) {
      if (has_own_memory(*builder)) {
        const auto own = std::make_shared<Owner>(allocate_(builder->bytes_needed()), kept);
        if (!own->first) return false;
        builder->place(own->first.get(), own);
      } else {
        builder->place(std::exchange(next, next + builder->bytes_needed()), shared);
      }
    }
    return true;
  }

  [[gnu::noinline]] bool renew_block(TableBuilder& builder) {
    auto room = blocks_.take(TableBuilder::block_rows * sizeof(RowLocation));
    if (room == nullptr) return false;
    const std::size_t size = builder.copied_block_size();
    const bool copies = copy_budget_ > size && size <= BlockMemory::max_block_size;
    if (copies) copy_budget_ -= size;
    builder.swap_block(std::move(room), copies ? blocks_.take(size) : nullptr);
    return true;
  }

  // This and the next two return false if the pass has failed, and `noted_` then says why.
  bool note_in(TableBuilder& builder, const Record& record) {
    if (builder.is_full() && !renew_block(builder)) {
      noted_ = no_memory();
      return false;
    }
    builder.note(record);
    return true;
  }

  [[gnu::noinline]] bool note_entry(const Entry& entry) {
    const Record& record = entry.record;
    if (entry.kind != Entry::Kind::record || (record.is_doubtful && query_.only_sound)) return true;
    if (!elements_of(*record.type)) return true;
    TableBuilder* builder = streams_.find(record);
    if (builder == nullptr) builder = add_table(record);
    if (builder == nullptr) {
      noted_ = fail(too_many_tables());
      return false;
    }
    return note_in(*builder, record);
  }

  bool note_batch(const PlainBatch& batch) {
    const bool wants_all = query_.names.empty();
    for (const PlainRecord& plain : batch.records()) {
      if (!wants_all && !elements_of(*plain.type)) continue;
      TableBuilder* builder = streams_.find(plain);
      if (builder != nullptr && builder->note_plain(plain, batch.offset_of(plain))) continue;
      if (!note_entry(batch.entry_of(plain))) return false;
    }
    return true;
  }

  void note_rows(BatchPass& pass) {
    pass.read([&](const PlainBatch& batch) { return note_batch(batch); },
              [&](const Entry& entry) { return note_entry(entry); });
  }

  void note_whole_types(BatchPass& pass) {
    const auto note = [&](const Entry& entry) {
      if (!whole_types_->takes(entry)) return true;
      const std::size_t index = entry.record.type->index;
      if (index >= by_type_.size() || by_type_[index] == nullptr) add_whole_type(entry.record);
      return note_in(*by_type_[index], entry.record);
    };
    const auto note_all = [&](const PlainBatch& batch) {
      return std::ranges::all_of(
          batch.records(), [&](const PlainRecord& plain) { return note(batch.entry_of(plain)); });
    };
    pass.read(note_all, note);
  }

  const Reader& reader_;
  Source& source_;
  const TableQuery& query_;
  RowChooser* whole_types_;
  Allocate allocate_ = whole_types_ == nullptr ? os::allocate_pages : os::allocate_pages_to_fill;
  unsigned threads_ = threads_for(*source_.bytes);
  Result<> noted_;
  std::deque<TableBuilder> type_builders_;
  std::vector<TableBuilder*> by_type_;  // By the type's index.
  std::vector<Wanted> wanted_;          // By the type's index.
  StreamMap<TableBuilder> streams_;
  std::vector<TableBuilder*> builders_;
  std::size_t columns_ = 0;
  BlockMemory blocks_{allocate_};
  std::uint64_t copy_budget_ = 0;  // In bytes.
};

}  // namespace

Value Column::value(std::size_t row) const {
  const RecordField& field = *element.field;
  if (field.is_text()) return until_nul(as_text({data + row * field.count, field.count}));
  return decode_number(type, data + row * size_of(type), field.divisor);
}

std::vector<double> Column::numbers() const {
  std::vector<double> all(rows);
  for (std::size_t row = 0; row < rows; ++row) all[row] = (*this)[row];
  return all;
}

std::size_t Table::first_row_from(std::uint64_t offset) const {
  return static_cast<std::size_t>(std::ranges::lower_bound(offsets, offset) - offsets.begin());
}

const Column* Table::column(std::string_view element_name) const {
  return find_column(*type, columns, element_name);
}

Result<std::vector<Table>> read_tables(const Reader& reader, const TableQuery& query) {
  return TableReader(reader, query).read(source_of(reader).parse());
}

Result<std::vector<Table>> read_whole_types(const Reader& reader,
                                            std::unique_ptr<FormatParser> pass,
                                            RowChooser& chooser) {
  return TableReader(reader, {}, &chooser).read(std::move(pass));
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
    return fail(ErrorCode::not_found,
                fmt::format("the log has no {}: name a type and one value, such as ATT.Roll or "
                            "vehicle_attitude.q[0]",
                            name));
  }
  return all;
}

}  // namespace mavloom::log
