mavloom_tests(link mavloom_link)
