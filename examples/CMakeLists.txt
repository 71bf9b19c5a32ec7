# Builds by itself against an installed mavloom, and as part of mavloom's tests.
cmake_minimum_required(VERSION 3.22)
project(mavloom_examples LANGUAGES CXX)

if(NOT TARGET mavloom::mavloom)
  find_package(mavloom REQUIRED)
endif()

foreach(example
    fly_square read_telemetry payload upload_mission custom_dialect embed_router read_log_column)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE mavloom::mavloom)
endforeach()

mavloom_generate_messages(sprayer_messages XML sprayer.xml NAMESPACE sprayer)
target_link_libraries(custom_dialect PRIVATE sprayer_messages)
