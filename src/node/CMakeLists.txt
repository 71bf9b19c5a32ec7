mavloom_layer(node USES base os dialect link log monitor route schedule service signing PRIVATE fmt::fmt Threads::Threads)
