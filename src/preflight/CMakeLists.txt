mavloom_layer(preflight USES analysis node PRIVATE fmt::fmt)
