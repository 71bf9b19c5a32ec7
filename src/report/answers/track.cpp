#include "report/answers/track.hpp"

#include <algorithm>
#include <cstddef>
#include <functional>
#include <iterator>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "mavloom/base/json_writer.hpp"
#include "mavloom/report/chart.hpp"
#include "report/answers/questions.hpp"

namespace mavloom::reports {
namespace {

constexpr std::string_view replayed_signals[] = {"roll",        "pitch",        "yaw",
                                                 "target.roll", "target.pitch", "target.yaw",
                                                 "height",      "gps.speed",    "airspeed"};
constexpr std::size_t max_replay_points = 20'000;
// What counts as a gap depends on a curve's usual interval, so it is judged with this many points
// on either side of the window.
constexpr std::size_t replay_context_points = 100;
// A thinned curve keeps the extremes and the longest gap among this many of its even points.
constexpr std::size_t replay_points_per_bucket = 10;

struct KeptTracks {
  std::optional<std::vector<SessionTrack>> tracks;
};

struct ReplayWindow {
  analysis::Span span;
  std::size_t points = 0;
};

// The indices of a window's points, with the nearest outside on either side.
struct ReplayRows {
  std::size_t begin = 0;
  std::size_t end = 0;
};

template <class Times, class Projection = std::identity>
ReplayRows replay_rows_in(const Times& times, analysis::Span span, Projection time_of = {}) {
  const std::size_t begin =
      std::ranges::lower_bound(times, span.begin, {}, time_of) - times.begin();
  const std::size_t end = std::ranges::upper_bound(times, span.end, {}, time_of) - times.begin();
  return {begin - std::min<std::size_t>(begin, 1), std::min(end + 1, times.size())};
}

// Thinning takes every nth point, so that the curves of one message keep the same records.
std::vector<std::size_t> replay_picks(Curve curve, const ReplayWindow& window) {
  const auto [begin, end] = replay_rows_in(curve, window.span, &Point::time);
  const std::size_t stride = (end - begin) / (window.points + 1) + 1;
  std::vector<std::size_t> even;
  for (std::size_t index = begin; index < end; index += stride) even.push_back(index);
  if (stride == 1) return even;
  const ChartWindow buckets{window.span, window.points / replay_points_per_bucket + 1};
  std::vector<std::size_t> picks;
  std::ranges::set_union(even, pick_points(curve, {&buckets, 1}), std::back_inserter(picks));
  return picks;
}

void write_replayed_signal(base::JsonWriter& json, const analysis::Points& points,
                           const ReplayWindow& window) {
  const auto [begin, end] = replay_rows_in(points.times(), window.span);
  const std::vector<Point> near = points
                                      .slice(begin - std::min(begin, replay_context_points),
                                             std::min(end + replay_context_points, points.size()))
                                      .to_vector();
  write_points(json.begin_object(), near, replay_picks(near, window));
  json.end_object();
}

Result<> answer_replay(AnswerContext& context, Query& query, std::string& out) {
  const analysis::Report& report = context.report();
  const std::size_t session = query.index("session", report.sessions.size());
  std::optional<std::size_t> flight;
  if (query.has("flight")) flight = query.index("flight", report.flights.size());
  const ReplayWindow window{{query.seconds("from"), query.seconds("to")},
                            query.integer("points", 1, max_replay_points)};
  if (window.span.end < window.span.begin) query.reject("'to' must not be before 'from'");
  if (!query.error() && flight && report.flights[*flight].session != session)
    query.reject("the flight is not of this session");
  if (const auto& error = query.error()) return fail(*error);

  const auto& [latitudes, longitudes] = kept_tracks(context)[session];
  const std::vector<std::size_t> fixes = replay_picks(latitudes, window);
  base::JsonWriter json(out);
  write_points(json.begin_object().key("latitudes").begin_object(), latitudes, fixes);
  write_points(json.end_object().key("longitudes").begin_object(), longitudes, fixes);
  json.end_object().key("signals").begin_object();
  for (const std::string_view id : replayed_signals) {
    const analysis::Signal* signal = flight ? report.flights[*flight].signal(id) : nullptr;
    if (signal != nullptr)
      write_replayed_signal(json.key(id), context.points(report.flights[*flight], *signal), window);
  }
  json.end_object().end_object();
  return {};
}

}  // namespace

std::span<const SessionTrack> kept_tracks(AnswerContext& context) {
  auto& tracks = context.kept<KeptTracks>().tracks;
  if (!tracks) tracks = read_tracks(context.report(), context.logs());
  return *tracks;
}

std::vector<Question> track_questions() { return {{"replay", answer_replay}}; }

}  // namespace mavloom::reports
