#pragma once

#include "log/recording/disk.hpp"
#include "mavloom/node/flight_stack_log.hpp"

namespace mavloom::node {

/// Does what `FlightStackLog::start` does, on the given disk.
Result<std::unique_ptr<FlightStackLog>> start_flight_stack_log(
    Hub& hub, const FlightStackLogConfig& config, std::function<void(const Notice&)> on_notice,
    std::unique_ptr<log::Disk> disk);

}  // namespace mavloom::node
