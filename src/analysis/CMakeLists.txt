mavloom_layer(analysis USES base os wire dialect autopilot log
  PRIVATE Threads::Threads fmt::fmt
    $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
