mavloom_tests(node mavloom::mavloom nlohmann_json::nlohmann_json)
