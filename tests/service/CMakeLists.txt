mavloom_tests(service mavloom_service nlohmann_json::nlohmann_json)
