mavloom_layer(service USES base wire messages PRIVATE mavloom_dialect fmt::fmt Threads::Threads)
