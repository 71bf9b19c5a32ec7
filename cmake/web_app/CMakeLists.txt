# The web app's WebAssembly, which `make web-app` builds with toolchain.cmake. NATIVE_BUILD is an
# ordinary build tree, which has generated the messages, the dialect's table and the flight page.
cmake_minimum_required(VERSION 3.22)
project(mavloom_web_app LANGUAGES C CXX)

cmake_path(SET root NORMALIZE ${PROJECT_SOURCE_DIR}/../..)
set(CMAKE_BUILD_TYPE Release)
set(CMAKE_C_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)

include(libraries.cmake)

add_executable(engine
  ${NATIVE_BUILD}/generated/messages/message_table.cpp ${NATIVE_BUILD}/generated/pages/flight.cpp)
set_target_properties(engine PROPERTIES SUFFIX .wasm UNITY_BUILD ON UNITY_BUILD_MODE GROUP)

# add_sources(GROUP pattern... [WITHOUT regex]) compiles files below src/ as one translation unit.
# What is left out needs files, threads or a library that the page has no use for.
function(add_sources group)
  cmake_parse_arguments(arg "" WITHOUT "" ${ARGN})
  list(TRANSFORM arg_UNPARSED_ARGUMENTS PREPEND ${root}src/)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${arg_UNPARSED_ARGUMENTS})
  if(arg_WITHOUT)
    list(FILTER sources EXCLUDE REGEX "^${root}src/[a-z]+/(${arg_WITHOUT})")
  endif()
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${group})
  target_sources(engine PRIVATE ${sources})
endfunction()

add_sources(analysis_subjects analysis/subjects/*.cpp)
add_sources(analysis analysis/*.cpp WITHOUT "files/|subjects/|spectrum/|response/|forecast")
add_sources(analysis_tuning analysis/spectrum/*.cpp analysis/response/*.cpp)
add_sources(log log/*.cpp WITHOUT
  "recording/|selection/|follower|.*/writer|source/(file_source|fingerprint|regular_file)")
add_sources(report report/*.cpp)
add_sources(autopilot autopilot/*.cpp WITHOUT "command/|flight/|mission/|parameters/|setup/")
add_sources(export export/values.cpp export/text/value_text.cpp)
add_sources(dialect dialect/*.cpp WITHOUT "xml_")
add_sources(wire wire/*.cpp)
add_sources(base base/*.cpp WITHOUT "ini|text_layout")
add_sources(browser browser/*.cpp os/browser/*.cpp)

target_include_directories(engine PRIVATE ${root}include ${root}src
  ${NATIVE_BUILD}/generated/messages ${NATIVE_BUILD}/src/dialect/generated)
target_link_libraries(engine PRIVATE header_libraries archive md)

# The stack is as large as a native thread's, and lies first so that its overflow is a trap.
target_link_options(engine PRIVATE -mexec-model=reactor
  "LINKER:--strip-all,--stack-first,-z,stack-size=8388608,--max-memory=4294901760")
