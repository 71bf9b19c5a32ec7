#include "mavloom/report/flight_data.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <list>
#include <new>
#include <utility>

#include "mavloom/log/sessions.hpp"
#include "report/entry.hpp"
#include "report/query.hpp"
#include "report/streams.hpp"
#include "report/tracks.hpp"

namespace mavloom::reports {
namespace {

constexpr std::size_t max_records_listed = 200;
constexpr std::size_t max_records_skipped = 1'000'000;
constexpr std::size_t max_cached_points = 16'000'000;

// A log in which the analyser finds no vehicle can be browsed all the same.
Result<> add_bare_sessions(const log::Reader& reader, analysis::Report& report) {
  return log::read_sessions(reader).map([&](const std::vector<log::BootSession>& sessions) {
    for (const log::BootSession& each : sessions) {
      report.sessions.push_back({.clock = each.clock,
                                 .span = {each.begin_s, each.end_s},
                                 .first_offset = each.range.offset,
                                 .end_offset = each.range.end(),
                                 .logged = each});
    }
  });
}

// Keeps the points of the fields that were plotted last, since each zoom asks for them again.
class FieldCache {
 public:
  // The curve is valid until the next call.
  Curve points_of(const Stream& stream, const log::Column& column) {
    const auto found = std::ranges::find_if(fields_, [&](const CachedField& each) {
      return each.stream == &stream && each.column == &column;
    });
    if (found != fields_.end()) {
      fields_.splice(fields_.begin(), fields_, found);
    } else {
      fields_.push_front({&stream, &column, stream.points(column)});
      point_count_ += stream.ticks.size();
    }
    for (; point_count_ > max_cached_points && fields_.size() > 1; fields_.pop_back())
      point_count_ -= fields_.back().points.size();
    return fields_.front().points;
  }

 private:
  struct CachedField {
    const Stream* stream;
    const log::Column* column;
    std::vector<Point> points;
  };

  std::list<CachedField> fields_;  // The one used last comes first.
  std::size_t point_count_ = 0;
};

}  // namespace

class FlightData::Answers {
 public:
  struct Question {
    std::string_view name;
    Result<> (Answers::*write)(Query& query, std::string& out);
  };

  static auto questions() {
    return std::to_array<Question>({{"flight", &Answers::flight},
                                    {"streams", &Answers::streams},
                                    {"field", &Answers::field},
                                    {"signal", &Answers::signal},
                                    {"ticks", &Answers::ticks},
                                    {"records", &Answers::records},
                                    {"entry", &Answers::entry}});
  }

  Answers(analysis::Input log, analysis::Report report, std::vector<log::Table> tables)
      : log_(std::move(log)), report_(std::move(report)), tables_(std::move(tables)) {
    flight_json_ = fmt::format(R"({{"report":{},"tracks":{}}})", to_json(report_),
                               tracks_json(report_, read_tracks(report_, {&log_, 1})));
    streams_.resize(report_.sessions.size());
  }

  const analysis::Report& report() const { return report_; }

  Result<std::string> answer(const Question& question, const QueryValues& values) {
    Query query(values);
    std::string out;
    const Result<> written = (this->*question.write)(query, out);
    // What is in memory would still be right, but no longer of the file that the page names.
    if (const Result<> same = log_.reader.check(); !same) return fail(same.error());
    if (!written) return fail(written.error());
    return out;
  }

 private:
  Result<> flight(Query& /*query*/, std::string& out) {
    out = flight_json_;
    return {};
  }

  Result<> streams(Query& query, std::string& out) {
    const std::span<const Stream> all = session_streams(query);
    if (const auto& error = query.error()) return fail(*error);
    base::JsonWriter json(out);
    write_streams(json, all);
    return {};
  }

  Result<> field(Query& query, std::string& out) {
    const ChartWindow window = query.window();
    const std::span<const Stream> all = session_streams(query);
    const std::size_t index = query.index("stream", all.size());
    const std::string_view name = query.text("name");
    if (const auto& error = query.error()) return fail(*error);
    const Stream& stream = all[index];
    const log::Column* column = stream.table->column(name);
    if (column == nullptr)
      return fail(ErrorCode::invalid_argument, stream.table->type->name + " has no such field");
    base::JsonWriter json(out);
    write_curve(json, cache_.points_of(stream, *column), {&window, 1});
    return {};
  }

  Result<> signal(Query& query, std::string& out) {
    const ChartWindow window = query.window();
    const std::size_t index = query.index("flight", report_.flights.size());
    const std::string_view id = query.text("id");
    if (const auto& error = query.error()) return fail(*error);
    const analysis::Signal* found = report_.flights[index].signal(id);
    if (found == nullptr) return fail(ErrorCode::invalid_argument, "the flight has no such signal");
    base::JsonWriter json(out);
    write_curve(json, found->points.to_vector(), {&window, 1});
    return {};
  }

  Result<> ticks(Query& query, std::string& out) {
    const ChartWindow window = query.window();
    const std::vector<const Stream*> chosen = chosen_streams(query);
    if (const auto& error = query.error()) return fail(*error);
    base::JsonWriter json(out);
    json.begin_array();
    if (query.has("streams")) {
      for (const Stream* const& stream : chosen) write_ticks(json, {&stream, 1}, window);
    } else {
      write_ticks(json, chosen, window);
    }
    json.end_array();
    return {};
  }

  Result<> records(Query& query, std::string& out) {
    const std::size_t count = query.integer("count", 1, max_records_listed);
    const std::size_t skip = query.has("skip") ? query.integer("skip", 0, max_records_skipped) : 0;
    const double from = query.seconds("from");
    const std::vector<const Stream*> chosen = chosen_streams(query);
    if (const auto& error = query.error()) return fail(*error);
    base::JsonWriter json(out);
    write_records(json, chosen, from, skip, count);
    return {};
  }

  Result<> entry(Query& query, std::string& out) {
    const std::size_t offset = query.index("offset", log_.reader.size());
    if (const auto& error = query.error()) return fail(*error);
    const auto found = log_.reader.entry_at(offset);
    if (!found) return fail(ErrorCode::invalid_argument, "the log has no such offset");
    base::JsonWriter json(out);
    write_entry(json, *found);
    return {};
  }

  // The streams of the session that the query names, or none if the query has an error.
  std::span<const Stream> session_streams(Query& query) {
    const std::size_t session = query.index("session", streams_.size());
    if (query.error()) return {};
    if (streams_[session].empty())
      streams_[session] = streams_of(tables_, report_.sessions[session]);
    return streams_[session];
  }

  // The streams that the query lists, or else all of its session.
  std::vector<const Stream*> chosen_streams(Query& query) {
    const std::span<const Stream> all = session_streams(query);
    std::vector<const Stream*> chosen;
    if (query.has("streams")) {
      for (const std::size_t i : query.indices("streams", all.size())) chosen.push_back(&all[i]);
    } else {
      for (const Stream& stream : all) chosen.push_back(&stream);
    }
    return chosen;
  }

  analysis::Input log_;
  analysis::Report report_;
  std::vector<log::Table> tables_;
  std::string flight_json_;
  std::vector<std::vector<Stream>> streams_;  // A session's are made when they are first asked for.
  FieldCache cache_;
};

Result<FlightData> FlightData::read(const analysis::Input& log, const analysis::Options& options) {
  auto report = analysis::analyze(log, options);
  auto tables = report ? log::read_tables(log.reader) : fail(report.error());
  if (!tables) return fail(tables.error().within(log.name));
  if (report->sessions.empty()) {
    if (const Result<> added = add_bare_sessions(log.reader, *report); !added)
      return fail(added.error().within(log.name));
  }
  return FlightData(std::make_unique<Answers>(log, std::move(*report), std::move(*tables)));
}

FlightData::FlightData(std::unique_ptr<Answers> answers) : answers_(std::move(answers)) {}
FlightData::FlightData(FlightData&&) noexcept = default;
FlightData& FlightData::operator=(FlightData&&) noexcept = default;
FlightData::~FlightData() = default;

const analysis::Report& FlightData::report() const { return answers_->report(); }

std::vector<std::string_view> FlightData::questions() {
  std::vector<std::string_view> names;
  for (const Answers::Question& question : Answers::questions()) names.push_back(question.name);
  return names;
}

Result<std::string> FlightData::answer(std::string_view question, const QueryValues& values) {
  try {
    for (const Answers::Question& known : Answers::questions()) {
      if (known.name == question) return answers_->answer(known, values);
    }
    return fail(ErrorCode::not_found,
                fmt::format("'{}' is not a question of the flight page", question));
  } catch (const std::bad_alloc&) {
    return fail(ErrorCode::out_of_memory, "there is not enough memory");
  }
}

}  // namespace mavloom::reports
