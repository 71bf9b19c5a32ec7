mavloom_layer(sim USES analysis node PRIVATE fmt::fmt)
