mavloom_tests(router mavloom::mavloom)
add_dependencies(router_tests mavloom)
