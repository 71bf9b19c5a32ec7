mavloom_tests(link mavloom_link mavloom_messages)

# The UDP tests take both paths by themselves.
add_test(NAME link.PortablePath COMMAND link_tests --gtest_filter=SystemLoopTest.*:TcpTest.*:SerialTest.*)
set_tests_properties(link.PortablePath PROPERTIES ENVIRONMENT MAVLOOM_TEST_PORTABLE=1 TIMEOUT 300)
