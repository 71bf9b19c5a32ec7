include(${CMAKE_CURRENT_LIST_DIR}/layer_rows.cmake)

# No layer is compiled while any file includes what its layer may not.
file(GLOB_RECURSE checked_files CONFIGURE_DEPENDS
  ${PROJECT_SOURCE_DIR}/src/*.[ch]pp ${PROJECT_SOURCE_DIR}/include/*.hpp)
add_custom_command(OUTPUT includes_checked.stamp
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P ${CMAKE_CURRENT_LIST_DIR}/check_includes.cmake
  COMMAND ${CMAKE_COMMAND} -E touch includes_checked.stamp
  DEPENDS ${checked_files} ${CMAKE_CURRENT_LIST_DIR}/check_includes.cmake
    ${CMAKE_CURRENT_LIST_DIR}/layer_rows.cmake
  COMMENT "Checking the layers")
add_custom_target(mavloom_check_includes DEPENDS includes_checked.stamp)

# The library as users link it: every layer below the program.
add_library(mavloom_library INTERFACE)
add_library(mavloom::mavloom ALIAS mavloom_library)

# What every target of ours is compiled with.
function(mavloom_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers
    $<$<BOOL:${MAVLOOM_WARNINGS_AS_ERRORS}>:-Werror>)
  # g++ takes merged sources for headers, and an empty std::optional for an uninitialised value.
  target_compile_options(${target} PRIVATE
    "$<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage;-Wno-maybe-uninitialized>")
  target_include_directories(${target}
    PUBLIC $<BUILD_INTERFACE:${mavloom_SOURCE_DIR}/include>
    PRIVATE ${mavloom_SOURCE_DIR}/src)
  if(MAVLOOM_SANITIZE)
    target_compile_options(${target} PRIVATE
      -fsanitize=${MAVLOOM_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    target_link_options(${target} PUBLIC -fsanitize=${MAVLOOM_SANITIZE})
  endif()
endfunction()

# A library may end up in a plugin or a ROS node, which must not slow the calls within it.
function(mavloom_configure_library target)
  mavloom_configure(${target})
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_options(${target} PRIVATE -fno-semantic-interposition)
  # A linker can then leave out what a small program never calls, though sources are merged.
  target_compile_options(${target} PRIVATE "$<$<CONFIG:Release>:-ffunction-sections;-fdata-sections>")
endfunction()

# mavloom_layer(NAME [USES layer...] [PUBLIC library...] [PRIVATE library...])
# makes mavloom_NAME from the sources in and below the current folder.
function(mavloom_layer name)
  cmake_parse_arguments(arg "" "" "USES;PUBLIC;PRIVATE" ${ARGN})
  foreach(used ${arg_USES})
    if(NOT mavloom_row_of_${used} LESS mavloom_row_of_${name})
      message(FATAL_ERROR "The layer ${name} cannot use ${used}, which is not below it.")
    endif()
  endforeach()
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(mavloom_${name} STATIC ${sources})
  add_dependencies(mavloom_${name} mavloom_check_includes)
  add_library(mavloom::${name} ALIAS mavloom_${name})
  mavloom_configure_library(mavloom_${name})
  list(TRANSFORM arg_USES PREPEND mavloom_)
  target_link_libraries(mavloom_${name} PUBLIC ${arg_USES} ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  target_link_libraries(mavloom_library INTERFACE mavloom_${name})
endfunction()

# Everything that must be generated before the sources can be read, as by clang-tidy.
add_custom_target(mavloom_generated)
