# The typed messages of definitions/all.table, and wire::builtin_messages().
include(${PROJECT_SOURCE_DIR}/cmake/messages.cmake)

_mavloom_message_library(mavloom_messages ${PROJECT_BINARY_DIR}/generated/messages mavloom builtin)
add_library(mavloom::messages ALIAS mavloom_messages)
mavloom_configure_library(mavloom_messages)
target_compile_options(mavloom_messages PRIVATE -fno-exceptions -fno-rtti)
target_link_libraries(mavloom_library INTERFACE mavloom_messages)
add_dependencies(mavloom_generated mavloom_messages_sources)
