#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <deque>
#include <map>
#include <set>
#include <span>

#include "app/cli/console.hpp"
#include "app/cli/interrupt.hpp"
#include "app/cli/output_option.hpp"
#include "app/commands/log/csv.hpp"
#include "app/commands/log/export_folder.hpp"
#include "app/commands/log/log_file.hpp"
#include "app/commands/log/selection.hpp"
#include "app/commands/log/track_file.hpp"
#include "log/bytes.hpp"

namespace mavloom::app {
namespace {

constexpr std::size_t export_buffer_bytes = std::size_t{8} << 20U;

struct PlannedTable {
  std::string file_name;
  std::vector<const log::RecordType*> types;
};

struct ExportedTable {
  ExportedTable(const PlannedTable& plan, BufferedOutput output)
      : layout(plan.types, false), file(std::move(output)) {
    layout.append_header(file.pending());
  }

  CsvLayout layout;
  BufferedOutput file;
};

// A draft has no name only while it is open, so this asks for as many descriptors as it may have.
std::size_t most_open_tables() {
  constexpr rlim_t other_descriptors = 32;
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  const rlimit raised{limit.rlim_max, limit.rlim_max};
  if (::setrlimit(RLIMIT_NOFILE, &raised) == 0) limit = raised;
  return std::max(limit.rlim_cur, other_descriptors + 1) - other_descriptors;
}

// A type's name may hold a slash, and some file systems ignore case.
std::string table_file_name(std::string type_name, std::set<std::string>& taken) {
  std::ranges::replace(type_name, '#', '-');
  for (char& c : type_name) {
    const bool is_safe = log::is_identifier({&c, 1}) || (c == '-' && &c != type_name.data());
    if (!is_safe) c = '_';
  }
  while (!taken.insert(base::to_lower(type_name)).second) type_name += '_';
  return type_name + ".csv";
}

class LogExport final : public Command {
 public:
  void declare(Arguments& arguments) override {
    file_.declare(arguments);
    arguments
        .text("OUT", "", output_,
              "A folder, for a CSV a type; or a .gpx or .kml file, for the track")
        .required();
    arguments.choice("--format", {"csv", "gpx", "kml"}, format_,
                     "By default, as OUT's ending says");
    options_.declare(arguments);
    overwrite_.declare(arguments);
    arguments.footer("An earlier export is replaced, whole. Any other file needs --overwrite.");
  }

  Outcome run() override {
    if (const Result<> checked = options_.check(); !checked) return wrong_usage(checked.error());
    if (output_.empty()) return wrong_usage("OUT is empty");
    const std::string name = base::to_lower(output_);
    if (name.ends_with(".csv")) {
      return wrong_usage(
          "OUT is a folder, with a CSV for each type. 'mavloom log dump --format csv' gives one "
          "file");
    }
    if (format_.empty())
      format_ = name.ends_with(".gpx") ? "gpx" : name.ends_with(".kml") ? "kml" : "csv";
    if (format_ != "csv") {
      const Result<> free = overwrite_.check(output_, {file_.path()});
      if (!free) return failed(free.error());
    }
    const auto reader = file_.open();
    if (!reader) return failed(reader.error());
    catch_interrupts();
    const Result<> written = format_ == "csv" ? write_tables(*reader) : write_track(*reader);
    return written ? done() : failed(written.error());
  }

 private:
  Result<> write_track(const log::Reader& reader) {
    std::vector<log::TrackPoint> points = log::read_track(reader);
    std::map<std::uint64_t, bool> is_chosen;
    for (const log::TrackPoint& point : points) is_chosen[point.place.range.offset];
    Selection selection(options_);
    for (const log::Record& record : reader.records()) {
      if (is_interrupted()) break;
      const bool is_included = selection.includes(record);
      if (const auto found = is_chosen.find(record.offset); found != is_chosen.end())
        found->second = is_included;
    }
    if (Result<> whole = finish_reading(reader); !whole) return whole;
    options_.warn_of_unmatched();
    if (points.empty())
      return fail(ErrorCode::not_found, fmt::format("{} holds no positions", file_.path()));
    std::erase_if(
        points, [&](const log::TrackPoint& point) { return !is_chosen[point.place.range.offset]; });
    if (points.empty())
      return fail(ErrorCode::not_found, "no position was chosen, so nothing was written");

    const Outcome written =
        overwrite_.write(output_, format_ == "gpx" ? track_as_gpx(points) : track_as_kml(points));
    if (written.status != ExitStatus::done) return fail(ErrorCode::io, written.message);
    say(fmt::format("wrote {} positions to {}", points.size(), output_));
    return {};
  }

  [[nodiscard]] Result<> finish_reading(const log::Reader& reader) const {
    return check_not_interrupted()
        .and_then([&] { return warn_of_damage(file_.path(), reader); })
        .and_then(check_not_interrupted);
  }

  std::vector<PlannedTable> plan_tables(const log::Reader& reader) {
    TypeList list;
    Selection selection(options_);
    for (const log::Record& record : reader.records()) {
      if (is_interrupted()) break;
      if (selection.includes(record)) list.add(*record.type);
    }
    std::map<std::string, std::vector<const log::RecordType*>> by_name;
    for (const log::RecordType* type : list.types()) by_name[type->name].push_back(type);
    std::set<std::string> taken;
    std::vector<PlannedTable> plans;
    plans.reserve(by_name.size());
    for (const auto& [name, types] : by_name)
      plans.push_back({table_file_name(name, taken), types});
    return plans;
  }

  Result<> write_tables(const log::Reader& reader) {
    const std::vector<PlannedTable> plans = plan_tables(reader);
    if (plans.empty()) {
      if (Result<> whole = finish_reading(reader); !whole) return whole;
      options_.warn_of_unmatched();
      return fail(ErrorCode::not_found, "no record was chosen, so nothing was written");
    }
    if (!is_interrupted()) options_.warn_of_unmatched();
    std::set<std::string> names;
    for (const PlannedTable& plan : plans) names.insert(plan.file_name);

    ExportFolder folder(output_, overwrite_.overwrites());
    std::deque<ExportedTable> tables;
    Result<> written = folder.open(names, reader, file_.path());
    const std::size_t at_once = most_open_tables();
    for (std::span left(plans); written && !left.empty();) {
      const auto pass = left.first(std::min(left.size(), at_once));
      left = left.subspan(pass.size());
      written = fill_tables(reader, folder, pass, tables, !left.empty());
    }
    if (written) written = finish_reading(reader);
    if (written) written = folder.remove_old_tables();
    for (ExportedTable& table : tables) {
      if (written) written = table.file.commit();
    }
    if (const std::vector<std::string> kept = folder.remove_duplicates(); !kept.empty()) {
      say(fmt::format("older tables that may have been edited are kept: {}{}", kept.front(),
                      kept.size() > 1 ? fmt::format(" and {} more", kept.size() - 1) : ""));
    }
    return written.map([&] { say(fmt::format("wrote {} files to {}", tables.size(), output_)); });
  }

  // One pass over the log, which adds the planned tables to `tables`.
  Result<> fill_tables(const log::Reader& reader, const ExportFolder& folder,
                       std::span<const PlannedTable> plans, std::deque<ExportedTable>& tables,
                       bool frees_descriptors) {
    std::map<const log::RecordType*, ExportedTable*> table_by_type;
    for (const PlannedTable& plan : plans) {
      Result<BufferedOutput> file = folder.create(plan.file_name);
      if (!file) return fail(file.error());
      ExportedTable& table = tables.emplace_back(plan, std::move(*file));
      for (const log::RecordType* type : plan.types) table_by_type[type] = &table;
    }
    const std::size_t buffer_bytes = export_buffer_bytes / plans.size();
    Selection selection(options_);
    for (const log::Record& record : reader.records()) {
      if (is_interrupted()) return check_not_interrupted();
      if (!selection.includes(record)) continue;
      const auto found = table_by_type.find(record.type);
      if (found == table_by_type.end()) continue;
      ExportedTable& table = *found->second;
      table.layout.append_row(table.file.pending(), record, {});
      if (Result<> written = table.file.flush_if_full(buffer_bytes); !written) return written;
    }
    for (auto table = tables.end() - std::ssize(plans); table != tables.end(); ++table) {
      Result<> written = frees_descriptors ? table->file.close() : table->file.flush();
      if (!written) return written;
      table->file.pending().shrink_to_fit();
    }
    return {};
  }

  LogFile file_;
  std::string output_;
  std::string format_;
  SelectionOptions options_;
  OutputOption overwrite_{is_track_file};
};

}  // namespace

std::unique_ptr<Command> make_log_export() { return std::make_unique<LogExport>(); }

}  // namespace mavloom::app
