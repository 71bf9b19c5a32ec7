add_executable(mavloom-routerd main.cpp without_archives.cpp)
mavloom_configure(mavloom-routerd)
set_target_properties(mavloom-routerd PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Loading the shared libraries of C++ and OpenSSL takes 3 MB of memory, for the few functions that
# the router calls. Debian has static ones, and other systems may not.
find_library(MAVLOOM_STATIC_CRYPTO libcrypto.a)
find_library(MAVLOOM_STATIC_LZMA liblzma.a)
find_library(MAVLOOM_STATIC_PUGIXML libpugixml.a)
if(MAVLOOM_SANITIZE OR NOT (MAVLOOM_STATIC_CRYPTO AND MAVLOOM_STATIC_LZMA AND MAVLOOM_STATIC_PUGIXML))
  target_link_libraries(mavloom-routerd PRIVATE mavloom_router_process)
  return()
endif()

target_sources(mavloom-routerd PRIVATE compiled_fmt.cpp)
set_source_files_properties(compiled_fmt.cpp PROPERTIES COMPILE_OPTIONS "-Os;-ffunction-sections")
target_include_directories(mavloom-routerd SYSTEM PRIVATE
  $<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES>)
# Sorting by name puts a namespace's code together, so that fewer pages hold what runs.
target_link_options(mavloom-routerd PRIVATE -static-libstdc++ -static-libgcc
  LINKER:--gc-sections,--sort-section=name)
# A linker may pack relocations that the system's C library, before glibc 2.36, cannot load.
if(NOT CMAKE_CROSSCOMPILING)
  include(CheckSourceRuns)
  set(CMAKE_REQUIRED_LINK_OPTIONS LINKER:-z,pack-relative-relocs,--fatal-warnings)
  check_source_runs(CXX "int main() {}" MAVLOOM_LOADS_PACKED_RELOCATIONS)
  if(MAVLOOM_LOADS_PACKED_RELOCATIONS)
    target_link_options(mavloom-routerd PRIVATE LINKER:-z,pack-relative-relocs)
  endif()
endif()
# The layers are named as files, since their targets would bring the shared libraries with them.
foreach(layer router_process node link log monitor route service schedule autopilot messages signing
    dialect wire os base)
  add_dependencies(mavloom-routerd mavloom_${layer})
  target_link_libraries(mavloom-routerd PRIVATE $<TARGET_FILE:mavloom_${layer}>)
endforeach()
target_link_libraries(mavloom-routerd PRIVATE tl::expected Threads::Threads
  ${MAVLOOM_STATIC_CRYPTO} ${MAVLOOM_STATIC_LZMA} ${MAVLOOM_STATIC_PUGIXML})
