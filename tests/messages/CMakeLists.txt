mavloom_generate_messages(acme_messages XML acme.xml NAMESPACE acme::link)
mavloom_configure(acme_messages)
add_dependencies(mavloom_generated acme_messages_sources)

mavloom_tests(messages mavloom_dialect mavloom_messages acme_messages)

# Every typed message must compile as firmware would compile it.
set_source_files_properties(typed_codecs.cpp PROPERTIES
  COMPILE_OPTIONS "-fno-exceptions;-fno-rtti;-Wconversion")
