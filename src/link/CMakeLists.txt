mavloom_layer(link USES base wire log PRIVATE fmt::fmt Boost::headers Threads::Threads)
