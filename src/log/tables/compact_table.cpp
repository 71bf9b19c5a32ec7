#include "mavloom/log/compact_table.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "log/bytes.hpp"
#include "log/stream_map.hpp"
#include "log/tables/compact_table_builder.hpp"
#include "log/tables/table_query.hpp"

namespace mavloom::log {
namespace {

class CompactTableGatherer final : public Gatherer<Result<std::vector<CompactTable>>> {
 public:
  CompactTableGatherer(const Reader& reader, TableQuery query, std::vector<RowLimit> row_limits,
                       std::span<const CompactTable> earlier = {})
      : reader_(reader), query_(std::move(query)), row_limits_(std::move(row_limits)) {
    for (const CompactTable& table : earlier) {
      if (table.rows() > 0) earlier_.emplace(table.offsets[0], &table);
    }
  }

  void see(const Entry& entry) override {
    const Record& record = entry.record;
    if (entry.kind != Entry::Kind::record || (record.is_doubtful && query_.only_sound)) return;
    const std::size_t index = record.type->index;
    if (index >= types_.size() || !types_[index].is_known) [[unlikely]]
      learn(*record.type);
    const TypeChoice& choice = types_[index];
    if (!choice.elements || is_past_limits_) return;
    const RowLimit* limit = choice.limit;
    if (limit != nullptr && limit->only_first_instance && record.instance() != 0) return;
    CompactTableBuilder* builder = streams_.find(record);
    if (builder == nullptr) builder = add_table(record, *choice.elements);
    if (builder == nullptr) return;
    if (limit == nullptr || !builder->is_too_soon(record, limit->min_interval_us))
      builder->add(record);
  }

  Result<std::vector<CompactTable>> finish() override {
    if (is_past_limits_) return fail(too_many_tables());
    std::vector<CompactTable> tables;
    tables.reserve(builders_.size());
    for (CompactTableBuilder* builder : builders_) tables.push_back(builder->finish());
    return tables;
  }

 private:
  struct TypeChoice {
    bool is_known = false;
    std::optional<std::vector<Element>> elements;
    const RowLimit* limit = nullptr;
  };

  [[gnu::noinline]] void learn(const RecordType& type) {
    if (type.index >= types_.size()) types_.resize(type.index + 1);
    const auto limit = std::ranges::find(row_limits_, type.base_name(), &RowLimit::type);
    types_[type.index] = {true, wanted_elements(type, query_.names),
                          limit == row_limits_.end() ? nullptr : &*limit};
  }

  // Returns null past the limits.
  [[gnu::noinline]] CompactTableBuilder* add_table(const Record& record,
                                                   const std::vector<Element>& elements) {
    columns_ += elements.size();
    is_past_limits_ = builders_.size() == max_tables || columns_ > max_columns;
    if (is_past_limits_) return nullptr;
    const auto same = earlier_.find(record.offset);
    const CompactTable* earlier = same == earlier_.end() ? nullptr : same->second;
    return builders_.emplace_back(&streams_.add(record, {reader_, record, elements, earlier}));
  }

  const Reader& reader_;
  TableQuery query_;
  std::vector<RowLimit> row_limits_;
  std::map<std::uint64_t, const CompactTable*> earlier_;  // By the offset of the first record.
  std::vector<TypeChoice> types_;                         // By the type's index.
  StreamMap<CompactTableBuilder> streams_;
  std::vector<CompactTableBuilder*> builders_;
  std::size_t columns_ = 0;
  bool is_past_limits_ = false;
};

}  // namespace

Value CompactColumn::value(std::size_t row) const {
  if (type == StoredType::text) return std::string_view(&texts[stored[row]]);
  const auto bytes = std::bit_cast<std::array<std::uint8_t, sizeof(std::uint64_t)>>(stored[row]);
  return decode_number(type, bytes.data(), element.field->divisor);
}

const CompactColumn* CompactTable::column(std::string_view element_name) const {
  return find_column(*type, columns, element_name);
}

std::unique_ptr<Gatherer<Result<std::vector<CompactTable>>>> compact_table_gatherer(
    const Reader& reader, TableQuery query, std::vector<RowLimit> row_limits) {
  return std::make_unique<CompactTableGatherer>(reader, std::move(query), std::move(row_limits));
}

Result<std::vector<CompactTable>> read_compact_tables(const Reader& reader, TableQuery query,
                                                      std::vector<RowLimit> row_limits,
                                                      std::span<const CompactTable> earlier) {
  CompactTableGatherer gatherer(reader, std::move(query), std::move(row_limits), earlier);
  const std::array<Listener*, 1> listeners = {&gatherer};
  return read_entries(reader, listeners).and_then([&] { return gatherer.finish(); });
}

}  // namespace mavloom::log
