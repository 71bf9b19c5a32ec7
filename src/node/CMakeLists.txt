mavloom_layer(node USES base dialect link log monitor route schedule service signing PRIVATE fmt::fmt)
