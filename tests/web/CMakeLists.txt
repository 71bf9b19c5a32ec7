mavloom_tests(web mavloom_web_server nlohmann_json::nlohmann_json)
add_dependencies(web_tests mavloom)
mavloom_script_tests(web)
