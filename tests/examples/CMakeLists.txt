add_subdirectory(${PROJECT_SOURCE_DIR}/examples ${PROJECT_BINARY_DIR}/examples)
add_dependencies(mavloom_generated sprayer_messages_sources)
get_property(examples DIRECTORY ${PROJECT_SOURCE_DIR}/examples PROPERTY BUILDSYSTEM_TARGETS)
foreach(example ${examples})
  get_target_property(kind ${example} TYPE)
  if(kind STREQUAL EXECUTABLE)
    mavloom_configure(${example})
    target_compile_options(${example} PRIVATE -O0)
  endif()
endforeach()

mavloom_tests(examples)
add_dependencies(examples_tests mavloom ${examples})

# It needs a board to run, but compiles anywhere, which keeps it linted.
file(GLOB firmware_sources ${PROJECT_SOURCE_DIR}/examples/firmware/*.cpp)
add_library(example_firmware OBJECT ${firmware_sources})
mavloom_configure(example_firmware)
target_link_libraries(example_firmware PRIVATE mavloom_schedule)

if(NOT MAVLOOM_SANITIZE)
  add_test(NAME examples.BuildAgainstAnInstallation
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/installation_test.sh ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
  set_tests_properties(examples.BuildAgainstAnInstallation PROPERTIES TIMEOUT 600)
endif()
