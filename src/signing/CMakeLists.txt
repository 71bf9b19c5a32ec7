mavloom_layer(signing USES base os wire PRIVATE Threads::Threads fmt::fmt)
