mavloom_tests(wire mavloom_wire)
