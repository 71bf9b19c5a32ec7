mavloom_tests(log mavloom_log mavloom_messages nlohmann_json::nlohmann_json)
