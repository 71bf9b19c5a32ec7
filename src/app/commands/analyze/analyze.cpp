#include "mavloom/analysis/analyze.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "app/cli/console.hpp"
#include "app/cli/dialect_option.hpp"
#include "app/cli/interrupt.hpp"
#include "app/cli/output_option.hpp"
#include "app/commands/analyze/batch.hpp"
#include "app/commands/analyze/thresholds.hpp"
#include "app/commands/analyze/verdict_text.hpp"
#include "app/commands/analyze/verification.hpp"
#include "mavloom/report/html.hpp"
#include "mavloom/service/metadata/cache.hpp"

namespace mavloom::app {
namespace {

class AnalyzeCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.texts(
        "FILE", "", paths_,
        "Logs, or folders of them. A tlog and the on-board log of one flight are joined");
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
    if (prints_thresholds_) return show(default_thresholds_text());
    if (paths_.empty()) return wrong_usage("name a log, or a folder of logs");
    if (with_points_ && !as_json_) return wrong_usage("--points needs --json");
    if (with_location_ && html_path_.empty()) return wrong_usage("--with-location needs --html");
    if (const Result<> prepared = prepare(); !prepared) return failed(prepared.error());
    if (!html_path_.empty()) return write_html();
    if (!report_path_.empty()) return verify();
    if (std::ranges::none_of(paths_, names_folder)) {
      if (paths_.size() == 1)
        return show(
            analyze(paths_[0]).map([&](const auto& report) { return text_of(report, false); }));
      if (const auto joined = try_joining()) return show(text_of(*joined, false));
    }
    return analyze_all();
  }

 private:
  static Outcome show(const Result<std::string>& text) {
    const Result<> printed = text.and_then(print);
    return printed ? done() : failed(printed.error());
  }

  Result<> prepare() {
    Result<> loaded =
        dialect_option_.load().map([&](const dialect::Dialect& dialect) { dialect_ = dialect; });
    if (!loaded || thresholds_path_.empty()) return loaded;
    return read_thresholds(thresholds_path_).map([&](const auto& overrides) {
      options_.overrides = overrides;
    });
  }

  Result<analysis::Input> open(const std::string& path) const {
    return log::Reader::open(path, *dialect_).map([&](const log::Reader& reader) {
      return analysis::Input{reader, path, service::find_cached_metadata};
    });
  }

  Result<analysis::Report> analyze(const std::string& path) const {
    return open(path).and_then([&](const analysis::Input& log) {
      return analysis::analyze(log, options_).map_error([&](const Error& error) {
        return error.within(path);
      });
    });
  }

  std::string text_of(const analysis::Report& report, bool is_one_of_many) const {
    if (as_json_) return analysis::to_json(report, {with_points_}) + '\n';
    return is_one_of_many && !lists_rules_ ? verdict_lines(report)
                                           : verdict_text(report, lists_rules_);
  }

  std::optional<analysis::Report> try_joining() const {
    if (paths_.size() != 2 || keeps_separate_) return std::nullopt;
    const auto first = open(paths_[0]);
    const auto second = open(paths_[1]);
    const auto is_tlog = [](const auto& log) { return log->reader.format() == log::Format::tlog; };
    if (!first || !second || is_tlog(first) == is_tlog(second)) return std::nullopt;
    auto report = analysis::analyze_joined(*first, *second, options_);
    if (report) return std::move(*report);
    warn("not joined: " + report.error().message);
    return std::nullopt;
  }

  Result<std::vector<analysis::Input>> open_all() const {
    std::vector<analysis::Input> logs;
    for (const std::string& path : paths_) {
      auto log = open(path);
      if (!log) return fail(log.error());
      logs.push_back(std::move(*log));
    }
    return logs;
  }

  Outcome verify() const {
    const auto logs = open_all();
    return logs ? verify_report(report_path_, *logs) : failed(logs.error());
  }

  Outcome write_html() const {
    if (!report_path_.empty()) return wrong_usage("--html and --verify exclude each other");
    if (paths_.size() > (keeps_separate_ ? 1 : 2) || std::ranges::any_of(paths_, names_folder))
      return wrong_usage("--html takes one log, or the tlog and on-board log of one flight");
    if (const Result<> free = output_.check(html_path_, paths_); !free) return failed(free.error());
    const auto logs = report::check_flight_page().and_then([&] { return open_all(); });
    if (!logs) return failed(logs.error());
    const auto report = logs->size() == 1
                            ? analysis::analyze(logs->front(), options_)
                            : analysis::analyze_joined(logs->front(), logs->back(), options_);
    if (!report) return failed(report.error());
    const auto page = report::html_report(
        *report, *logs,
        with_location_ ? report::ReportLocation::included : report::ReportLocation::left_out);
    if (!page) return failed(page.error());
    const Outcome written = output_.write(html_path_, *page);
    return written.status == ExitStatus::done ? show(text_of(*report, false)) : written;
  }

  Outcome analyze_all() {
    const auto logs = find_logs(paths_);
    if (!logs) return failed(logs.error());
    options_.use_threads = logs->size() < jobs_;
    catch_interrupts();
    std::size_t taken = 0;
    std::size_t failures = 0;
    Result<> printed;
    const auto work = [&](std::size_t index) -> Result<std::string> {
      try {
        return analyze((*logs)[index]).map([&](const analysis::Report& report) {
          return text_of(report, true);
        });
      } catch (const std::bad_alloc&) {
        return fail(ErrorCode::out_of_memory,
                    (*logs)[index] + ": there is not enough memory; try fewer --jobs");
      }
    };
    work_in_order(logs->size(), jobs_, work, [&](const Result<std::string>& text) {
      ++taken;
      if (text) {
        printed = print(*text);
      } else {
        warn(text.error().message);
        ++failures;
      }
      return printed && !is_interrupted();
    });
    if (!printed) return failed(printed.error());
    if (taken < logs->size())
      return failed(fmt::format("interrupted after {} of {} logs", taken, logs->size()));
    if (failures == 0) return done();
    return failed(fmt::format("{} of {} files could not be analysed", failures, logs->size()));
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
  unsigned jobs_ = std::max(std::thread::hardware_concurrency(), 1U);
  OutputOption output_{report::is_html_report};
  DialectOption dialect_option_;
  std::optional<dialect::Dialect> dialect_;
  analysis::Options options_;
};

}  // namespace

std::unique_ptr<Command> make_analyze() { return std::make_unique<AnalyzeCommand>(); }

}  // namespace mavloom::app
