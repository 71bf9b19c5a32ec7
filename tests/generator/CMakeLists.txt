mavloom_tests(generator mavloom_dialect)
target_compile_definitions(generator_tests PRIVATE MAVLOOM_GENERATOR="$<TARGET_FILE:mavloom_generate>")
add_dependencies(generator_tests mavloom_generate)
