mavloom_layer(monitor USES base wire dialect messages autopilot schedule PRIVATE fmt::fmt)
