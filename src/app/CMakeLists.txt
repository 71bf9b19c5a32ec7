# What `mavloom` and `mavloom-routerd` both have. It handles no frame, so it is built to be small.
set(router_sources cli/console.cpp cli/exit_status.cpp commands/route/router_process.cpp
  commands/route/spooler.cpp routerd/routerd.cpp routerd/routerd_flags.cpp)
add_library(mavloom_router_process STATIC ${router_sources})
mavloom_configure(mavloom_router_process)
target_link_libraries(mavloom_router_process PUBLIC mavloom::node fmt::fmt)
target_compile_definitions(mavloom_router_process PUBLIC MAVLOOM_VERSION="${PROJECT_VERSION}")

target_compile_options(mavloom_router_process PRIVATE $<$<CONFIG:Release>:-Os>)

add_subdirectory(routerd)

file(GLOB_RECURSE sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *.cpp)
list(REMOVE_ITEM sources ${router_sources})
list(FILTER sources EXCLUDE REGEX ^routerd/)
add_executable(mavloom ${sources})
mavloom_configure(mavloom)
set_target_properties(mavloom PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(mavloom PRIVATE mavloom_router_process mavloom::mavloom mavloom::text_screen
  CLI11::CLI11 nlohmann_json::nlohmann_json)
# CLI11 runs once, and then only takes up the router's memory.
set_source_files_properties(cli/command_line.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-Os>)
add_dependencies(mavloom mavloom-routerd)
