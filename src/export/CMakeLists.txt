mavloom_layer(export USES base os wire dialect log PRIVATE fmt::fmt)
