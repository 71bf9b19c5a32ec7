mavloom_layer(analysis USES base wire PRIVATE fmt::fmt)
