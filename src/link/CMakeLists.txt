mavloom_layer(link USES base PRIVATE fmt::fmt Boost::headers Threads::Threads)
