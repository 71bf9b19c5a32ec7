# A program for each file. They are built with the tests, so that they cannot rot.
add_custom_target(mavloom_benchmarks)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source ${sources})
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  mavloom_configure(${name})
  target_link_libraries(${name} PRIVATE mavloom::mavloom fmt::fmt)
  add_dependencies(mavloom_benchmarks ${name})
endforeach()

target_sources(transfer_bench PRIVATE ../tests/service/support/virtual_link.cpp)
target_include_directories(transfer_bench PRIVATE ../tests)
