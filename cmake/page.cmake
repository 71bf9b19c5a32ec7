# All that needs Node: the pages, which are bundled into the program, and the tests written for it.
option(MAVLOOM_PAGE "Build the web pages, which takes Node and npm" ${PROJECT_IS_TOP_LEVEL})

add_library(mavloom_pages STATIC)
mavloom_configure(mavloom_pages)
set_target_properties(mavloom_pages PROPERTIES UNITY_BUILD OFF)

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
  target_sources(mavloom_pages PRIVATE ${PROJECT_SOURCE_DIR}/web/no_pages.cpp)
  return()
endif()

find_program(MAVLOOM_NODE NAMES node nodejs)
find_program(MAVLOOM_NPM npm)
if(NOT MAVLOOM_NODE OR NOT MAVLOOM_NPM)
  message(FATAL_ERROR "The web pages need Node 18 or later, and npm. Install them, or build "
    "without the pages: -DMAVLOOM_PAGE=OFF")
endif()

# mavloom_npm(STAMP argument...) runs npm, unless STAMP is a copy of today's lock file. `npm ci`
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
add_custom_command(OUTPUT ${pages_folder}/pages.cpp
  COMMAND ${MAVLOOM_NODE} web/bundle.js ${pages_folder}
  DEPENDS ${page_stamp} ${page_sources} ${PROJECT_SOURCE_DIR}/web/bundle.js
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  COMMENT "Bundling the web pages")
target_sources(mavloom_pages PRIVATE ${pages_folder}/pages.cpp)

if(MAVLOOM_TESTS)
  set(tools_stamp ${PROJECT_SOURCE_DIR}/node_modules/.for-tests)
  mavloom_npm(${tools_stamp} install --no-save --include=dev)
  add_custom_target(mavloom_node_tools ALL DEPENDS ${tools_stamp})
  add_dependencies(mavloom_node_tools mavloom_pages)
endif()
