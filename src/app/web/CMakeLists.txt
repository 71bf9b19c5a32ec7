# The server is a library of its own, so that its tests do not compile Boost.Beast again.
file(GLOB server_sources CONFIGURE_DEPENDS server/*.cpp)
add_library(mavloom_web_server STATIC ${server_sources})
mavloom_configure(mavloom_web_server)
target_link_libraries(mavloom_web_server
  PUBLIC mavloom_os PRIVATE Boost::boost fmt::fmt OpenSSL::Crypto Threads::Threads)
target_link_libraries(mavloom PRIVATE mavloom_pages mavloom_web_server)
