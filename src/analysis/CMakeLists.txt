mavloom_layer(analysis USES base os wire dialect autopilot log
  PRIVATE Threads::Threads fmt::fmt
    $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

# analyser_version() is a hash of all that decides a report. It is an object file of its own, so a
# change compiles nothing else.
set(patterns definitions/*.table src/analysis/*.cmake)
foreach(layer analysis autopilot base dialect generator log messages wire)
  list(APPEND patterns src/${layer}/*.[ch]pp include/mavloom/${layer}/*.hpp)
endforeach()
list(TRANSFORM patterns PREPEND ${PROJECT_SOURCE_DIR}/)
file(GLOB_RECURSE hashed RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS ${patterns})
list(SORT hashed)
list(JOIN hashed "\n" hashed_lines)
set(hashed_list ${CMAKE_CURRENT_BINARY_DIR}/hashed_sources.txt)
file(CONFIGURE OUTPUT ${hashed_list} CONTENT "@hashed_lines@\n" @ONLY)
list(TRANSFORM hashed PREPEND ${PROJECT_SOURCE_DIR}/)

set(version_source ${PROJECT_BINARY_DIR}/generated/analysis/version.cpp)
add_custom_command(OUTPUT ${version_source}
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DLIST=${hashed_list}
    -DOUTPUT=${version_source} -P ${CMAKE_CURRENT_SOURCE_DIR}/hash_sources.cmake
  DEPENDS ${hashed} ${hashed_list}
  COMMENT "Hashing the analyser's sources"
  VERBATIM)
target_sources(mavloom_analysis PRIVATE ${version_source})
set_source_files_properties(${version_source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
