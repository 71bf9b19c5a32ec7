# All that needs Node: the pages, which are embedded in the library, and the tests written for it.
option(MAVLOOM_PAGE "Build the web pages, which takes Node and npm" ${PROJECT_IS_TOP_LEVEL})

# mavloom_embed_page(TARGET NAME) gives TARGET the function mavloom::embedded::NAME_page(). It returns
# the page made from web/src/NAME, or an empty text if MAVLOOM_PAGE is off. The page is an object
# file of its own, so only a program that shows it carries it.
function(mavloom_embed_page target name)
  if(MAVLOOM_PAGE)
    set(source ${PROJECT_BINARY_DIR}/generated/pages/${name}.cpp)
    set_source_files_properties(${source} PROPERTIES GENERATED ON)
    add_dependencies(${target} mavloom_pages)
  else()
    set(source ${PROJECT_BINARY_DIR}/generated/no_pages/${name}.cpp)
    file(CONFIGURE OUTPUT ${source} CONTENT [[
#include <string_view>

namespace mavloom::embedded {
std::string_view @name@_page() { return {}; }
}
]] @ONLY)
  endif()
  target_sources(${target} PRIVATE ${source})
  set_source_files_properties(${source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

# mavloom_script_tests(NAME) registers each *.test.js of the current folder with ctest.
function(mavloom_script_tests name)
  if(NOT MAVLOOM_PAGE)
    message(STATUS "MAVLOOM_PAGE is off: the scripts of tests/${name} are left out")
    return()
  endif()
  file(GLOB scripts CONFIGURE_DEPENDS *.test.js)
  foreach(script ${scripts})
    cmake_path(GET script STEM stem)
    add_test(NAME ${name}.${stem} COMMAND ${MAVLOOM_NODE} --test-reporter=tap ${script})
    set_tests_properties(${name}.${stem} PROPERTIES
      ENVIRONMENT MAVLOOM_BUILD=${PROJECT_BINARY_DIR} TIMEOUT 300
      SKIP_REGULAR_EXPRESSION "# pass 0.# fail 0.# cancelled 0")
  endforeach()
endfunction()

if(NOT MAVLOOM_PAGE)
  return()
endif()

find_program(MAVLOOM_NODE NAMES node nodejs)
find_program(MAVLOOM_NPM npm)
if(NOT MAVLOOM_NODE OR NOT MAVLOOM_NPM)
  message(FATAL_ERROR "The web pages need Node 18 or later, and npm. Install them, or build "
    "without the pages: -DMAVLOOM_PAGE=OFF")
endif()

# mavloom_npm(STAMP argument...) runs npm, unless STAMP is a copy of the current lock file. `npm ci`
# empties node_modules, so the stamps inside it say what it holds, whichever build tree made them.
function(mavloom_npm stamp)
  add_custom_command(OUTPUT ${stamp}
    COMMAND ${CMAKE_COMMAND} -E compare_files package-lock.json ${stamp} ||
      ${MAVLOOM_NPM} ${ARGN} --ignore-scripts --prefer-offline --loglevel=error
    COMMAND ${CMAKE_COMMAND} -E copy package-lock.json ${stamp}
    DEPENDS ${PROJECT_SOURCE_DIR}/package-lock.json
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    COMMENT "Installing npm packages into node_modules")
endfunction()

set(page_stamp ${PROJECT_SOURCE_DIR}/node_modules/.for-pages)
mavloom_npm(${page_stamp} ci --omit=dev)

file(GLOB_RECURSE page_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/web/src/*)
set(pages_folder ${PROJECT_BINARY_DIR}/generated/pages)
set(embedded_pages ${pages_folder}/flight.cpp ${pages_folder}/live.cpp)
add_custom_command(OUTPUT ${embedded_pages}
  COMMAND ${MAVLOOM_NODE} web/bundle.js ${pages_folder}
  DEPENDS ${page_stamp} ${page_sources} ${PROJECT_SOURCE_DIR}/web/bundle.js
    ${PROJECT_SOURCE_DIR}/web/page.js
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  COMMENT "Bundling the web pages")
add_custom_target(mavloom_pages DEPENDS ${embedded_pages})

if(MAVLOOM_TESTS)
  set(tools_stamp ${PROJECT_SOURCE_DIR}/node_modules/.for-tests)
  mavloom_npm(${tools_stamp} install --no-save --include=dev)
  add_custom_target(mavloom_node_tools ALL DEPENDS ${tools_stamp})
  add_dependencies(mavloom_node_tools mavloom_pages)
endif()
