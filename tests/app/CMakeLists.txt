mavloom_tests(app mavloom::mavloom nlohmann_json::nlohmann_json)
add_dependencies(app_tests mavloom)
