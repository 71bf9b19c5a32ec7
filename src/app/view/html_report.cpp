#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "app/log/output.hpp"
#include "app/view/curve.hpp"
#include "app/view/flight_page.hpp"
#include "app/view/page_data.hpp"
#include "app/web/pages.hpp"

namespace mavloom::app {
namespace {

using EntryPlace = std::pair<std::size_t, std::uint64_t>;  // A file, and an offset in it.

// These keep the file small enough to mail.
constexpr std::size_t max_saved_entries = 2000;
constexpr std::size_t saved_buckets_in_all = 15'000;
constexpr std::size_t max_saved_buckets = 300;
constexpr analysis::Span close_up_of_onset{-10, 15};

// The most telling come first, so that the limit cuts the least.
std::set<EntryPlace> places_of_evidence(const analysis::Report& report) {
  std::set<EntryPlace> places;
  const auto add = [&](const analysis::Evidence& evidence) {
    if (places.size() < max_saved_entries) places.emplace(evidence.file, evidence.offset);
  };
  for (const analysis::Cause& cause : report.causes) {
    for (const auto& argument : cause.supporting) std::ranges::for_each(argument.evidence, add);
    for (const auto& argument : cause.against) std::ranges::for_each(argument.evidence, add);
  }
  for (std::size_t nth = 0; nth < analysis::RuleResult::max_findings; ++nth) {
    for (const analysis::Flight& flight : report.flights) {
      for (const analysis::RuleResult& rule : flight.rules) {
        if (nth < rule.findings.size()) std::ranges::for_each(rule.findings[nth].evidence, add);
      }
    }
  }
  for (const analysis::Session& session : report.sessions) {
    for (const auto& mode : session.modes) add(mode.evidence);
    for (const auto& notice : session.notices) add(notice.evidence);
    for (const auto& reached : session.reached) add(reached.evidence);
    for (const auto& item : session.mission) add(item.evidence);
  }
  return places;
}

std::string saved_entries_json(const analysis::Report& report,
                               std::span<const analysis::Input> logs) {
  const std::set<EntryPlace> places = places_of_evidence(report);
  std::string out;
  base::JsonWriter json(out);
  json.begin_array();
  for (std::size_t file = 0; file < logs.size(); ++file) {
    json.begin_array();
    log::Cursor cursor = logs[file].reader.records();
    auto wanted = places.lower_bound({file, 0});
    while (wanted != places.end() && wanted->first == file) {
      const log::Entry* entry = cursor.next_entry();
      if (entry == nullptr) break;
      const std::uint64_t end = entry->record.range().end();
      if (wanted->second >= end) continue;
      view::write_entry(json, *entry);
      wanted = places.lower_bound({file, end});
    }
    json.end_array();
  }
  json.end_array();
  return out;
}

std::string saved_signals_json(const analysis::Report& report) {
  std::size_t count = 1;
  for (const analysis::Flight& flight : report.flights) count += flight.signal_list.size();
  const auto buckets = std::clamp<std::size_t>(saved_buckets_in_all / count, 4, max_saved_buckets);
  std::string out;
  base::JsonWriter json(out);
  json.begin_array();
  for (const analysis::Flight& flight : report.flights) {
    json.begin_object();
    for (const analysis::Signal& signal : flight.signal_list) {
      std::vector<view::Window> windows;
      if (!signal.points.empty())
        windows.push_back({{signal.points.front().time, signal.points.back().time}, buckets});
      if (!flight.causes.empty()) {
        const double onset = flight.causes.front().onset;
        windows.push_back(
            {{onset + close_up_of_onset.begin, onset + close_up_of_onset.end}, buckets / 2});
      }
      view::write_curve(json.key(signal.id), signal.points, windows);
    }
    json.end_object();
  }
  json.end_array();
  return out;
}

// Without a "<", no text of a log can end the element.
std::string as_data_element(std::string_view json) {
  std::string element = R"(<script type="application/json" id="data">)";
  for (const char character : json) {
    element += character == '<' ? std::string_view("\\u003c") : std::string_view(&character, 1);
  }
  return element + "</script>";
}

}  // namespace

Result<> check_flight_page() {
  if (web::bundled_page(view::page_name)) return {};
  return fail(
      "the page was left out of this mavloom, which was built with MAVLOOM_PAGE=OFF; "
      "'mavloom analyze LOG' gives the same verdict as text or JSON");
}

Result<> write_html_report(const analysis::Report& report, std::span<const analysis::Input> logs,
                           const std::string& path) {
  if (Result<> present = check_flight_page(); !present) return present;
  const std::string data =
      fmt::format(R"({{"report":{},"tracks":{},"signals":{},"entries":{}}})", to_json(report),
                  view::tracks_json(report, logs, view::SessionClock::of_all(report, logs)),
                  saved_signals_json(report), saved_entries_json(report, logs));
  DraftFile file(path);
  std::string& page = file.pending() = web::bundled_page(view::page_name).value_or("");
  page.replace(page.find(web::page_data_marker), web::page_data_marker.size(),
               as_data_element(data));
  return file.finish();
}

}  // namespace mavloom::app
