mavloom_tests(report mavloom_report mavloom_export mavloom_messages nlohmann_json::nlohmann_json fmt::fmt)
