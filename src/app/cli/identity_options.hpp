#pragma once

#include "app/cli/command.hpp"
#include "mavloom/node/ground.hpp"

namespace mavloom::app {

/// --sysid, --compid and --station, which every command on the ground takes alike.
inline void declare_identity(Arguments& arguments, node::GroundOptions& options) {
  arguments.integer("--sysid", "N", options.address.system, 1, 255,
                    "Our system id (254, or 255 with --station)");
  arguments.integer("--compid", "N", options.address.component, 1, 255,
                    "Our component id (one that is free on the link)");
  arguments.flag("--station", options.is_station,
                 "Count as a ground station: hold off its failsafe, and set it off by leaving");
}

}  // namespace mavloom::app
