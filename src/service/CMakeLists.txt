mavloom_layer(service USES base wire messages autopilot
  PRIVATE mavloom_dialect fmt::fmt $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
