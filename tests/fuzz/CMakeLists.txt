mavloom_tests(fuzz fuzz_targets)
