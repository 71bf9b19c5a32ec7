mavloom_layer(analysis USES base os wire autopilot log
  PRIVATE OpenSSL::Crypto Threads::Threads fmt::fmt)
