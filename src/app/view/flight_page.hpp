#pragma once

#include <span>
#include <string>

#include "app/web/server/server.hpp"
#include "mavloom/analysis/analyze.hpp"

// The page that explains a flight: saved to a file, or served with the whole log behind it.

namespace mavloom::app {

/// Fails if the program was built with MAVLOOM_PAGE=OFF. So do the two below.
Result<> check_flight_page();

/// Writes one HTML file that needs no other. `logs` are those of `report.files`, in that order.
Result<> write_html_report(const analysis::Report& report, std::span<const analysis::Input> logs,
                           const std::string& path);

/// Reads and analyses a log, and gives the page and its JSON for `WebOption::serve`.
Result<web::Routes> viewer_routes(const std::string& log_path,
                                  const dialect::Dialect& dialect = dialect::Dialect::builtin(),
                                  const analysis::Options& options = {});

}  // namespace mavloom::app
