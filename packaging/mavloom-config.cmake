include(CMakeFindDependencyMacro)
find_dependency(Threads)
find_dependency(fmt)
find_dependency(OpenSSL COMPONENTS Crypto)
find_dependency(pugixml)
find_dependency(tl-expected)

include(${CMAKE_CURRENT_LIST_DIR}/mavloom-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/mavloom-messages.cmake)
