mavloom_layer(log USES base wire dialect PRIVATE fmt::fmt Threads::Threads)
