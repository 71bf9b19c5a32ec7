add_test(NAME layers.TheBuildRefusesEachForbiddenInclude
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_includes_test.sh ${CMAKE_COMMAND} ${PROJECT_SOURCE_DIR})
