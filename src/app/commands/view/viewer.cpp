#include <fmt/core.h>

#include <algorithm>
#include <list>
#include <memory>
#include <utility>

#include "app/cli/console.hpp"
#include "app/commands/view/flight_page.hpp"
#include "app/commands/view/page_data.hpp"
#include "app/commands/view/streams.hpp"
#include "app/web/pages.hpp"
#include "mavloom/base/text.hpp"
#include "mavloom/log/summary.hpp"
#include "mavloom/service/metadata/cache.hpp"

namespace mavloom::app {
namespace {

constexpr std::size_t max_window_buckets = 4000;
constexpr std::size_t max_tick_rows = 400;
constexpr std::size_t max_records_listed = 200;
constexpr std::size_t max_records_skipped = 1'000'000;
constexpr std::size_t max_cached_points = 16'000'000;
constexpr double max_window_time = 1e12;

// Thrown by `Query`, and turned into an answer by `Viewer::answer`.
struct BadQuery {
  std::string reason;
};

class Query {
 public:
  explicit Query(const web::Request& request) : request_(request) {}

  bool has(std::string_view name) const { return request_.parameter(name).has_value(); }

  std::string_view text(std::string_view name) const {
    if (const auto given = request_.parameter(name)) return *given;
    throw BadQuery{fmt::format("{} is missing", name)};
  }

  std::size_t integer(std::string_view name, std::size_t min, std::size_t max) const {
    return checked_integer(name, text(name), min, max);
  }

  /// A place in a list of `size` things.
  std::size_t index(std::string_view name, std::size_t size) const {
    if (size == 0) throw BadQuery{fmt::format("the log has no {}", name)};
    return integer(name, 0, size - 1);
  }

  std::vector<std::size_t> indices(std::string_view name, std::size_t size) const {
    if (size == 0) throw BadQuery{fmt::format("the log has no {}", name)};
    std::vector<std::size_t> all;
    for (const std::string_view each : base::split(text(name), ','))
      all.push_back(checked_integer(name, each, 0, size - 1));
    if (all.size() <= max_tick_rows) return all;
    throw BadQuery{fmt::format("{}: at most {} at once", name, max_tick_rows)};
  }

  double time(std::string_view name) const {
    return checked(name, base::number_between(text(name), -max_window_time, max_window_time));
  }

  view::Window window() const {
    const analysis::Span span{time("from"), time("to")};
    if (span.length() <= 0) throw BadQuery{"from must be less than to"};
    return {span, integer("buckets", 1, max_window_buckets)};
  }

 private:
  template <class Number>
  static Number checked(std::string_view name, const Result<Number>& number) {
    if (!number) throw BadQuery{fmt::format("{}: {}", name, number.error().message)};
    return *number;
  }

  static std::size_t checked_integer(std::string_view name, std::string_view text, std::size_t min,
                                     std::size_t max) {
    return checked(name, base::integer_between(text, static_cast<std::int64_t>(min),
                                               static_cast<std::int64_t>(max)));
  }

  const web::Request& request_;
};

// A log in which no vehicle speaks can be browsed all the same.
analysis::Session session_without_vehicle(const log::Reader& reader) {
  const log::Summary summary = log::summarize(reader);
  return {.clock = analysis::Clock::log,
          .span = {0, static_cast<double>(summary.duration_us.value_or(0)) / 1e6},
          .end_offset = reader.size(),
          .clock_pairs = {{summary.first_us.value_or(0), 0}}};
}

// One log in memory. Only the server's thread uses it.
class Viewer {
 public:
  using Writer = void (Viewer::*)(const Query&, std::string&);

  Viewer(analysis::Input log, analysis::Report report, std::vector<log::Table> tables)
      : log_(std::move(log)), report_(std::move(report)), tables_(std::move(tables)) {
    if (report_.sessions.empty()) report_.sessions.push_back(session_without_vehicle(log_.reader));
    clocks_ = view::SessionClock::of_all(report_, {&log_, 1});
    opening_ =
        fmt::format(R"({{"report":{},"tracks":{}}})", to_json(report_),
                    view::tracks_json(report_, view::read_tracks(report_, {&log_, 1}, clocks_)));
    streams_.resize(clocks_.size());
  }

  web::Response answer(Writer writer, const web::Request& request) {
    try {
      std::string out;
      (this->*writer)(Query(request), out);
      return unless_changed(web::json_response(std::move(out)));
    } catch (const BadQuery& bad) {
      return unless_changed(web::refusal(web::Status::bad_request, bad.reason));
    } catch (const std::bad_alloc&) {
      return web::refusal(web::Status::unavailable, "there is not enough memory");
    }
  }

  void flight(const Query& /*query*/, std::string& out) { out = opening_; }

  void streams(const Query& query, std::string& out) {
    base::JsonWriter json(out);
    view::write_streams(json, streams_of(query));
  }

  void ticks(const Query& query, std::string& out) {
    const view::Window window = query.window();
    base::JsonWriter json(out);
    const std::vector<const view::Stream*> chosen = chosen_streams(query);
    json.begin_array();
    if (query.has("streams")) {
      for (const view::Stream* const& stream : chosen)
        view::write_ticks(json, {&stream, 1}, window);
    } else {
      view::write_ticks(json, chosen, window);
    }
    json.end_array();
  }

  void records(const Query& query, std::string& out) {
    base::JsonWriter json(out);
    view::write_records(json, chosen_streams(query), query.time("from"),
                        query.has("skip") ? query.integer("skip", 0, max_records_skipped) : 0,
                        query.integer("count", 1, max_records_listed));
  }

  void field(const Query& query, std::string& out) {
    const view::Window window = query.window();
    const std::vector<view::Stream>& all = streams_of(query);
    const view::Stream& stream = all[query.index("stream", all.size())];
    const log::Column* column = stream.table->column(query.text("name"));
    if (column == nullptr)
      throw BadQuery{fmt::format("{} has no such field", stream.table->type->name)};
    base::JsonWriter json(out);
    view::write_curve(json, points_of(stream, *column), {&window, 1});
  }

  void signal(const Query& query, std::string& out) {
    const view::Window window = query.window();
    const analysis::Signal* found =
        report_.flights[query.index("flight", report_.flights.size())].signal(query.text("id"));
    if (found == nullptr) throw BadQuery{"the flight has no such signal"};
    base::JsonWriter json(out);
    view::write_curve(json, found->points, {&window, 1});
  }

  void entry(const Query& query, std::string& out) {
    const auto found = log_.reader.entry_at(query.index("offset", log_.reader.size()));
    if (!found) throw BadQuery{"the log has no such offset"};
    base::JsonWriter json(out);
    view::write_entry(json, *found);
  }

 private:
  struct Cached {
    const view::Stream* stream;
    const log::Column* column;
    std::vector<view::Point> points;
  };

  // What is in memory would still be right, but no longer of the file that the page names.
  web::Response unless_changed(web::Response response) {
    const Result<> same = log_.reader.check();
    if (same) return response;
    if (!std::exchange(has_warned_, true)) warn(same.error().message);
    return web::refusal(web::Status::unavailable, same.error().message);
  }

  const std::vector<view::Stream>& streams_of(const Query& query) {
    const std::size_t session = query.index("session", streams_.size());
    if (streams_[session].empty())
      streams_[session] = view::streams_of(tables_, report_.sessions[session], clocks_[session]);
    return streams_[session];
  }

  std::vector<const view::Stream*> chosen_streams(const Query& query) {
    const std::vector<view::Stream>& all = streams_of(query);
    std::vector<const view::Stream*> chosen;
    if (!query.has("streams")) {
      for (const view::Stream& stream : all) chosen.push_back(&stream);
    } else {
      for (const std::size_t i : query.indices("streams", all.size())) chosen.push_back(&all[i]);
    }
    return chosen;
  }

  view::Curve points_of(const view::Stream& stream, const log::Column& column) {
    const auto found = std::ranges::find_if(cache_, [&](const Cached& each) {
      return each.stream == &stream && each.column == &column;
    });
    if (found != cache_.end()) {
      cache_.splice(cache_.begin(), cache_, found);
    } else {
      cache_.push_front({&stream, &column, stream.points(column)});
      cached_points_ += stream.ticks.size();
    }
    for (; cached_points_ > max_cached_points && cache_.size() > 1; cache_.pop_back())
      cached_points_ -= cache_.back().points.size();
    return cache_.front().points;
  }

  analysis::Input log_;
  analysis::Report report_;
  std::vector<log::Table> tables_;
  std::vector<view::SessionClock> clocks_;
  std::string opening_;
  std::vector<std::vector<view::Stream>> streams_;  // Of each session, once it is asked for.
  std::list<Cached> cache_;                         // The latest used first.
  std::size_t cached_points_ = 0;
  bool has_warned_ = false;
};

web::Routes routes_of(const std::shared_ptr<Viewer>& viewer) {
  const auto route = [&](Viewer::Writer writer) {
    return web::Route{[viewer, writer](const web::Request& request, const web::Reply& reply) {
      reply(viewer->answer(writer, request));
    }};
  };
  return {{"/", {web::page_handler(std::string(view::page_name))}},
          {"/api/flight", route(&Viewer::flight)},
          {"/api/streams", route(&Viewer::streams)},
          {"/api/ticks", route(&Viewer::ticks)},
          {"/api/records", route(&Viewer::records)},
          {"/api/field", route(&Viewer::field)},
          {"/api/signal", route(&Viewer::signal)},
          {"/api/entry", route(&Viewer::entry)}};
}

}  // namespace

Result<web::Routes> viewer_routes(const std::string& log_path, const dialect::Dialect& dialect,
                                  const analysis::Options& options) {
  if (const Result<> present = check_flight_page(); !present) return fail(present.error());
  const auto reader = log::Reader::open(log_path, dialect);
  if (!reader) return fail(reader.error());
  return viewer_routes({*reader, log_path, service::find_cached_metadata}, options);
}

Result<web::Routes> viewer_routes(const analysis::Input& log, const analysis::Options& options) {
  auto report = analysis::analyze(log, options);
  auto tables = report ? log::read_tables(log.reader) : fail(report.error());
  if (!tables) return fail(tables.error().within(log.name));
  return routes_of(std::make_shared<Viewer>(log, std::move(*report), std::move(*tables)));
}

}  // namespace mavloom::app
