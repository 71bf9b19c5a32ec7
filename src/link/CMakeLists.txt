mavloom_layer(link USES base os wire autopilot log PRIVATE fmt::fmt $<BUILD_INTERFACE:Boost::headers> Threads::Threads)
