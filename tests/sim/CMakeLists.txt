mavloom_tests(sim mavloom::mavloom nlohmann_json::nlohmann_json)
add_dependencies(sim_tests mavloom)
mavloom_script_tests(sim)
