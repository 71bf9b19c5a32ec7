#pragma once

#include "mavloom/preflight/survey.hpp"

namespace mavloom::preflight {

/// Fills in the status, the version, the system's health and the batteries of `survey`, whose
/// settings say what to expect. It uses only frames that come from now on, and asks for each
/// message that does not. `survey` must outlive it.
service::Operation fetch_readings(service::Host& host, const service::RemoteComponent& vehicle,
                                  Survey& survey, service::Callbacks<> callbacks);

}  // namespace mavloom::preflight
