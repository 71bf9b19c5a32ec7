mavloom_tests(base mavloom_base)
