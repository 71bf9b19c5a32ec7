mavloom_tests(export mavloom_export nlohmann_json::nlohmann_json)
