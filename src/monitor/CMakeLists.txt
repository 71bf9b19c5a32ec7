mavloom_layer(monitor USES base wire dialect messages schedule PRIVATE fmt::fmt)
