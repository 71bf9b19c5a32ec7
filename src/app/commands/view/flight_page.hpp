#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "app/web/server/server.hpp"
#include "mavloom/analysis/analyze.hpp"

// The page that explains a flight: saved to a file, or served with the whole log behind it.

namespace mavloom::app {

/// Fails if the program was built with MAVLOOM_PAGE=OFF. So do those below.
Result<> check_flight_page();

/// Whether a report tells where the flight took place, and in which folders its logs were.
enum class ReportLocation : std::uint8_t { left_out, included };

/// One HTML file that needs no other. `logs` are those of `report.files`, in that order. It fails
/// if one of them has changed.
Result<std::string> html_report(const analysis::Report& report,
                                std::span<const analysis::Input> logs,
                                ReportLocation location = ReportLocation::left_out);

/// Whether a file that begins so was made by `html_report`, of this release or an earlier one.
bool is_html_report(std::string_view start);

/// Writes it without the location, and in place of nothing but an earlier report.
Result<> write_html_report(const analysis::Report& report, std::span<const analysis::Input> logs,
                           const std::string& path);

/// Reads and analyses a log, and gives the page and its JSON for `WebOption::serve`.
Result<web::Routes> viewer_routes(const std::string& log_path,
                                  const dialect::Dialect& dialect = dialect::Dialect::builtin(),
                                  const analysis::Options& options = {});

/// The same for a log that is open. Once it has changed, every answer is that error.
Result<web::Routes> viewer_routes(const analysis::Input& log, const analysis::Options& options);

}  // namespace mavloom::app
