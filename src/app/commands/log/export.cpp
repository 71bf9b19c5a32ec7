#include <fmt/core.h>

#include <algorithm>

#include "app/cli/console.hpp"
#include "app/cli/interrupt.hpp"
#include "app/cli/output_option.hpp"
#include "app/commands/log/log_file.hpp"
#include "app/commands/log/selection_options.hpp"
#include "mavloom/export/table_folder.hpp"
#include "mavloom/export/track.hpp"
#include "mavloom/os/process.hpp"
#include "mavloom/os/signals.hpp"

namespace mavloom::app {
namespace {

// The log is read once for each group of tables that can be open together, so this raises the
// process's limit of open files as far as it may.
std::size_t most_open_tables() {
  constexpr std::uint64_t other_files = 32;
  return std::max(os::raise_open_file_limit(), other_files + 1) - other_files;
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
    arguments.flag("--session-time", session_time_,
                   "Add each record's session and its time in it, as analyze gives them");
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
      if (session_time_) return wrong_usage("--session-time is for tables, not for a track");
      const Result<> free = overwrite_.check(output_, {file_.path()});
      if (!free) return failed(free.error());
    }
    const auto reader = file_.open();
    if (!reader) return failed(reader.error());
    os::catch_stop_requests();
    const Result<> written = format_ == "csv" ? write_tables(*reader) : write_track(*reader);
    return written ? done() : failed(written.error());
  }

 private:
  Result<> write_track(const log::Reader& reader) const {
    const auto track = exports::select_track(reader, options_.selection(), os::is_stop_requested);
    if (!track) return fail(track.error());
    if (Result<> whole = finish_reading(reader); !whole) return whole;
    warn_of_unmatched(track->unmatched);
    if (track->logged_count == 0)
      return fail(ErrorCode::not_found, fmt::format("{} holds no positions", file_.path()));
    if (track->points.empty())
      return fail(ErrorCode::not_found, "no position was chosen, so nothing was written");

    const Outcome written =
        overwrite_.write(output_, format_ == "gpx" ? exports::to_gpx(track->points)
                                                   : exports::to_kml(track->points));
    if (written.status != ExitStatus::done) return fail(ErrorCode::io, written.message);
    say(fmt::format("wrote {} positions to {}", track->points.size(), output_));
    return {};
  }

  [[nodiscard]] Result<> finish_reading(const log::Reader& reader) const {
    return check_not_interrupted()
        .and_then([&] { return warn_of_damage(file_.path(), reader); })
        .and_then(check_not_interrupted);
  }

  Result<> write_tables(const log::Reader& reader) const {
    auto plan = exports::plan_tables(reader, options_.selection(), os::is_stop_requested);
    if (!plan) return fail(plan.error());
    plan->adds_session_times = session_time_;
    // Damage, or a change of the log, may be the reason why nothing was chosen.
    if (plan->tables.empty()) {
      if (Result<> whole = finish_reading(reader); !whole) return whole;
    }
    warn_of_unmatched(plan->unmatched);

    DamageWarnings warnings(file_.path());
    std::vector<std::string> kept;
    Result<> written = exports::write_table_folder(
        *plan, output_,
        {.overwrite = overwrite_.overwrites(),
         .overwrite_hint = ", or add --overwrite",
         .max_open_files = most_open_tables(),
         .should_stop = os::is_stop_requested,
         .on_damage = [&](const log::Damage& damage) { warnings.add(damage); },
         .on_table_kept = [&](const std::string& path) { kept.push_back(path); }});
    if (written) warnings.finish(reader);
    if (!kept.empty()) {
      say(fmt::format("older tables that may have been edited are kept: {}{}", kept.front(),
                      kept.size() > 1 ? fmt::format(" and {} more", kept.size() - 1) : ""));
    }
    if (written) say(fmt::format("wrote {} files to {}", plan->tables.size(), output_));
    return written;
  }

  LogFile file_;
  std::string output_;
  std::string format_;
  bool session_time_ = false;
  SelectionOptions options_;
  OutputOption overwrite_{exports::is_track_file};
};

}  // namespace

std::unique_ptr<Command> make_log_export() { return std::make_unique<LogExport>(); }

}  // namespace mavloom::app
