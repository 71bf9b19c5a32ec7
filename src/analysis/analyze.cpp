#include "mavloom/analysis/analyze.hpp"

#include <fmt/core.h>

#include <utility>

#include "analysis/engine/build_report.hpp"
#include "analysis/input/read_logs.hpp"
#include "analysis/subjects/subjects.hpp"
#include "mavloom/analysis/several_logs.hpp"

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
  Result<Report> report = build_report(*logged, all_subjects(), options);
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
  return report_on(read_log(log, options), options);
}

Result<Report> analyze_joined(const Input& first, const Input& second, const Options& options) {
  if (const Result<> valid = check_joinable(first, second); !valid) return fail(valid.error());
  if (const Result<> valid = check_overrides(options); !valid) return fail(valid.error());
  return report_on(read_joined_logs(first, second, options.use_threads), options);
}

Result<> check_log_count(std::size_t count) {
  if (count == 0) return fail(ErrorCode::invalid_argument, "no log was given");
  if (count <= max_logs_together) return {};
  return fail(ErrorCode::limit_exceeded,
              fmt::format("{} logs were given, but at most {} can be opened together", count,
                          max_logs_together));
}

Result<CombinedReport> analyze_together(std::span<const Input> logs, const Options& options) {
  Result<LoggedSessions> logged =
      check_log_count(logs.size()).and_then([&] { return check_overrides(options); }).and_then([&] {
        if (logs.size() > 1) return read_logs_together(logs, options.use_threads);
        return read_log(logs.front(), options).map_error([&](const Error& error) {
          return error.within(logs.front().name);
        });
      });
  if (!logged) return fail(logged.error());
  std::vector<std::optional<log::BootSession>> joined_boots;
  for (const SessionData& session : logged->sessions) {
    joined_boots.emplace_back();
    if (session.joined != nullptr) joined_boots.back() = session.joined->report.logged;
  }
  const std::shared_ptr<const SessionReader> reader = logged->reader;
  Result<Report> report = report_on(std::move(logged), options);
  if (!report) return fail(report.error());
  joined_boots.resize(report->sessions.size());
  CombinedReport combined{std::move(*report), std::move(joined_boots)};
  if (reader != nullptr) {
    for (const auto& [name, table] : reader->content().tables)
      combined.held_tables.push_back(table);
  }
  return combined;
}

}  // namespace mavloom::analysis
