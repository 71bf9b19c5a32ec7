find_package(GTest REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(rapidcheck REQUIRED)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support_sources})
mavloom_configure(test_support)
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC mavloom_os mavloom_wire GTest::gmock fmt::fmt
  PRIVATE LibArchive::LibArchive)
target_compile_definitions(test_support PRIVATE
  MAVLOOM_SOURCE_DIR="${PROJECT_SOURCE_DIR}" MAVLOOM_BINARY_DIR="${PROJECT_BINARY_DIR}")
target_compile_options(test_support PUBLIC -O0) # Tests build three times faster so.

# mavloom_tests(NAME library...) makes NAME_tests from the sources in and below the current folder.
function(mavloom_tests name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_tests ${sources})
  mavloom_configure(${name}_tests)
  target_link_libraries(${name}_tests PRIVATE ${ARGN} test_support GTest::gmock_main)
  gtest_discover_tests(${name}_tests TEST_PREFIX ${name}. DISCOVERY_MODE PRE_TEST
    DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES PROPERTIES TIMEOUT 300)
endfunction()

include(GoogleTest)
file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite ${suites})
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
