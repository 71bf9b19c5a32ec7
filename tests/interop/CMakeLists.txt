add_executable(interop_peer peer.cpp)
mavloom_configure(interop_peer)
target_link_libraries(interop_peer PRIVATE mavloom_node fmt::fmt)
mavloom_script_tests(interop)
