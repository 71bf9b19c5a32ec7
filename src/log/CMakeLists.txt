mavloom_layer(log USES base wire messages dialect autopilot PRIVATE fmt::fmt Threads::Threads)
