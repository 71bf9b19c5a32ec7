#include "mavloom/export/table_folder.hpp"

#include <algorithm>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "export/folder/locked_folder.hpp"
#include "export/stop_check.hpp"

// Every table is first written as a draft. Only when all are whole, and the log has not changed,
// is the old export removed and each draft given its name.

namespace mavloom::exports {
namespace {

// Reads the log once, and adds a draft for each table of `group` to `drafts`.
Result<> write_group(const TablePlan& group, const LockedFolder& folder,
                     const TableFolderOptions& options, std::vector<os::OutputFile>& drafts) {
  const std::size_t first = drafts.size();
  for (const PlannedTable& table : group.tables) {
    Result<os::OutputFile> draft = folder.create(table.file_name);
    if (!draft) return fail(draft.error());
    drafts.push_back(std::move(*draft));
  }
  const auto append = [&](const PlannedTable& table, std::string_view text) {
    return drafts[first + static_cast<std::size_t>(&table - group.tables.data())].write(text);
  };
  // Every group's pass meets the same damage, so only the first tells of it.
  Result<> written = write_tables(group, append, options.should_stop,
                                  first == 0 ? options.on_damage : DamageHandler());
  if (!written && written.error().code == ErrorCode::cancelled) return stopped_before_writing();
  return written;
}

Result<> write_drafts(const TablePlan& plan, const LockedFolder& folder,
                      const TableFolderOptions& options, std::vector<os::OutputFile>& drafts) {
  const std::size_t group_size = std::max<std::size_t>(options.max_open_files, 1);
  for (std::span left(plan.tables); !left.empty();) {
    const auto tables = left.first(std::min(left.size(), group_size));
    left = left.subspan(tables.size());
    const TablePlan group{plan.reader, plan.selection,          {tables.begin(), tables.end()},
                          {},          plan.adds_session_times, plan.batching};
    if (Result<> written = write_group(group, folder, options, drafts); !written) return written;
    // The last group stays open, because an open draft leaves nothing if the process is killed.
    if (left.empty()) break;
    for (os::OutputFile& draft : std::span(drafts).last(tables.size())) {
      if (Result<> closed = draft.close(); !closed) return closed;
    }
  }
  return {};
}

}  // namespace

Result<> write_table_folder(const TablePlan& plan, const std::string& folder,
                            const TableFolderOptions& options) {
  if (folder.empty()) return fail(ErrorCode::invalid_argument, "the folder's name is empty");
  if (plan.tables.empty())
    return fail(ErrorCode::not_found, "no record was chosen, so nothing was written");
  std::set<std::string> names;
  for (const PlannedTable& table : plan.tables) names.insert(table.file_name);

  LockedFolder locked(folder, options.overwrite);
  // The drafts are destroyed before `locked`, which can then remove a folder that it made.
  std::vector<os::OutputFile> drafts;
  Result<> written = locked.open(names, plan.reader, options.overwrite_hint);
  if (written) written = write_drafts(plan, locked, options, drafts);
  if (written && is_stop_wanted(options.should_stop)) written = stopped_before_writing();
  if (written) written = locked.remove_old_tables();
  for (os::OutputFile& draft : drafts) {
    if (written) written = draft.commit();
  }
  for (const std::string& kept : locked.remove_duplicates()) {
    if (options.on_table_kept) options.on_table_kept(kept);
  }
  return written;
}

}  // namespace mavloom::exports
