mavloom_tests(preflight mavloom::mavloom nlohmann_json::nlohmann_json)
add_dependencies(preflight_tests mavloom)
