#pragma once

#include <string>

#include "mavloom/base/json_writer.hpp"
#include "mavloom/dialect/dialect.hpp"
#include "mavloom/node/statistics.hpp"

namespace mavloom::node {

/// Writes one JSON object. `dialect` names the messages given as examples of dropped frames.
void write_json(base::JsonWriter& json, const HubStatistics& hub, const dialect::Dialect& dialect);

/// The counters in Prometheus's text format.
std::string to_metrics(const HubStatistics& hub);

/// One line for each link, for a person to read.
std::string to_report(const HubStatistics& hub);

}  // namespace mavloom::node
