#include "mavloom/report/html.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <iterator>
#include <set>
#include <vector>

#include "mavloom/report/chart.hpp"
#include "report/entry.hpp"
#include "report/exact_parts.hpp"
#include "report/packed_entries.hpp"
#include "report/point.hpp"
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
  const std::vector<Point> points = signal.points.to_vector();
  std::vector<std::size_t> picks;
  if (!points.empty()) {
    std::vector<ChartWindow> windows = windows_of_figures(flight);
    windows.push_back({{points.front().time, points.back().time}, buckets});
    std::ranges::set_union(pick_points(points, windows), exact.points, std::back_inserter(picks));
  }
  write_points(json.begin_object(), points, picks);
  json.key("exact").begin_array();
  for (const auto& [from, to] : exact.spans)
    json.begin_array()
        .value(round_to_microseconds(from))
        .value(round_to_microseconds(to))
        .end_array();
  json.end_array().end_object();
}

std::string saved_signals_json(const analysis::Report& report, const ExactParts& exact) {
  std::size_t count = 1;
  for (const analysis::Flight& flight : report.flights) count += flight.signal_list.size();
  const auto buckets =
      std::clamp<std::size_t>(saved_buckets_in_all / count, min_saved_buckets, max_saved_buckets);
  const ExactParts::OfSignal nothing_exact;
  std::string out;
  base::JsonWriter json(out);
  json.begin_array();
  for (const analysis::Flight& flight : report.flights) {
    json.begin_object();
    for (const analysis::Signal& signal : flight.signal_list) {
      const auto part = exact.by_signal.find(&signal);
      json.key(signal.instance == 0 ? signal.id
                                    : fmt::format("{}[{}]", signal.id, signal.instance));
      write_saved_curve(json, flight, signal, buckets,
                        part == exact.by_signal.end() ? nothing_exact : part->second);
    }
    json.end_object();
  }
  json.end_array();
  return out;
}

// Returns the members that stand in for the logs: the signals, and the records behind them.
std::string saved_log_members(const analysis::Report& report, std::span<const analysis::Input> logs,
                              const ShowEntry& show) {
  const ExactParts exact = choose_exact_parts(report);
  return fmt::format(R"("signals":{},{})", saved_signals_json(report, exact),
                     saved_entries_members(places_of_evidence(report), exact.records, logs, show));
}

std::string located_json(const analysis::Report& report, std::span<const analysis::Input> logs,
                         std::span<const SessionTrack> tracks) {
  const auto whole = [](std::size_t /*file*/, const log::Entry& entry) {
    return ShownEntry(entry);
  };
  return fmt::format(R"({{"report":{},"tracks":{},{}}})", to_json(report),
                     tracks_json(report, tracks), saved_log_members(report, logs, whole));
}

std::string unlocated_json(const UnlocatedReport& unlocated,
                           std::span<const analysis::Input> logs) {
  const analysis::Report& report = unlocated.report();
  return fmt::format(
      R"({{"report":{},"tracks":{},"waypoints":{},{}}})", to_json(report), unlocated.tracks_json(),
      unlocated.waypoints_json(),
      saved_log_members(report, logs, std::bind_front(&UnlocatedReport::show, &unlocated)));
}

// Every "<" is escaped, so that no text from a log can end the script element.
std::string as_data_element(std::string_view json) {
  std::string element(data_element_start);
  for (const char character : json) {
    element += character == '<' ? std::string_view("\\u003c") : std::string_view(&character, 1);
  }
  return element + "</script>";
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
  if (logs.size() != report.files.size()) {
    return fail(ErrorCode::invalid_argument,
                fmt::format("the report was made from {} logs, but {} were given",
                            report.files.size(), logs.size()));
  }
  auto tracks = read_tracks(report, logs);
  std::string data = location == ReportLocation::included
                         ? located_json(report, logs, tracks)
                         : unlocated_json({report, std::move(tracks)}, logs);
  for (const analysis::Input& log : logs) {
    if (const Result<> same = log.reader.check(); !same) return fail(same.error());
  }
  return data;
}

Result<std::string> html_report(const analysis::Report& report,
                                std::span<const analysis::Input> logs, ReportLocation location) {
  if (const Result<> present = check_flight_page(); !present) return fail(present.error());
  const auto data = report_data_json(report, logs, location);
  if (!data) return fail(data.error());
  std::string page(flight_page());
  page.replace(page.find(page_data_marker), page_data_marker.size(), as_data_element(*data));
  return page;
}

bool is_html_report(std::string_view start) {
  const std::size_t data = start.find(std::string(data_element_start) + R"({"report":)");
  return start.starts_with("<!doctype html>") && data != std::string_view::npos &&
         start.find("<title>mavloom</title>") < data;
}

}  // namespace mavloom::reports
