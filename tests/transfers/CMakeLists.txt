mavloom_tests(transfers mavloom_node)
target_sources(transfers_tests PRIVATE
  ../service/support/recorded_vehicle.cpp ../service/support/virtual_link.cpp)
