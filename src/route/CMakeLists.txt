mavloom_layer(route USES base autopilot schedule PRIVATE fmt::fmt)
