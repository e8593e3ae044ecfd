find_package(nlohmann_json REQUIRED)

plimsoll_folder(USES model LIBRARIES absl::strings fmt::fmt nlohmann_json::nlohmann_json)

# The HTML page's files are embedded by the assembler, which tells the build nothing of them.
find_file(CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js REQUIRED)
file(GLOB page_files CONFIGURE_DEPENDS html/*.html html/*.css html/*.js)
set_source_files_properties(
  html/assets.cpp PROPERTIES
  COMPILE_DEFINITIONS "PLIMSOLL_HTML_FOLDER=\"${CMAKE_CURRENT_SOURCE_DIR}/html\";PLIMSOLL_CHART_JS=\"${CHART_JS}\""
  OBJECT_DEPENDS "${page_files};${CHART_JS}")
