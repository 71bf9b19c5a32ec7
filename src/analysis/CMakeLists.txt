mavloom_layer(analysis USES base wire autopilot log
  PRIVATE OpenSSL::Crypto Threads::Threads fmt::fmt)
