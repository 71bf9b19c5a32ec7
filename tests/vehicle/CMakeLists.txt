mavloom_tests(vehicle mavloom_node)
