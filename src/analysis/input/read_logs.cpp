#include "analysis/input/read_logs.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <utility>

#include "analysis/input/join.hpp"
#include "analysis/input/read_session.hpp"

namespace mavloom::analysis {
namespace {

// The content, with its tables, is released when this returns.
Result<LoggedSessions> read_file(const Input& input, std::size_t file, bool use_threads) {
  auto content = LogContent::read(input, file, use_threads);
  if (!content) return fail(content.error());
  LoggedSessions logged{read_all_sessions(*content), content->threads};

  ReportFile unhashed{.name = input.name,
                      .format = std::string(log::name_of(input.reader.format())),
                      .size = input.reader.size(),
                      .damaged_bytes = content->summary.damaged_bytes,
                      .passed_limits = content->summary.passed_limits};
  if (const log::Packing* packing = input.reader.packing()) unhashed.packing = *packing;
  logged.files.emplace_back([unhashed, sha256 = content->sha256, reader = input.reader] {
    ReportFile hashed = unhashed;
    hashed.sha256 = sha256.get();
    return reader.check().map([&] { return hashed; });
  });
  return logged;
}

bool is_tlog(const Input& input) { return log::is_telemetry(input.reader.format()); }

// Moves the first on-board session of the same boot, if there is one, into `received`.
void join_with_own_boot(SessionData& received, std::span<const Input> inputs,
                        std::span<LoggedSessions> logs) {
  for (std::size_t file = 0; file < logs.size(); ++file) {
    if (is_tlog(inputs[file])) continue;
    std::vector<SessionData>& onboard = logs[file].sessions;
    const auto same = std::ranges::find_if(
        onboard, [&](const SessionData& each) { return is_same_boot(received, each); });
    if (same == onboard.end()) continue;
    received = join(std::move(received), std::move(*same));
    onboard.erase(same);
    return;
  }
}

// The logs keep their order, except that a tlog goes before the on-board logs that it has joined.
// A pair so gives the same sessions in either order.
LoggedSessions combine_logs(std::span<const Input> inputs, std::span<LoggedSessions> logs) {
  for (std::size_t file = 0; file < logs.size(); ++file) {
    if (!is_tlog(inputs[file])) continue;
    for (SessionData& received : logs[file].sessions) join_with_own_boot(received, inputs, logs);
  }
  LoggedSessions all;
  const auto take_sessions = [&](LoggedSessions& logged) {
    std::ranges::move(logged.sessions, std::back_inserter(all.sessions));
    logged.sessions.clear();
  };
  for (std::size_t file = 0; file < logs.size(); ++file) {
    const auto covers_file = [&](const SessionData& each) {
      return each.joined != nullptr &&
             (each.report.file == file || each.report.joined_file == file);
    };
    for (LoggedSessions& later : logs.subspan(file + 1)) {
      if (std::ranges::any_of(later.sessions, covers_file)) take_sessions(later);
    }
    take_sessions(logs[file]);
    all.threads = std::max(all.threads, logs[file].threads);
    all.files.push_back(logs[file].files.front());
  }
  return all;
}

}  // namespace

Result<LoggedSessions> read_log(const Input& input, bool use_threads) {
  return read_file(input, 0, use_threads);
}

Result<LoggedSessions> read_logs_together(std::span<const Input> inputs, bool use_threads) {
  std::vector<LoggedSessions> logs;
  for (const Input& input : inputs) {
    auto logged = read_file(input, logs.size(), use_threads);
    if (!logged) return fail(logged.error().within(input.name));
    logs.push_back(std::move(*logged));
  }
  return combine_logs(inputs, logs);
}

Result<> check_joinable(const Input& first, const Input& second) {
  if (is_tlog(first) != is_tlog(second)) return {};
  return fail(ErrorCode::invalid_argument, "only a tlog and an on-board log can be joined");
}

Result<LoggedSessions> read_joined_logs(const Input& first, const Input& second, bool use_threads) {
  auto one = read_file(first, 0, use_threads);
  if (!one) return one;
  auto other = read_file(second, 1, use_threads);
  if (!other) return other;

  std::array logs{std::move(*one), std::move(*other)};
  LoggedSessions both = combine_logs(std::array{first, second}, logs);
  const auto is_joined = [](const SessionData& each) { return each.joined != nullptr; };
  if (std::ranges::none_of(both.sessions, is_joined)) {
    return fail(ErrorCode::invalid_argument,
                "the two logs are not of the same boot: their GPS times or attitudes differ");
  }
  return both;
}

}  // namespace mavloom::analysis
