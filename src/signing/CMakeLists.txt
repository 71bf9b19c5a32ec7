mavloom_layer(signing USES base os wire PRIVATE OpenSSL::Crypto Threads::Threads fmt::fmt)
