mavloom_tests(app mavloom::mavloom nlohmann_json::nlohmann_json)
add_dependencies(app_tests mavloom)

# A sanitizer needs more address space than these allow.
if(NOT MAVLOOM_SANITIZE)
  mavloom_script_tests(app)
endif()
