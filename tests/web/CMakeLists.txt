mavloom_tests(web mavloom_web nlohmann_json::nlohmann_json)
add_dependencies(web_tests mavloom)
mavloom_script_tests(web)
