# Makes the library TARGET from what `mavloom-generate ARGN... ROOT` writes. HEADERS is the folder
# of its headers below ROOT.
function(_mavloom_message_library target root headers)
  cmake_parse_arguments(PARSE_ARGV 3 arg "" "DEPFILE" "")
  if(arg_DEPFILE)
    set(depfile DEPFILE ${arg_DEPFILE})
  endif()
  # The generator leaves unchanged files alone, so a stamp records that it ran.
  add_custom_command(OUTPUT ${root}/messages.stamp
    BYPRODUCTS ${root}/message_table.cpp ${root}/${headers}/messages/detail/prelude.hpp
    COMMAND mavloom::generate ${arg_UNPARSED_ARGUMENTS} ${root}
    COMMAND ${CMAKE_COMMAND} -E touch ${root}/messages.stamp
    DEPENDS mavloom::generate ${depfile}
    COMMENT "Generating the messages of ${target}" VERBATIM)
  add_custom_target(${target}_sources DEPENDS ${root}/messages.stamp)
  add_library(${target} STATIC ${root}/message_table.cpp)
  add_dependencies(${target} ${target}_sources)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${root}>)
endfunction()

# mavloom_generate_messages(TARGET XML my.xml NAMESPACE acme)
# makes the library TARGET, with the typed messages of a dialect and of all that it includes:
# <acme/messages.hpp>, <acme/messages/NAME.hpp>, and acme::message_table() in <acme/message_table.hpp>.
function(mavloom_generate_messages target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "XML;NAMESPACE" "")
  if(NOT arg_XML OR NOT arg_NAMESPACE OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "Usage: mavloom_generate_messages(TARGET XML my.xml NAMESPACE acme)")
  endif()
  cmake_path(ABSOLUTE_PATH arg_XML NORMALIZE)
  string(REPLACE "::" "/" headers ${arg_NAMESPACE})
  set(root ${CMAKE_CURRENT_BINARY_DIR}/generated/${target})
  _mavloom_message_library(${target} ${root} ${headers} messages ${arg_XML} ${arg_NAMESPACE}
    DEPFILE ${root}/messages.d)
  target_link_libraries(${target} PUBLIC mavloom::messages)
endfunction()
