# The headers are the same for every system. Each system has a folder that implements them.
mavloom_layer(os USES base
  PRIVATE fmt::fmt OpenSSL::Crypto Threads::Threads $<BUILD_INTERFACE:Boost::headers>)
get_target_property(sources mavloom_os SOURCES)
list(FILTER sources EXCLUDE REGEX "/text_screen.cpp$|/src/os/browser/")
if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
  list(FILTER sources EXCLUDE REGEX /src/os/linux/)
endif()
set_target_properties(mavloom_os PROPERTIES SOURCES "${sources}")

# A static library gives a program only the objects that it uses. These stay objects of their own,
# so that a program that only reads files, such as the generator, needs no OpenSSL or Asio.
set_source_files_properties(posix/asio_poller.cpp posix/crypto.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# The kernel's header for serial lines clashes with the C library's, which the terminal uses.
set_source_files_properties(posix/serial_port.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# This is a library of its own, so that programs without a full-screen view need no ncurses.
set(CURSES_NEED_NCURSES TRUE)
set(CURSES_NEED_WIDE TRUE)
find_package(Curses REQUIRED)
add_library(mavloom_text_screen STATIC posix/text_screen.cpp)
add_library(mavloom::text_screen ALIAS mavloom_text_screen)
set_target_properties(mavloom_text_screen PROPERTIES EXPORT_NAME text_screen)
mavloom_configure_library(mavloom_text_screen)
target_include_directories(mavloom_text_screen SYSTEM PRIVATE ${CURSES_INCLUDE_DIRS})
target_link_libraries(mavloom_text_screen PUBLIC mavloom_os PRIVATE ${CURSES_LIBRARIES})
