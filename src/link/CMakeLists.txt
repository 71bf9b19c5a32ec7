mavloom_layer(link USES base os wire autopilot log PRIVATE fmt::fmt Threads::Threads)
