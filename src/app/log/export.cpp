#include <fmt/core.h>

#include <deque>
#include <filesystem>
#include <set>

#include "app/console.hpp"
#include "app/log/csv.hpp"
#include "app/log/log_file.hpp"
#include "app/log/output.hpp"
#include "app/log/selection.hpp"
#include "app/log/track_file.hpp"
#include "log/bytes.hpp"

namespace mavloom::app {
namespace {

constexpr std::size_t export_buffer_bytes = std::size_t{8} << 20U;

struct ExportedTable {
  ExportedTable(const std::vector<const log::RecordType*>& types, std::string path)
      : layout(types, false), file(std::move(path)) {
    layout.append_header(file.pending());
  }

  CsvLayout layout;
  DraftFile file;
};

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
  }

  Outcome run() override {
    const Result<> checked = options_.check().and_then([&] { return check_not_a_log(output_); });
    if (!checked) return wrong_usage(checked.error());
    const std::string name = base::to_lower(output_);
    if (name.ends_with(".csv")) {
      return wrong_usage(
          {"OUT is a folder, with a CSV for each type. 'mavloom log dump --format csv' gives one "
           "file"});
    }
    if (format_.empty())
      format_ = name.ends_with(".gpx") ? "gpx" : name.ends_with(".kml") ? "kml" : "csv";
    const auto reader = file_.open();
    if (!reader) return failed(reader.error());
    warn_of_damage(file_.path(), *reader);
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
      const bool is_included = selection.includes(record);
      if (const auto found = is_chosen.find(record.offset); found != is_chosen.end())
        found->second = is_included;
    }
    options_.warn_of_unmatched();
    if (points.empty()) return fail(fmt::format("{} holds no positions", file_.path()));
    std::erase_if(
        points, [&](const log::TrackPoint& point) { return !is_chosen[point.place.range.offset]; });
    if (points.empty()) return fail("no position was chosen, so nothing was written");

    DraftFile out(output_);
    out.pending() = format_ == "gpx" ? track_as_gpx(points) : track_as_kml(points);
    return out.finish().map(
        [&] { say(fmt::format("wrote {} positions to {}", points.size(), output_)); });
  }

  Result<> plan_tables(const log::Reader& reader) {
    TypeList list;
    Selection selection(options_);
    for (const log::Record& record : reader.records()) {
      if (selection.includes(record)) list.add(*record.type);
    }
    options_.warn_of_unmatched();
    if (list.types().empty()) return fail("no record was chosen, so nothing was written");
    std::error_code error;
    std::filesystem::create_directories(output_, error);
    if (error) return fail(fmt::format("cannot make the folder {}: {}", output_, error.message()));

    std::map<std::string, std::vector<const log::RecordType*>> by_name;
    for (const log::RecordType* type : list.types()) by_name[type->name].push_back(type);
    std::set<std::string> taken;
    for (const auto& [name, types] : by_name) {
      const std::string path = output_ + '/' + table_file_name(name, taken);
      if (Result<> checked = check_not_same_file(file_.path(), path); !checked) return checked;
      ExportedTable& table = tables_.emplace_back(types, path);
      for (const log::RecordType* type : types) table_by_type_[type] = &table;
    }
    return {};
  }

  Result<> write_tables(const log::Reader& reader) {
    Result<> written = plan_tables(reader);
    if (!written) return written;
    const std::size_t buffer_bytes = export_buffer_bytes / tables_.size();
    Selection selection(options_);
    for (const log::Record& record : reader.records()) {
      if (is_interrupted()) break;
      if (!selection.includes(record)) continue;
      ExportedTable& table = *table_by_type_.at(record.type);
      table.layout.append_row(table.file.pending(), record, {});
      if (written = table.file.flush_if_full(buffer_bytes); !written) return written;
    }
    for (ExportedTable& table : tables_) {
      if (written = table.file.finish(); !written) return written;
    }
    say(fmt::format("{}wrote {} files to {}", is_interrupted() ? "interrupted: " : "",
                    tables_.size(), output_));
    return {};
  }

  LogFile file_;
  std::string output_;
  std::string format_;
  SelectionOptions options_;
  std::deque<ExportedTable> tables_;
  std::map<const log::RecordType*, ExportedTable*> table_by_type_;
};

}  // namespace

std::unique_ptr<Command> make_log_export() { return std::make_unique<LogExport>(); }

}  // namespace mavloom::app
