mavloom_tests(ground mavloom_node nlohmann_json::nlohmann_json)
add_dependencies(ground_tests mavloom)
