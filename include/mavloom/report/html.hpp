#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "mavloom/analysis/analyze.hpp"
#include "mavloom/base/result.hpp"

// A flight's report as one HTML file that needs no other file, and no network.

namespace mavloom::reports {

/// Whether a report tells where the flight took place, and in which folders its logs were.
/// docs/viewer.md lists what is left out.
enum class ReportLocation : std::uint8_t { left_out, included };

/// Makes the file's text: the flight page with `report_data_json` inside.
///
///     const auto findings = analysis::analyze(log);
///     const auto html = reports::html_report(*findings, {&log, 1});
///
/// `logs` are those of `report.files`, in that order, and each is read again. It fails if one has
/// changed, or as `check_flight_page` does.
Result<std::string> html_report(const analysis::Report& report,
                                std::span<const analysis::Input> logs,
                                ReportLocation location = ReportLocation::left_out);

/// The same text piece by piece. A report that is moved in needs no copy. If this fails, what the
/// sink was given must be thrown away.
[[nodiscard]] Result<> write_html_report(analysis::Report report,
                                         std::span<const analysis::Input> logs,
                                         ReportLocation location, const analysis::TextSink& sink);

/// The data of that file, for a page of one's own: the report, thinned tracks and signals, and the
/// records that the report quotes. Round each cause and accident, a signal has every point and its
/// record, and lists those spans as "exact". It does not need the flight page.
Result<std::string> report_data_json(const analysis::Report& report,
                                     std::span<const analysis::Input> logs,
                                     ReportLocation location = ReportLocation::left_out);

/// Tells from a file's first 64 KiB whether `html_report` made it, in this release or an earlier.
bool is_html_report(std::string_view start);

/// The flight page without data. When it is served, it asks the questions of flight_data.hpp at
/// `/api/QUESTION`. The text lives as long as the program, and is empty with MAVLOOM_PAGE=OFF.
std::string_view flight_page();

/// Fails, saying why, if the library was built without the flight page.
Result<> check_flight_page();

}  // namespace mavloom::reports
