mavloom_layer(base PUBLIC tl::expected PRIVATE fmt::fmt $<BUILD_INTERFACE:Boost::headers>)
