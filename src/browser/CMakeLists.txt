# cmake/web_app builds these for a browser. This target is never built: it shows them to clang-tidy.
file(GLOB sources CONFIGURE_DEPENDS *.cpp ../os/browser/*.cpp)
add_library(mavloom_browser OBJECT EXCLUDE_FROM_ALL ${sources})
mavloom_configure(mavloom_browser)
target_link_libraries(mavloom_browser PRIVATE mavloom_report)
