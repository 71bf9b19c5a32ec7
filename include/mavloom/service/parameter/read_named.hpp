#pragma once

#include <string>
#include <vector>

#include "mavloom/service/parameter/client.hpp"

namespace mavloom::service {

/// Reads a few dozen parameters, several at a time. On a radio that is much quicker than a
/// download, or than one `ParameterClient::get` after another. The value leaves out those that the
/// component lacks.
///
/// ArduPilot is silent about a name that it lacks. Such a name is asked for until, at the loss that
/// the other answers show, there is less than one chance in 10,000 that all its answers were lost.
Operation read_named_parameters(Host& host, const RemoteComponent& component,
                                const std::vector<std::string>& names,
                                Callbacks<std::vector<Parameter>> callbacks);

}  // namespace mavloom::service
