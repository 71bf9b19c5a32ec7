mavloom_tests(analysis mavloom::mavloom nlohmann_json::nlohmann_json)
add_dependencies(analysis_tests mavloom)
