#include "analysis/content.hpp"

#include <algorithm>
#include <future>

#include "analysis/recipes.hpp"

namespace mavloom::analysis {
namespace {

constexpr std::size_t min_bytes_for_threads = std::size_t{8} << 20U;

}  // namespace

Result<Content> Content::read(const Input& input, std::size_t index, bool use_threads) {
  const log::Reader& reader = input.reader;
  Content content{reader, index};
  // A reader serves one thread, so the other passes get one of their own.
  const auto second = log::Reader::from_bytes(reader.bytes(), reader.dialect());
  if (!second) return fail(second.error());
  const bool is_shared = use_threads && reader.bytes().size() >= min_bytes_for_threads;
  auto other_passes = std::async(is_shared ? std::launch::async : std::launch::deferred, [&] {
    content.summary = log::summarize(*second);
    content.parameters = log::read_parameters(*second);
    content.texts = log::read_texts(*second);
  });
  auto tables = log::read_tables(reader, {.names = wanted_names(), .only_sound = true});
  std::string sha256 = sha256_of(reader);
  content.deliveries = count_deliveries(reader);
  other_passes.get();
  if (!tables) return fail(tables.error());

  for (log::Table& table : *tables) {
    std::string name(table.type->base_name());
    content.tables.emplace(std::move(name), std::move(table));
  }
  content.file = {input.name, std::string(log::name_of(reader.format())), reader.bytes().size(),
                  std::move(sha256), content.summary.damaged_bytes};
  return content;
}

std::vector<Evidence> Content::quote(const Signal::Origin& origin, const Point& point) const {
  std::vector<Evidence> evidence;
  for (auto [each, end] = tables.equal_range(origin.message); each != end; ++each) {
    const log::Table& table = each->second;
    const auto found = std::ranges::lower_bound(table.offsets, point.offset);
    if (found == table.offsets.end() || *found != point.offset) continue;
    for (const std::string& field : origin.fields) {
      const log::Column* column = table.column(field);
      if (column == nullptr) continue;
      evidence.push_back({index, point.offset, point.length, table.type->name, field,
                          (*column)[found - table.offsets.begin()], std::nullopt, point.time});
    }
    break;
  }
  return evidence;
}

}  // namespace mavloom::analysis
