#include "analysis/input/read_logs.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <set>
#include <utility>

#include "analysis/input/join.hpp"

namespace mavloom::analysis {
namespace {

Result<LoggedSessions> read_file(const Input& input, std::size_t file, bool use_threads,
                                 bool reads_all = true) {
  auto content = LogContent::read(input, file, use_threads);
  if (!content) return fail(content.error());
  LoggedSessions logged{.threads = content->threads};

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

  const auto reader = std::make_shared<SessionReader>(std::move(*content));
  if (reads_all || reader->end_of_group(0) == reader->count()) {
    logged.sessions = std::move(*reader).read_all();
  } else {
    logged.sessions = reader->read(0, reader->end_of_group(0));
    logged.reader = reader;
  }
  return logged;
}

bool is_tlog(const Input& input) { return log::is_telemetry(input.reader.format()); }

struct SameBoot {
  double mismatch = 0;
  SessionData* received = nullptr;
  SessionData* onboard = nullptr;
};

std::vector<SameBoot> best_matches_first(std::span<const Input> inputs,
                                         std::span<LoggedSessions> logs) {
  std::vector<SessionData*> all_received;
  std::vector<SessionData*> all_onboard;
  for (std::size_t file = 0; file < logs.size(); ++file) {
    for (SessionData& session : logs[file].sessions)
      (is_tlog(inputs[file]) ? all_received : all_onboard).push_back(&session);
  }
  std::vector<SameBoot> matches;
  for (SessionData* received : all_received) {
    for (SessionData* onboard : all_onboard) {
      if (const auto mismatch = mismatch_if_same_boot(*received, *onboard))
        matches.push_back({*mismatch, received, onboard});
    }
  }
  std::ranges::stable_sort(matches, {}, &SameBoot::mismatch);
  return matches;
}

// Each joined session takes the place of the tlog's, and leaves its on-board log.
void join_same_boots(std::span<const Input> inputs, std::span<LoggedSessions> logs) {
  std::set<const SessionData*> taken;
  for (const auto& [mismatch, received, onboard] : best_matches_first(inputs, logs)) {
    if (received->joined != nullptr || !taken.insert(onboard).second) continue;
    *received = join(std::move(*received), std::move(*onboard));
  }
  for (LoggedSessions& logged : logs) {
    std::vector<SessionData> remaining;
    for (SessionData& session : logged.sessions) {
      if (!taken.contains(&session)) remaining.push_back(std::move(session));
    }
    logged.sessions = std::move(remaining);
  }
}

// The logs keep their order, except that a tlog goes before the on-board logs that it has joined.
// A pair so gives the same sessions in either order.
LoggedSessions combine_logs(std::span<const Input> inputs, std::span<LoggedSessions> logs) {
  join_same_boots(inputs, logs);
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

Result<LoggedSessions> read_log(const Input& input, const Options& options) {
  return read_file(input, 0, options.use_threads, options.keeps_points);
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
