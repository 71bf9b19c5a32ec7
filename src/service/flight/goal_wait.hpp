#pragma once

#include <functional>
#include <memory>
#include <string>

#include "autopilot/flight/procedure.hpp"
#include "mavloom/service/host.hpp"
#include "mavloom/service/outcome.hpp"
#include "service/flight/observer.hpp"

namespace mavloom::service {

/// Waits until the vehicle's state decides a goal. The value is the goal's last words.
Operation wait_for_goal(Host& host, const Peer& peer, std::shared_ptr<SituationObserver> observer,
                        autopilot::Await wait, std::function<void(const std::string&)> on_account,
                        Callbacks<std::string> callbacks);

}  // namespace mavloom::service
