# <mavloom/mavloom.hpp> lists every public header, so that none can be forgotten.
file(GLOB_RECURSE public_headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/include
  ${PROJECT_SOURCE_DIR}/include/*.hpp)
list(APPEND public_headers mavloom/messages.hpp)
list(TRANSFORM public_headers REPLACE "(.+)" "#include \"\\1\"")
list(JOIN public_headers "\n" includes)
file(CONFIGURE OUTPUT generated/umbrella/mavloom/mavloom.hpp CONTENT [[
#pragma once

// All of mavloom. Single headers compile faster.

#define MAVLOOM_VERSION_MAJOR @PROJECT_VERSION_MAJOR@
#define MAVLOOM_VERSION_MINOR @PROJECT_VERSION_MINOR@

@includes@
]] @ONLY)
target_include_directories(mavloom_library INTERFACE
  $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/generated/umbrella>)
