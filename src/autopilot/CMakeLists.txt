mavloom_layer(autopilot USES base wire messages
  PRIVATE fmt::fmt LibLZMA::LibLZMA pugixml::pugixml $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
