#pragma once

#include "mavloom/base/json_writer.hpp"
#include "mavloom/monitor/diagnosis.hpp"
#include "mavloom/monitor/snapshot.hpp"

namespace mavloom::monitor {

/// What `to_json` gives, as a value inside a larger document.
void write_json(base::JsonWriter& json, const Snapshot& snapshot);
void write_json(base::JsonWriter& json, const Diagnosis& diagnosis);

}  // namespace mavloom::monitor
