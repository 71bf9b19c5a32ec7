mavloom_layer(autopilot USES base wire messages PRIVATE fmt::fmt)
