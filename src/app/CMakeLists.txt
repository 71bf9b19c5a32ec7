file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(mavloom ${sources})
mavloom_configure(mavloom)
set_target_properties(mavloom PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(mavloom PRIVATE mavloom::mavloom mavloom::text_screen CLI11::CLI11 fmt::fmt)
target_compile_definitions(mavloom PRIVATE MAVLOOM_VERSION="${PROJECT_VERSION}")
# CLI11 runs once, and then only takes up the router's memory.
set_source_files_properties(cli/command_line.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-Os>)
add_custom_command(TARGET mavloom POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E create_symlink mavloom ${PROJECT_BINARY_DIR}/mavloom-routerd)
find_package(nlohmann_json REQUIRED)
target_link_libraries(mavloom PRIVATE nlohmann_json::nlohmann_json)
