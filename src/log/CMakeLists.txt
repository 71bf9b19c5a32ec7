mavloom_layer(log USES base PRIVATE fmt::fmt Threads::Threads)
