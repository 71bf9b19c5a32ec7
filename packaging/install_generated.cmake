# Runs at installation, with the variables that cmake/install.cmake sets.
file(MAKE_DIRECTORY "${scratch}")

function(install_file name folder)
  cmake_path(ABSOLUTE_PATH folder BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}")
  file(INSTALL "${scratch}/${name}" DESTINATION "${folder}")
  set(CMAKE_INSTALL_MANIFEST_FILES "${CMAKE_INSTALL_MANIFEST_FILES}" PARENT_SCOPE)
endfunction()

macro(install_reference form name folder)
  execute_process(COMMAND "${program}" reference ${form} OUTPUT_FILE "${scratch}/${name}"
    COMMAND_ERROR_IS_FATAL ANY)
  install_file(${name} "${folder}")
endmacro()

install_reference(man mavloom.1 "${man_folder}/man1")
install_reference(bash mavloom "${data_folder}/bash-completion/completions")
install_reference(zsh _mavloom "${data_folder}/zsh/site-functions")
file(WRITE "${scratch}/mavloom-routerd.1" ".so man1/mavloom.1\n")
install_file(mavloom-routerd.1 "${man_folder}/man1")

# CPack stages below a prefix of its own, and the package unpacks below /usr.
string(REGEX REPLACE "^.*/_CPack_Packages/.*$" "/usr" final_prefix "${CMAKE_INSTALL_PREFIX}")
cmake_path(ABSOLUTE_PATH bin_folder BASE_DIRECTORY "${final_prefix}")
configure_file("${unit_template}" "${scratch}/mavloom.service" @ONLY)
install_file(mavloom.service lib/systemd/system)
