mavloom_layer(sim USES node PRIVATE fmt::fmt)
