# Routing is tested through a hub in virtual time, as that is how frames reach it.
mavloom_tests(route mavloom_node)
