#include "analysis/input/log_content.hpp"

#include <algorithm>
#include <array>

#include "analysis/input/signals/signal_mappings.hpp"
#include "mavloom/log/cut.hpp"
#include "mavloom/os/memory.hpp"
#include "mavloom/os/parallel.hpp"

namespace mavloom::analysis {
namespace {

constexpr std::size_t min_bytes_for_threads = std::size_t{8} << 20U;
constexpr std::size_t min_bytes_to_return_memory = std::size_t{32} << 20U;
constexpr unsigned max_threads = 8;

}  // namespace

Result<LogContent> LogContent::read(const Input& input, std::size_t index, bool use_threads) {
  const log::Reader& reader = input.reader;
  LogContent content{reader, index, input.name};
  if (use_threads && reader.size() >= min_bytes_for_threads)
    content.threads = std::min(os::core_count(), max_threads);
  content.sha256 = os::compute_aside(content.threads, [reader] { return sha256_of(reader); });

  content.is_cut_short = log::is_cut_short(reader);

  const auto summary = log::summary_gatherer_without_rates(reader);
  const auto parameters = log::parameter_gatherer(reader);
  const auto texts = log::text_gatherer(reader);
  const auto events = log::event_gatherer(reader, input.find_metadata);
  const auto frame_counts = frame_count_gatherer();
  const auto sessions = log::session_gatherer(reader);
  const auto board_ids = board_id_gatherer();
  static const log::TableQuery query{.names = wanted_names(), .only_sound = true};
  const auto rows = log::compact_table_gatherer(reader, query, wanted_row_limits());
  const std::array<log::Listener*, 8> listeners = {
      summary.get(),      parameters.get(), texts.get(),     events.get(),
      frame_counts.get(), sessions.get(),   board_ids.get(), rows.get()};
  auto tables = log::read_entries(reader, listeners).and_then([&] { return rows->finish(); });
  if (!tables) return fail(tables.error());
  content.summary = summary->finish();
  content.parameters = parameters->finish();
  content.texts = texts->finish();
  content.events = events->finish();
  log::compare_with_texts(content.events, content.texts);
  content.frame_counts = frame_counts->finish();
  content.board_ids = board_ids->finish();
  auto found = sessions->finish(content.summary);
  if (!found) return fail(found.error());
  content.sessions = std::move(*found);
  for (log::CompactTable& table : *tables) {
    std::string type(table.type->base_name());
    content.tables.emplace(std::move(type), std::move(table));
  }
  return content;
}

void LogContent::return_freed_memory() const {
  if (reader.size() >= min_bytes_to_return_memory) os::return_free_memory();
}

}  // namespace mavloom::analysis
