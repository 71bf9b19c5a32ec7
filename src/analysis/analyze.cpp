#include "mavloom/analysis/analyze.hpp"

#include "analysis/engine/build_report.hpp"
#include "analysis/input/read_logs.hpp"
#include "analysis/subjects/subjects.hpp"

// A record's way: `input` turns any format into sessions with named signals, `flight` finds the
// flights in them, and `engine` runs the rules and causes of the `subjects` on each.

namespace mavloom::analysis {
namespace {

Result<> check_overrides(const Options& options) {
  for (const RuleOverride& change : options.overrides) {
    if (Result<> checked = check_override(change); !checked) return checked;
  }
  return {};
}

Result<Report> report_on(Result<LoggedSessions> logged, const Options& options) {
  if (!logged) return fail(logged.error());
  Result<Report> report =
      build_report(std::move(logged->sessions), all_subjects(), options.overrides, logged->threads);
  if (!report) return report;
  for (const auto& describe : logged->files) {
    Result<ReportFile> file = describe();
    if (!file) return fail(file.error());
    report->files.push_back(std::move(*file));
  }
  return report;
}

}  // namespace

Result<Report> analyze(const Input& log, const Options& options) {
  if (const Result<> valid = check_overrides(options); !valid) return fail(valid.error());
  return report_on(read_log(log, options.use_threads), options);
}

Result<Report> analyze_joined(const Input& first, const Input& second, const Options& options) {
  if (const Result<> valid = check_joinable(first, second); !valid) return fail(valid.error());
  if (const Result<> valid = check_overrides(options); !valid) return fail(valid.error());
  return report_on(read_joined_logs(first, second, options.use_threads), options);
}

}  // namespace mavloom::analysis
