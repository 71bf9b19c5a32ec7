#pragma once

#include <string>

#include "mavloom/base/json_writer.hpp"
#include "mavloom/dialect/dialect.hpp"
#include "mavloom/node/statistics.hpp"

namespace mavloom::node {

/// One object. `dialect` names the messages of the examples.
void write_json(base::JsonWriter& json, const HubStatistics& hub, const dialect::Dialect& dialect);

/// Prometheus's text format.
std::string to_metrics(const HubStatistics& hub);

/// A line a link, for a person.
std::string to_report(const HubStatistics& hub);

}  // namespace mavloom::node
