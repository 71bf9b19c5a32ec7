mavloom_layer(analysis USES base wire autopilot log
  PRIVATE mavloom_service OpenSSL::Crypto Threads::Threads fmt::fmt)
