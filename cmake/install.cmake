# `cmake --install`, the CMake package (also of the build tree), pkg-config and the Debian package.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

get_target_property(layers mavloom_library INTERFACE_LINK_LIBRARIES)
list(FILTER layers INCLUDE REGEX ^mavloom_)
foreach(layer ${layers})
  string(REPLACE mavloom_ "" name ${layer})
  set_target_properties(${layer} PROPERTIES EXPORT_NAME ${name})
endforeach()
set_target_properties(mavloom_library PROPERTIES EXPORT_NAME mavloom)

install(TARGETS mavloom mavloom-routerd)
install(TARGETS mavloom_library mavloom_generate mavloom_text_screen ${layers} EXPORT mavloom
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/ ${PROJECT_BINARY_DIR}/generated/messages/ ${PROJECT_BINARY_DIR}/generated/umbrella/
  TYPE INCLUDE FILES_MATCHING PATTERN *.hpp)
install(DIRECTORY docs TYPE DOC)
install(FILES README.md CHANGELOG.md NOTICE TYPE DOC)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/mavloom)
# The targets of the build tree also name the libraries that are only headers.
file(READ packaging/mavloom-config.cmake installed_config)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS packaging/mavloom-config.cmake)
file(CONFIGURE OUTPUT mavloom-config.cmake CONTENT [[
find_package(Boost REQUIRED)
find_package(FastFloat REQUIRED)
find_package(nlohmann_json REQUIRED)
@installed_config@]] @ONLY)
configure_file(cmake/messages.cmake mavloom-messages.cmake COPYONLY)
# Every release keeps the interfaces of those before it.
write_basic_package_version_file(mavloom-config-version.cmake COMPATIBILITY AnyNewerVersion)
export(EXPORT mavloom NAMESPACE mavloom:: FILE mavloom-targets.cmake)
install(EXPORT mavloom NAMESPACE mavloom:: FILE mavloom-targets.cmake DESTINATION ${package_folder})
install(FILES packaging/mavloom-config.cmake ${PROJECT_BINARY_DIR}/mavloom-config-version.cmake
  ${PROJECT_BINARY_DIR}/mavloom-messages.cmake DESTINATION ${package_folder})

# A static linker wants the layers top down.
list(REVERSE layers)
list(JOIN layers " -l" pkgconfig_libraries)
file(RELATIVE_PATH pkgconfig_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
configure_file(packaging/mavloom.pc.in mavloom.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/mavloom.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# These are made as they are installed: the unit names the final prefix, and the manual page and
# the completions come from the program's own table of commands.
install(CODE "
  set(program \"$<TARGET_FILE:mavloom>\")
  set(scratch \"${PROJECT_BINARY_DIR}/packaging\")
  set(unit_template \"${PROJECT_SOURCE_DIR}/packaging/mavloom.service.in\")
  set(bin_folder \"${CMAKE_INSTALL_BINDIR}\")
  set(man_folder \"${CMAKE_INSTALL_MANDIR}\")
  set(data_folder \"${CMAKE_INSTALL_DATADIR}\")")
install(SCRIPT packaging/install_generated.cmake)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_PACKAGE_CONTACT "The mavloom maintainers")
  set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "MAVLink router, inspector, log analyser and C++ library")
  set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "Everything on a MAVLink link between a drone and the ground.")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION net)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  # Only those who build against the library need these.
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
    "libarchive-dev, libexpected-dev, libfmt-dev, liblzma-dev, libpugixml-dev, libssl-dev, zlib1g-dev")
  include(CPack)
endif()
