file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(mavloom_generate ${sources})
add_executable(mavloom::generate ALIAS mavloom_generate)
mavloom_configure(mavloom_generate)
target_link_libraries(mavloom_generate PRIVATE mavloom_dialect fmt::fmt)
set_target_properties(mavloom_generate PROPERTIES
  OUTPUT_NAME mavloom-generate EXPORT_NAME generate RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# It uses only the files of os, and so does not load the OpenSSL that os names.
target_link_options(mavloom_generate PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--as-needed>)
