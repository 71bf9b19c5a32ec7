mavloom_tests(monitor mavloom_monitor nlohmann_json::nlohmann_json)
