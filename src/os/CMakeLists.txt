mavloom_layer(os USES base PRIVATE fmt::fmt Threads::Threads)
