mavloom_tests(vehicle mavloom_node nlohmann_json::nlohmann_json)
add_dependencies(vehicle_tests mavloom)
