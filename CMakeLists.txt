cmake_minimum_required(VERSION 3.22)
project(mavloom VERSION 0.1.0 LANGUAGES CXX)

option(MAVLOOM_TESTS "Build the tests" OFF)
option(MAVLOOM_BENCHMARKS "Build the benchmarks with the tests" ON)
option(MAVLOOM_WARNINGS_AS_ERRORS "Stop at a compiler warning" OFF)
set(MAVLOOM_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_package(Threads REQUIRED)
find_package(Boost 1.74 REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(LibLZMA REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(pugixml REQUIRED)
find_package(tl-expected REQUIRED)

include(cmake/layers.cmake)
include(cmake/page.cmake)

# Bottom up: a layer uses only those before it.
foreach(layer base os wire signing dialect generator messages autopilot schedule log route service
    monitor link export analysis node report sim web app)
  if(EXISTS ${PROJECT_SOURCE_DIR}/src/${layer}/CMakeLists.txt)
    add_subdirectory(src/${layer})
  endif()
endforeach()

include(cmake/umbrella.cmake)
include(cmake/install.cmake)

if(MAVLOOM_TESTS OR MAVLOOM_SANITIZE MATCHES fuzzer)
  add_subdirectory(fuzz)
endif()

if(MAVLOOM_TESTS)
  enable_testing()
  add_subdirectory(tests)
  if(MAVLOOM_BENCHMARKS)
    add_subdirectory(bench)
  endif()
endif()
