mavloom_tests(shaping mavloom_node)
