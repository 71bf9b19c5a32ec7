#include "mavloom/export/tables.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <set>
#include <utility>

#include "export/csv.hpp"
#include "export/names.hpp"
#include "export/stop_check.hpp"
#include "export/table_pass.hpp"
#include "mavloom/base/text.hpp"
#include "mavloom/log/session_stamp.hpp"

namespace mavloom::exports {
namespace {

// All tables share this, so that memory does not grow with their number.
constexpr std::size_t table_buffer_bytes = std::size_t{8} << 20U;

struct TableInProgress {
  TableInProgress(const PlannedTable& table, bool has_session_times)
      : planned(&table), layout(table.types, false, has_session_times) {
    layout.append_header(pending);
  }

  Result<> flush(const TableSink& sink) {
    if (pending.empty()) return {};
    Result<> written = sink(*planned, pending);
    pending.clear();
    return written;
  }

  const PlannedTable* planned;
  CsvLayout layout;
  std::string pending;
};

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
                              const ShouldStop& should_stop) {
  log::Selector selector(selection, reader);
  StopCheck stop(should_stop);
  const auto types = selected_types(reader, selector, stop);
  if (!types || stop.stops_now()) return stopped_before_writing();
  if (!selector.status()) return fail(selector.status().error());

  std::map<std::string, std::vector<const log::RecordType*>> by_name;
  for (const log::RecordType* type : *types) by_name[type->name].push_back(type);
  TablePlan plan{reader, selection, {}, selector.unmatched()};
  std::set<std::string> taken;
  for (auto& [name, named_types] : by_name)
    plan.tables.push_back({table_file_name(name, taken), std::move(named_types)});
  return plan;
}

Result<> write_tables_unchecked(const TablePlan& plan, const TableSink& sink,
                                const ShouldStop& should_stop) {
  if (plan.tables.empty()) return {};
  Result<log::SessionStamper> stamper =
      log::SessionStamper::of(plan.reader, plan.adds_session_times);
  if (!stamper) return fail(stamper.error());
  std::deque<TableInProgress> tables;
  std::vector<TableInProgress*> by_type_index;
  for (const PlannedTable& planned : plan.tables) {
    TableInProgress& table = tables.emplace_back(planned, plan.adds_session_times);
    for (const log::RecordType* type : planned.types) {
      if (type->index >= by_type_index.size()) by_type_index.resize(type->index + 1);
      by_type_index[type->index] = &table;
    }
  }

  const std::size_t block_bytes = table_buffer_bytes / tables.size();
  log::Selector selector(plan.selection, plan.reader);
  StopCheck stop(should_stop);
  for (const log::Record& record : plan.reader.records()) {
    if (stop.stops_at_record()) return stopped_while_writing();
    if (!selector.includes(record) || record.type->index >= by_type_index.size()) continue;
    TableInProgress* table = by_type_index[record.type->index];
    if (table == nullptr) continue;
    table->layout.append_row(table->pending, record, {}, stamper->stamp(record));
    if (table->pending.size() < block_bytes) continue;
    if (Result<> written = table->flush(sink); !written) return written;
  }
  for (TableInProgress& table : tables) {
    if (Result<> written = table.flush(sink); !written) return written;
  }
  return selector.status();
}

Result<> write_tables(const TablePlan& plan, const TableSink& sink, const ShouldStop& should_stop) {
  return write_tables_unchecked(plan, sink, should_stop).and_then([&] {
    return plan.reader.check();
  });
}

}  // namespace mavloom::exports
