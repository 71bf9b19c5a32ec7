"""Messages, raw links, the router and the simulator."""
