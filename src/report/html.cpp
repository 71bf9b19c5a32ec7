#include "mavloom/report/html.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <iterator>
#include <set>
#include <utility>
#include <vector>

#include "mavloom/report/chart.hpp"
#include "report/entry.hpp"
#include "report/exact_parts.hpp"
#include "report/packed_entries.hpp"
#include "report/point.hpp"
#include "report/series.hpp"
#include "report/thinning.hpp"
#include "report/tracks.hpp"
#include "report/unlocated_report.hpp"

// The build generates its definition: see mavloom_embed_page in cmake/page.cmake.
namespace mavloom::embedded {
std::string_view flight_page();
}

namespace mavloom::reports {
namespace {

using ShowEntry = std::function<ShownEntry(std::size_t file, const log::Entry& entry)>;

// web/bundle.js puts this marker once in each page, before its script.
constexpr std::string_view page_data_marker = "<!--data-->";
constexpr std::string_view data_element_start = R"(<script type="application/json" id="data">)";

// These limits, and `max_exact_bytes`, keep the file small enough to mail.
constexpr std::size_t max_saved_entries = 2000;
constexpr std::size_t saved_buckets_in_all = 15'000;
constexpr std::size_t max_saved_buckets = 300;
constexpr std::size_t min_saved_buckets = 4;

// Chooses the quoted records to save. Those that matter most are added first, in case the limit is
// reached: the evidence for causes and warnings, then each rule's first finding, its second and so
// on, then events.
std::set<EntryPlace> places_of_evidence(const analysis::Report& report) {
  std::set<EntryPlace> places;
  const auto add = [&](const analysis::Evidence& evidence) {
    if (places.size() < max_saved_entries) places.emplace(evidence.file, evidence.offset);
  };
  const auto add_arguments = [&](const analysis::Cause& cause) {
    for (const auto& argument : cause.supporting) std::ranges::for_each(argument.evidence, add);
    for (const auto& argument : cause.against) std::ranges::for_each(argument.evidence, add);
  };
  std::ranges::for_each(report.causes, add_arguments);
  std::ranges::for_each(report.warnings, add_arguments);
  for (std::size_t nth = 0; nth < analysis::RuleResult::max_findings; ++nth) {
    for (const analysis::Flight& flight : report.flights) {
      for (const analysis::RuleResult& rule : flight.rules) {
        if (nth < rule.findings.size()) std::ranges::for_each(rule.findings[nth].evidence, add);
      }
    }
  }
  for (const analysis::SessionReport& session : report.sessions) {
    for (const auto& mode : session.modes) add(mode.evidence);
    for (const auto& notice : session.notices) add(notice.evidence);
    for (const auto& reached : session.reached) add(reached.evidence);
    for (const auto& item : session.mission) add(item.evidence);
  }
  return places;
}

// Returns the members "entries", with the quoted records, and "packed_entries", with the others of
// the exact parts. Each has one value for each file.
std::string saved_entries_members(const std::set<EntryPlace>& quoted, std::set<EntryPlace> places,
                                  std::span<const analysis::Input> logs, const ShowEntry& show) {
  places.insert(quoted.begin(), quoted.end());
  std::vector<std::string> packed_files;
  std::string entries;
  base::JsonWriter json(entries);
  json.begin_array();
  for (std::size_t file = 0; file < logs.size(); ++file) {
    json.begin_array();
    PackedEntries packed;
    log::Cursor cursor = logs[file].reader.records();
    auto wanted = places.lower_bound({file, 0});
    while (wanted != places.end() && wanted->first == file) {
      const log::Entry* entry = cursor.next_entry();
      if (entry == nullptr) break;
      const EntryPlace end{file, entry->record.range().end()};
      if (*wanted >= end) continue;
      if (quoted.lower_bound(*wanted) != quoted.lower_bound(end)) {
        write_entry(json, show(file, *entry));
      } else {
        packed.add(show(file, *entry));
      }
      wanted = places.lower_bound(end);
    }
    json.end_array();
    packed_files.push_back(packed.to_json());
  }
  json.end_array();
  return fmt::format(R"("entries":{},"packed_entries":[{}])", entries,
                     fmt::join(packed_files, ","));
}

// The page's key figures need a signal's extremes while armed, and its value as a phase begins.
std::vector<ChartWindow> windows_of_figures(const analysis::Flight& flight) {
  constexpr std::size_t phases_up_to_takeoff = 2;
  std::vector<ChartWindow> windows{{flight.armed, 1}};
  for (std::size_t i = 0; i < std::min(flight.phases.size(), phases_up_to_takeoff); ++i)
    windows.push_back({{flight.phases[i].span.begin, flight.phases[i].span.begin}, 1});
  return windows;
}

void write_saved_curve(base::JsonWriter& json, const analysis::Flight& flight,
                       const analysis::Signal& signal, std::size_t buckets,
                       const ExactParts::OfSignal& exact) {
  const Series points(signal.points, signal.origin.file);
  std::vector<std::size_t> picks;
  if (points.size() > 0) {
    std::vector<ChartWindow> windows = windows_of_figures(flight);
    windows.push_back({{points.time(0), points.time(points.size() - 1)}, buckets});
    std::ranges::set_union(pick_by_scan(points, windows), exact.points, std::back_inserter(picks));
  }
  write_picked_records(json.begin_object(), points, picks, shortest_gap(points));
  json.key("exact").begin_array();
  for (const auto& [from, to] : exact.spans)
    json.begin_array()
        .value(round_to_microseconds(from))
        .value(round_to_microseconds(to))
        .end_array();
  json.end_array().end_object();
}

void write_saved_signals(const analysis::Report& report, const ExactParts& exact,
                         const analysis::TextSink& sink) {
  std::size_t count = 1;
  for (const analysis::Flight& flight : report.flights) count += flight.signal_list.size();
  const auto buckets =
      std::clamp<std::size_t>(saved_buckets_in_all / count, min_saved_buckets, max_saved_buckets);
  const ExactParts::OfSignal nothing_exact;
  std::string out;
  base::JsonWriter json(out);
  json.begin_array();
  for (std::size_t index = 0; index < report.flights.size(); ++index) {
    const analysis::Flight& flight = report.flights[index];
    const std::vector<analysis::Signal> signals = report.signals_with_points(index);
    json.begin_object();
    for (std::size_t i = 0; i < signals.size(); ++i) {
      const analysis::Signal& signal = signals[i];
      const auto part = exact.by_signal.find(&flight.signal_list[i]);
      json.key(signal.instance == 0 ? signal.id
                                    : fmt::format("{}[{}]", signal.id, signal.instance));
      write_saved_curve(json, flight, signal, buckets,
                        part == exact.by_signal.end() ? nothing_exact : part->second);
    }
    json.end_object();
    sink(out);
    out.clear();
  }
  json.end_array();
  sink(out);
}

// `map_members` are those that follow the report. Then come the ones that stand in for the logs:
// the signals, and the records behind them.
void write_data_object(const analysis::Report& report, std::string_view map_members,
                       std::span<const analysis::Input> logs, const ShowEntry& show,
                       const analysis::TextSink& sink) {
  sink(R"({"report":)");
  write_json(report, sink);
  sink(fmt::format(R"(,{},"signals":)", map_members));
  const ExactParts exact = choose_exact_parts(report);
  write_saved_signals(report, exact, sink);
  sink(",");
  sink(saved_entries_members(places_of_evidence(report), exact.records, logs, show));
  sink("}");
}

Result<> write_report_data(analysis::Report report, std::span<const analysis::Input> logs,
                           ReportLocation location, const analysis::TextSink& sink) {
  if (logs.size() != report.files.size()) {
    return fail(ErrorCode::invalid_argument,
                fmt::format("the report was made from {} logs, but {} were given",
                            report.files.size(), logs.size()));
  }
  auto tracks = read_tracks(report, logs);
  add_points_for_exact_parts(report);
  if (location == ReportLocation::included) {
    const auto whole = [](std::size_t /*file*/, const log::Entry& entry) {
      return ShownEntry(entry);
    };
    write_data_object(report, R"("tracks":)" + tracks_json(report, tracks), logs, whole, sink);
  } else {
    const UnlocatedReport unlocated(std::move(report), std::move(tracks));
    write_data_object(unlocated.report(),
                      fmt::format(R"("tracks":{},"waypoints":{})", unlocated.tracks_json(),
                                  unlocated.waypoints_json()),
                      logs, std::bind_front(&UnlocatedReport::show, &unlocated), sink);
  }
  for (const analysis::Input& log : logs) {
    if (const Result<> same = log.reader.check(); !same) return same;
  }
  return {};
}

// Every "<" is escaped, so that no text from a log can end the script element.
std::string escaped_for_script(std::string_view json) {
  std::string escaped;
  for (std::size_t at = json.find('<'); at != std::string_view::npos; at = json.find('<')) {
    escaped.append(json.substr(0, at)).append("\\u003c");
    json.remove_prefix(at + 1);
  }
  return escaped.append(json);
}

}  // namespace

std::string_view flight_page() { return embedded::flight_page(); }

Result<> check_flight_page() {
  if (!flight_page().empty()) return {};
  return fail(ErrorCode::unsupported,
              "the page was left out of this mavloom, which was built with MAVLOOM_PAGE=OFF; "
              "'mavloom analyze LOG' gives the same verdict as text or JSON");
}

Result<std::string> report_data_json(const analysis::Report& report,
                                     std::span<const analysis::Input> logs,
                                     ReportLocation location) {
  std::string data;
  const auto append = [&](std::string_view piece) { data += piece; };
  return write_report_data(report, logs, location, append).map([&] { return std::move(data); });
}

Result<> write_html_report(analysis::Report report, std::span<const analysis::Input> logs,
                           ReportLocation location, const analysis::TextSink& sink) {
  if (const Result<> present = check_flight_page(); !present) return present;
  const std::string_view page = flight_page();
  const std::size_t marker = page.find(page_data_marker);
  sink(page.substr(0, marker));
  sink(data_element_start);
  const auto escape = [&](std::string_view piece) { sink(escaped_for_script(piece)); };
  return write_report_data(std::move(report), logs, location, escape).map([&] {
    sink("</script>");
    sink(page.substr(marker + page_data_marker.size()));
  });
}

Result<std::string> html_report(const analysis::Report& report,
                                std::span<const analysis::Input> logs, ReportLocation location) {
  std::string page;
  const auto append = [&](std::string_view piece) { page += piece; };
  return write_html_report(report, logs, location, append).map([&] { return std::move(page); });
}

bool is_html_report(std::string_view start) {
  const std::size_t data = start.find(std::string(data_element_start) + R"({"report":)");
  return start.starts_with("<!doctype html>") && data != std::string_view::npos &&
         start.find("<title>mavloom</title>") < data;
}

}  // namespace mavloom::reports
