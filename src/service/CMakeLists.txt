mavloom_layer(service USES base wire messages autopilot
  PRIVATE mavloom_dialect mavloom_os fmt::fmt pugixml::pugixml Threads::Threads
  $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

# These stay separate objects, so that a program that calls none of them links nothing of os.
file(GLOB disk_sources CONFIGURE_DEPENDS disk/*.cpp)
set_source_files_properties(${disk_sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
