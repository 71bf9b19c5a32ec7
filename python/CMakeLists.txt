# The module mavloom._core, built as any user's program would be: on the public headers alone.
cmake_minimum_required(VERSION 3.22)
project(mavloom_python LANGUAGES CXX)

set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG" CACHE STRING "" FORCE)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
option(CMAKE_UNITY_BUILD "Merge translation units" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 16 CACHE STRING "How many sources are merged")

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

# `make python` names the build tree that already holds the library. A plain `pip install` builds it.
if(mavloom_DIR)
  find_package(mavloom REQUIRED)
else()
  find_program(MAVLOOM_NODE NAMES node nodejs)
  find_program(MAVLOOM_NPM npm)
  if(MAVLOOM_NODE AND MAVLOOM_NPM)
    option(MAVLOOM_PAGE "Build the report's page" ON)
  else()
    message(WARNING "Without Node and npm, this package will do everything but the report's page.")
  endif()
  # A conda environment on the PATH holds some of the libraries, and must not be mixed with the system's.
  set(CMAKE_FIND_USE_SYSTEM_ENVIRONMENT_PATH OFF)
  add_subdirectory(.. library EXCLUDE_FROM_ALL)
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS bindings/*.cpp)
nanobind_add_module(_core NB_STATIC NOMINSIZE NB_SUPPRESS_WARNINGS NB_DOMAIN mavloom ${sources})
target_include_directories(_core PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_options(_core PRIVATE -Wall -Wextra -Wno-missing-field-initializers
  $<$<BOOL:${MAVLOOM_WARNINGS_AS_ERRORS}>:-Werror>
  "$<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage;-Wno-maybe-uninitialized>")
target_link_libraries(_core PRIVATE mavloom::sim mavloom::report mavloom::preflight mavloom::export
  mavloom::node)
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  # Other modules in the process may hold other versions of what the library has inlined.
  target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)
endif()

nanobind_add_stub(core_stub MODULE _core OUTPUT _core.pyi INCLUDE_PRIVATE
  PYTHON_PATH $<TARGET_FILE_DIR:_core> DEPENDS _core)

install(TARGETS _core LIBRARY DESTINATION mavloom COMPONENT python)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/_core.pyi DESTINATION mavloom COMPONENT python)
