mavloom_layer(log USES base os wire messages dialect autopilot
  PRIVATE fmt::fmt Threads::Threads $<BUILD_INTERFACE:FastFloat::fast_float>)
