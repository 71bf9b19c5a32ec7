#include "mavloom/export/tables.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "export/csv.hpp"
#include "export/lines/block_writer.hpp"
#include "export/lines/line_pass.hpp"
#include "export/names.hpp"
#include "export/stop_check.hpp"
#include "mavloom/base/text.hpp"
#include "mavloom/log/session_stamp.hpp"

namespace mavloom::exports {
namespace {

// All tables share this, so that memory does not grow with their number.
constexpr std::size_t table_buffer_bytes = std::size_t{8} << 20U;

// A type's name comes from the log and may hold a slash, and some file systems ignore case.
std::string table_file_name(std::string type_name, std::set<std::string>& taken) {
  std::ranges::replace(type_name, '#', '-');
  for (char& c : type_name) {
    const bool is_safe = is_name_character(c) || (c == '-' && &c != type_name.data());
    if (!is_safe) c = '_';
  }
  while (!taken.insert(base::to_lower(type_name)).second) type_name += '_';
  return type_name + ".csv";
}

}  // namespace

Result<TablePlan> plan_tables(const log::Reader& reader, const log::Selection& selection,
                              const ShouldStop& should_stop, const Batching& batching) {
  log::Selector selector(selection, reader);
  const auto types = selected_types(reader, selector, should_stop, batching);
  if (!types || is_stop_wanted(should_stop)) return stopped_before_writing();
  if (!selector.status()) return fail(selector.status().error());

  std::map<std::string, std::vector<const log::RecordType*>> by_name;
  for (const log::RecordType* type : *types) by_name[type->name].push_back(type);
  TablePlan plan{reader, selection, {}, selector.unmatched()};
  plan.batching = batching;
  std::set<std::string> taken;
  for (auto& [name, named_types] : by_name)
    plan.tables.push_back({table_file_name(name, taken), std::move(named_types)});
  return plan;
}

Result<> write_tables(const TablePlan& plan, const TableSink& sink, const ShouldStop& should_stop,
                      const DamageHandler& on_damage) {
  if (plan.tables.empty()) return plan.reader.check();
  Result<log::SessionStamper> stamper =
      log::SessionStamper::of(plan.reader, plan.adds_session_times);
  if (!stamper) return fail(stamper.error());
  const std::size_t block_bytes = std::clamp<std::size_t>(table_buffer_bytes / plan.tables.size(),
                                                          1, BlockWriter::usual_block_bytes);
  std::vector<CsvLayout> layouts;
  std::vector<BlockWriter> outputs;
  std::map<const log::RecordType*, std::size_t> table_by_type;
  for (const PlannedTable& table : plan.tables) {
    for (const log::RecordType* type : table.types) table_by_type[type] = layouts.size();
    layouts.emplace_back(table.types, false, plan.adds_session_times);
    outputs.emplace_back([&](std::string_view text) { return sink(table, text); }, block_bytes);
    if (Result<> written = outputs.back().write(layouts.back().header()); !written) return written;
  }

  log::Selector selector(plan.selection, plan.reader);
  LinePlans plans([&](const log::RecordType& type) {
    const auto table = table_by_type.find(&type);
    if (table == table_by_type.end()) return LinePlan();
    return LinePlan{layouts[table->second].printer_for(type, {}), table->second};
  });
  const auto write = [&](std::size_t table, std::string_view text) {
    return outputs[table].write(text, should_stop);
  };
  Result<> written = write_lines(
      plan.reader, {selector, *stamper, plans, write, on_damage, should_stop, plan.batching});
  for (BlockWriter& output : outputs) {
    if (written) written = output.flush();
  }
  return written;
}

}  // namespace mavloom::exports
