#include "mavloom/analysis/analyze.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "app/cli/analysis_hints.hpp"
#include "app/cli/console.hpp"
#include "app/cli/dialect_option.hpp"
#include "app/cli/output_option.hpp"
#include "mavloom/analysis/batch.hpp"
#include "mavloom/analysis/verification.hpp"
#include "mavloom/log/log_files.hpp"
#include "mavloom/node/files.hpp"
#include "mavloom/os/file.hpp"
#include "mavloom/os/signals.hpp"
#include "mavloom/report/html.hpp"

namespace mavloom::app {
namespace {

class AnalyzeCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.texts("FILE", "", paths_,
                    "Logs, or folders or archives of them. A tlog and the on-board log of one "
                    "flight are joined");
    arguments.flag("--json", as_json_, "Print each report as one line of JSON");
    arguments.flag("--points", with_points_,
                   "With --json: every point of every signal, with its bytes");
    arguments.text("--html", "OUT", html_path_, "Also write a report that a browser opens");
    arguments.flag("--with-location", with_location_,
                   "With --html: keep the coordinates, and the log's folder, in the report");
    output_.declare(arguments);
    arguments.flag("--rules", lists_rules_,
                   "Say why each rule has its state, and what would settle it");
    arguments.flag("--separate", keeps_separate_, "Never join two logs");
    arguments.text("--thresholds", "FILE", thresholds_path_, "Override thresholds and hold times");
    arguments.flag("--print-thresholds", prints_thresholds_,
                   "Print such a file, with the defaults");
    arguments.text("--verify", "REPORT", report_path_,
                   "Check a JSON report against its logs' bytes");
    arguments.integer("-j,--jobs", "N", jobs_, 1, 256,
                      "Logs to analyse at once; by default, one a core");
    dialect_option_.declare(arguments);
  }

  Outcome run() override {
    if (prints_thresholds_) return show(analysis::default_thresholds_text());
    if (paths_.empty()) return wrong_usage("name a log, or a folder of logs");
    if (with_points_ && !as_json_) return wrong_usage("--points needs --json");
    if (with_location_ && html_path_.empty()) return wrong_usage("--with-location needs --html");
    if (const Result<> prepared = prepare(); !prepared) return failed(prepared.error());
    paths_ = log::expand_archives(paths_, files_.dialect.table());
    if (!html_path_.empty()) return write_html();
    if (!report_path_.empty()) return verify();
    if (std::ranges::none_of(paths_, analysis::is_folder)) {
      if (paths_.size() == 1) {
        const auto report = analysis::analyze_file(paths_[0], files_);
        return report ? show_report(*report) : failed(report.error());
      }
      if (paths_.size() == 2) return analyze_pair();
    }
    return analyze_all();
  }

 private:
  static Outcome show(const Result<std::string>& text) {
    const Result<> printed = text.and_then(print);
    return done_unless(printed);
  }

  // JSON is printed as it is made, since that of many flights is a large part of the log's size.
  Outcome show_report(const analysis::Report& report) const {
    if (!as_json_) return show(text_of(report, false));
    Result<> printed;
    const auto print_piece = [&](std::string_view piece) {
      if (printed) printed = print(piece);
    };
    analysis::write_json(report, print_piece, {with_points_});
    print_piece("\n");
    return done_unless(printed);
  }

  Result<> prepare() {
    files_.analysis.keeps_points = with_points_;
    Result<> loaded = dialect_option_.load().map(
        [&](const dialect::Dialect& dialect) { files_.dialect = dialect; });
    if (!loaded || thresholds_path_.empty()) return loaded;
    return read_thresholds(thresholds_path_).map([&](const auto& overrides) {
      files_.analysis.overrides = overrides;
    });
  }

  std::string text_of(const analysis::Report& report, bool is_one_of_many) const {
    if (as_json_) return analysis::to_json(report, {with_points_}) + '\n';
    return is_one_of_many && !lists_rules_ ? analysis::verdict_lines(report)
                                           : verdict_text(report, lists_rules_);
  }

  // Each is opened only once, since it may be a pipe, or slow to unpack.
  Outcome analyze_pair() const {
    const std::array logs = {analysis::open_input(paths_[0], files_),
                             analysis::open_input(paths_[1], files_)};
    const auto is_tlog = [](const auto& log) { return log::is_telemetry(log->reader.format()); };
    if (!keeps_separate_ && logs[0] && logs[1] && is_tlog(logs[0]) != is_tlog(logs[1])) {
      const auto joined = analysis::analyze_joined(*logs[0], *logs[1], files_.analysis);
      if (joined) return show_report(*joined);
      warn("not joined: " + joined.error().message);
    }
    std::size_t failures = 0;
    for (const Result<analysis::Input>& input : logs) {
      const auto report = input.and_then([&](const analysis::Input& opened) {
        return analysis::analyze(opened, files_.analysis).map_error([&](const Error& error) {
          return error.within(opened.name);
        });
      });
      if (!report) {
        warn(report.error().message);
        ++failures;
      } else if (const Result<> printed = print(text_of(*report, true)); !printed) {
        return failed(printed.error());
      }
    }
    return outcome_of_batch(failures, logs.size());
  }

  static Outcome outcome_of_batch(std::size_t failures, std::size_t count) {
    if (failures == 0) return done();
    return failed(fmt::format("{} of {} files could not be analysed", failures, count));
  }

  Result<std::vector<analysis::Input>> open_all() const {
    std::vector<analysis::Input> logs;
    for (const std::string& path : paths_) {
      auto log = analysis::open_input(path, files_);
      if (!log) return fail(log.error());
      logs.push_back(std::move(*log));
    }
    return logs;
  }

  Outcome verify() const {
    const auto logs = open_all();
    if (!logs) return failed(logs.error());
    const auto json = os::read_text_file(report_path_, analysis::StoredReport::max_json_bytes);
    if (!json) return failed(json.error());
    const auto stored = analysis::parse_stored_report(*json);
    if (!stored)
      return failed(stored.error().within(report_path_ + " is not one report of analyze --json"));
    const auto verification = analysis::verify_report(*stored, *logs);
    if (!verification) return failed(verification.error());
    if (const Result<> printed = print(analysis::to_text(*verification)); !printed)
      return failed(printed.error());
    return verification->is_confirmed() ? done() : failed("the report does not match the log");
  }

  Outcome write_html() const {
    if (!report_path_.empty()) return wrong_usage("--html and --verify exclude each other");
    if (paths_.size() > (keeps_separate_ ? 1 : 2) ||
        std::ranges::any_of(paths_, analysis::is_folder))
      return wrong_usage("--html takes one log, or the tlog and on-board log of one flight");
    if (const Result<> free = output_.check(html_path_, paths_); !free) return failed(free.error());
    const auto logs = reports::check_flight_page().and_then([&] { return open_all(); });
    if (!logs) return failed(logs.error());
    auto report = logs->size() == 1
                      ? analysis::analyze(logs->front(), files_.analysis)
                      : analysis::analyze_joined(logs->front(), logs->back(), files_.analysis);
    if (!report) return failed(report.error());
    // The page takes the report, so the text is made first.
    const std::string text = text_of(*report, false);
    const Result<> written = write_page(std::move(*report), *logs);
    return written ? show(text) : failed(written.error());
  }

  Result<> write_page(analysis::Report report, std::span<const analysis::Input> logs) const {
    Result<os::OutputFile> file = output_.create(html_path_);
    if (!file) return fail(file.error());
    Result<> written;
    const auto write_piece = [&](std::string_view piece) {
      if (written) written = file->write(piece);
    };
    using enum reports::ReportLocation;
    return reports::write_html_report(std::move(report), logs, with_location_ ? included : left_out,
                                      write_piece)
        .and_then([&] { return written; })
        .and_then([&] { return file->commit(); });
  }

  Outcome analyze_all() const {
    const auto logs = analysis::find_logs(paths_);
    if (!logs) return failed(logs.error());
    os::catch_stop_requests();
    Result<> printed;
    const auto show_one = [&](const std::string& /*path*/, const Result<std::string>& text) {
      if (text) {
        printed = print(*text);
      } else {
        warn(text.error().message);
      }
      return printed && !os::is_stop_requested();
    };
    const analysis::BatchCounts counts = analysis::analyze_batch(
        *logs, show_one,
        {.files = files_,
         .jobs = jobs_,
         .render = [this](const analysis::Report& report) { return text_of(report, true); },
         .memory_hint = "; try fewer --jobs"});
    if (!printed) return failed(printed.error());
    if (counts.delivered < logs->size())
      return failed(fmt::format("interrupted after {} of {} logs", counts.delivered, logs->size()));
    return outcome_of_batch(counts.failed, logs->size());
  }

  std::vector<std::string> paths_;
  bool as_json_ = false;
  bool with_points_ = false;
  bool with_location_ = false;
  bool lists_rules_ = false;
  bool keeps_separate_ = false;
  bool prints_thresholds_ = false;
  std::string thresholds_path_;
  std::string report_path_;
  std::string html_path_;
  unsigned jobs_ = 0;
  OutputOption output_{reports::is_html_report};
  DialectOption dialect_option_;
  analysis::FileOptions files_{.find_metadata = node::find_cached_metadata};
};

}  // namespace

std::unique_ptr<Command> make_analyze() { return std::make_unique<AnalyzeCommand>(); }

}  // namespace mavloom::app
