#pragma once

#include <functional>
#include <optional>

#include "mavloom/service/host.hpp"
#include "mavloom/service/outcome.hpp"

namespace mavloom::node {

/// Asks `verdict` twenty times a second until it gives one. It is told when `timeout` is over, and
/// must give one then.
service::Operation wait_for_verdict(
    service::Host& host, Duration timeout,
    std::function<std::optional<service::Completion>(bool is_over)> verdict,
    service::Callbacks<> callbacks);

}  // namespace mavloom::node
