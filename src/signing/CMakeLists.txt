mavloom_layer(signing USES base wire PRIVATE OpenSSL::Crypto Threads::Threads fmt::fmt)
