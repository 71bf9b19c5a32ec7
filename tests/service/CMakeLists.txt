mavloom_tests(service mavloom_node nlohmann_json::nlohmann_json)
