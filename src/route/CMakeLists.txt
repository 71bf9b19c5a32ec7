mavloom_layer(route USES base schedule PRIVATE fmt::fmt)
