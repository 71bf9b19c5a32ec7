#include "analysis/input/read_logs.hpp"

#include <algorithm>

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

}  // namespace

Result<LoggedSessions> read_log(const Input& input, bool use_threads) {
  return read_file(input, 0, use_threads);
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

  LoggedSessions both{.threads = std::max(one->threads, other->threads),
                      .files = {one->files.front(), other->files.front()}};
  std::vector<SessionData>& onboard = (is_tlog(first) ? other : one)->sessions;
  bool is_joined = false;
  for (SessionData& received : (is_tlog(first) ? one : other)->sessions) {
    const auto same = std::ranges::find_if(
        onboard, [&](const SessionData& each) { return is_same_boot(received, each); });
    if (same == onboard.end()) {
      both.sessions.push_back(std::move(received));
      continue;
    }
    is_joined = true;
    both.sessions.push_back(join(std::move(received), std::move(*same)));
    onboard.erase(same);
  }
  if (!is_joined) {
    return fail(ErrorCode::invalid_argument,
                "the two logs are not of the same boot: their GPS times or attitudes differ");
  }
  for (SessionData& rest : onboard) both.sessions.push_back(std::move(rest));
  return both;
}

}  // namespace mavloom::analysis
