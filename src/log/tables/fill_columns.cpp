#include "log/tables/fill_columns.hpp"

#include <algorithm>
#include <queue>
#include <utility>
#include <vector>

#include "log/source/window.hpp"
#include "mavloom/os/parallel.hpp"

namespace mavloom::log {
namespace {

// A part is large enough for long runs of each table's rows, and small enough for the processor's
// cache.
constexpr std::size_t min_part_size = std::size_t{384} << 10U;
// With several sections for each, a thread that is held up leaves its share to the others.
constexpr std::size_t sections_per_thread = 8;

struct TableSection {
  TableBuilder* builder;
  RowRange rows;
};

void fill_section(std::span<TableSection> tables, ByteSource& source) {
  std::vector<std::uint8_t> scratch;
  FilePart part;
  using Turn = std::pair<const RowLocation*, TableSection*>;
  const auto is_later = [](const Turn& one, const Turn& other) {
    return one.first->offset() > other.first->offset();
  };
  std::priority_queue<Turn, std::vector<Turn>, decltype(is_later)> turns(is_later);
  const auto serve = [&](TableSection& table) {
    if (const RowLocation* left = table.builder->transpose(table.rows, part, scratch))
      turns.emplace(left, &table);
  };
  for (TableSection& table : tables) serve(table);
  const Window file(source);
  while (!turns.empty()) {
    const auto [row, table] = turns.top();
    turns.pop();
    if (!part.holds_end_of(*row)) {
      // The window rounds up to a whole piece.
      const wire::Bytes held = file.from(row->offset(), min_part_size);
      part = {row->offset(), held.first(std::min(held.size(), 2 * min_part_size))};
    }
    serve(*table);
  }
}

}  // namespace

void fill_columns(std::span<TableBuilder* const> builders, ByteSource& source, unsigned threads) {
  std::vector<std::vector<TableSection>> sections(threads == 1 ? 1 : threads * sections_per_thread);
  const std::uint64_t section_size = source.size() / sections.size() + 1;
  for (std::size_t i = 0; i < sections.size(); ++i) {
    for (TableBuilder* builder : builders) {
      const RowRange rows = builder->rows_in({i * section_size, section_size});
      if (rows.begin < rows.end) sections[i].push_back({builder, rows});
    }
  }
  os::for_each_index(sections.size(), threads,
                     [&](std::size_t i) { fill_section(sections[i], source); });
}

}  // namespace mavloom::log
