mavloom_tests(report mavloom_report nlohmann_json::nlohmann_json)
