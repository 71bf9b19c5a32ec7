# Of `wire` this layer uses only headers, so that the generator, which `wire` waits for, can link it.
mavloom_layer(dialect USES base os PRIVATE fmt::fmt pugixml::pugixml)

set(table_file ${PROJECT_SOURCE_DIR}/definitions/all.table)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${table_file})
file(READ ${table_file} table)
file(CONFIGURE OUTPUT generated/builtin_table.inc CONTENT "R\"table(@table@)table\"\n" @ONLY)
target_include_directories(mavloom_dialect PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_compile_options(mavloom_dialect PRIVATE -Wno-overlength-strings)
