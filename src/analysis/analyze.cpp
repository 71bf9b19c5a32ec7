#include "mavloom/analysis/analyze.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>

#include "analysis/inquiry.hpp"
#include "analysis/join.hpp"
#include "mavloom/os/parallel.hpp"

namespace mavloom::analysis {
namespace {

constexpr double max_reboot_time = 60;

// A tlog shows how long the vehicle was away. An on-board log goes on in the same file.
std::optional<Evidence> reboot_after(const Stretch& stretch, const Stretch& next) {
  if (next.source() != stretch.source() || !next.follows_reboot()) return std::nullopt;
  Session later;
  next.describe(later);
  const double away = stretch.recorded_after() - next.recorded_after() - later.span.length();
  if (away > max_reboot_time) return std::nullopt;
  for (const auto& [message, field] : {std::pair("ATTITUDE", "time_boot_ms"),
                                       {"HEARTBEAT", "base_mode"},
                                       {"ATT", "Roll"},
                                       {"vehicle_attitude", "q[0]"}}) {
    const std::vector<Row> rows = next.rows(message);
    if (!rows.empty() && is_known(rows.front()[field])) return next.quote(rows.front(), field);
  }
  return std::nullopt;
}

History history_of(std::span<const Stretch> stretches, std::size_t index,
                   const std::vector<const Content*>& contents) {
  History history = read_history(stretches[index], contents);
  if (index + 1 < stretches.size())
    history.reboot = reboot_after(stretches[index], stretches[index + 1]);
  return history;
}

// Hands over one at a time, as a long log's signals are large.
template <class Take>
Result<> for_each_history(const Content& content, const std::vector<const Content*>& contents,
                          Take take) {
  const auto stretches = Stretch::find_all(content);
  if (!stretches) return fail(stretches.error());
  for (std::size_t i = 0; i < stretches->size(); ++i) take(history_of(*stretches, i, contents));
  return {};
}

struct JudgedFlight {
  Flight flight;
  bool had_accident = false;
};

struct JudgedSession {
  Session session;
  std::vector<JudgedFlight> flights;
};

JudgedFlight judge_flight(const History& history, const Episode& episode, const Options& options) {
  Scene scene(history, episode);
  Inquiry inquiry(scene, options.overrides);
  Flight flight{.armed = episode.armed,
                .watched = episode.watched,
                .flew = !episode.airborne.empty(),
                .start_is_seen = episode.start_is_seen,
                .end_is_seen = episode.end_is_seen,
                .phases = inquiry.phases()};
  flight.causes = rank_causes(inquiry, find_suspects(inquiry));
  for (Verdict& verdict : inquiry.verdicts) flight.rules.push_back(std::move(verdict.result));
  for (auto& [id, trace] : scene.traces) flight.signal_list.push_back(std::move(trace.signal));
  return {std::move(flight), inquiry.accident.has_value()};
}

class ReportBuilder {
 public:
  ReportBuilder(const std::vector<const Content*>& contents, const Options& options)
      : contents_(contents), options_(options) {}

  // Several threads may call this at once.
  JudgedSession judge_session(History history, unsigned threads) {
    const std::vector<Episode> episodes = find_episodes(history);
    const std::size_t flights_so_far = flight_count_ += episodes.size();
    if (flights_so_far > max_flights) return {};
    std::vector<JudgedFlight> flights(episodes.size());
    os::for_each_index(episodes.size(), threads, [&](std::size_t i) {
      flights[i] = judge_flight(history, episodes[i], options_);
    });
    return {std::move(history.session), std::move(flights)};
  }

  void add(JudgedSession judged) {
    for (auto& [flight, had_accident] : judged.flights) {
      flight.session = report_.sessions.size();
      for (Cause& cause : flight.causes) cause.flight = report_.flights.size();
      accidents_.push_back(had_accident);
      report_.flights.push_back(std::move(flight));
    }
    report_.sessions.push_back(std::move(judged.session));
  }

  void add(History history) {
    const unsigned threads = history.content().threads;
    add(judge_session(std::move(history), threads));
  }

  Result<Report> finish() {
    if (flight_count_ > max_flights)
      return fail(ErrorCode::limit_exceeded,
                  fmt::format("the log holds more than {} flights: cut it", max_flights));
    for (const Content* content : contents_) {
      report_.files.push_back(content->file());
      if (const Result<> same = content->reader.check(); !same) return fail(same.error());
    }
    for (std::size_t i = 0; i < all_rules().size(); ++i) report_.rules.push_back(overall_result(i));
    for (const bool had_accident : {true, false}) {
      for (std::size_t i = 0; i < report_.flights.size(); ++i) {
        if (accidents_[i] != had_accident) continue;
        const std::vector<Cause>& causes = report_.flights[i].causes;
        report_.causes.insert(report_.causes.end(), causes.begin(), causes.end());
      }
    }
    return std::move(report_);
  }

 private:
  RuleResult overall_result(std::size_t index) const {
    using enum RuleState;
    for (const RuleState state : {triggered, unassessable, clear, not_applicable}) {
      for (const Flight& flight : report_.flights) {
        if (flight.rules[index].state == state) return flight.rules[index];
      }
    }
    RuleResult result = blank_result(all_rules()[index]);
    result.reason = "the log holds no flight";
    result.needs = "a log from arming to disarming";
    return result;
  }

  const std::vector<const Content*>& contents_;
  const Options& options_;
  std::atomic<std::size_t> flight_count_ = 0;
  Report report_;
  std::vector<bool> accidents_;
};

Result<Content> read_content(const Input& input, std::size_t index, const Options& options) {
  for (const RuleOverride& change : options.overrides) {
    if (const Result<> checked = check_override(change); !checked) return fail(checked.error());
  }
  return Content::read(input, index, options.use_threads);
}

}  // namespace

Result<Report> analyze(const Input& log, const Options& options) {
  const auto content = read_content(log, 0, options);
  if (!content) return fail(content.error());
  const std::vector<const Content*> contents = {&*content};
  const auto stretches = Stretch::find_all(*content);
  if (!stretches) return fail(stretches.error());
  ReportBuilder builder(contents, options);
  // The names of a text log's modes come from its reader, which serves one thread.
  const bool shares_sessions = stretches->size() > 1 && !content->is_text();
  std::vector<JudgedSession> sessions(stretches->size());
  os::for_each_index(sessions.size(), shares_sessions ? content->threads : 1, [&](std::size_t i) {
    sessions[i] = builder.judge_session(history_of(*stretches, i, contents),
                                        shares_sessions ? 1 : content->threads);
  });
  for (JudgedSession& session : sessions) builder.add(std::move(session));
  return builder.finish();
}

Result<Report> analyze_joined(const Input& first, const Input& second, const Options& options) {
  const bool first_is_tlog = first.reader.format() == log::Format::tlog;
  if (first_is_tlog == (second.reader.format() == log::Format::tlog)) {
    return fail(ErrorCode::invalid_argument, "only a tlog and an on-board log can be joined");
  }
  const auto one = read_content(first, 0, options);
  const auto other = one ? read_content(second, 1, options) : fail(one.error());
  if (!other) return fail(other.error());
  const std::vector<const Content*> contents = {&*one, &*other};

  std::vector<History> onboard;
  Result<> done = for_each_history(first_is_tlog ? *other : *one, contents,
                                   [&](History history) { onboard.push_back(std::move(history)); });
  ReportBuilder builder(contents, options);
  bool is_joined = false;
  done = done.and_then([&] {
    return for_each_history(first_is_tlog ? *one : *other, contents, [&](History received) {
      const auto same = std::ranges::find_if(
          onboard, [&](const History& each) { return is_same_boot(received, each); });
      if (same == onboard.end()) return builder.add(std::move(received));
      is_joined = true;
      History joined = join(std::move(received), std::move(*same));
      onboard.erase(same);
      builder.add(std::move(joined));
    });
  });
  if (!done) return fail(done.error());
  if (!is_joined)
    return fail(ErrorCode::invalid_argument,
                "the two logs are not of the same boot: their GPS times or attitudes differ");
  for (History& rest : onboard) builder.add(std::move(rest));
  return builder.finish();
}

}  // namespace mavloom::analysis
