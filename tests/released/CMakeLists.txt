mavloom_tests(released mavloom::mavloom nlohmann_json::nlohmann_json)
add_dependencies(released_tests mavloom)
