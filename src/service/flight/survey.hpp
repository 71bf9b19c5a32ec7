#pragma once

#include <memory>

#include "mavloom/autopilot/manoeuvre.hpp"
#include "mavloom/service/discovery/component.hpp"
#include "mavloom/service/host.hpp"
#include "mavloom/service/outcome.hpp"
#include "service/flight/observer.hpp"

namespace mavloom::service {

/// Learns what the plan of a manoeuvre depends on, and leaves it in the observer's situation.
Operation survey_situation(Host& host, const RemoteComponent& vehicle,
                           std::shared_ptr<SituationObserver> observer,
                           const autopilot::Manoeuvre& manoeuvre, Callbacks<> callbacks);

}  // namespace mavloom::service
