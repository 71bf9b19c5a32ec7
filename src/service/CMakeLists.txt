mavloom_layer(service USES base os wire messages autopilot
  PRIVATE mavloom_dialect fmt::fmt $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> Threads::Threads)
