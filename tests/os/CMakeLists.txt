mavloom_tests(os mavloom_os)
