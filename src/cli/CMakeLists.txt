find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

plimsoll_folder(
  USES model verify cost forecast policies planner control sim formats prometheus kube live report demo
  LIBRARIES absl::cleanup absl::strings absl::time CLI11::CLI11 fmt::fmt TBB::tbb
  TEST_USES nlohmann_json::nlohmann_json)
set_source_files_properties(commands.cpp PROPERTIES COMPILE_DEFINITIONS PLIMSOLL_VERSION="${PROJECT_VERSION}")
set_source_files_properties(simulate_test.cpp PROPERTIES COMPILE_DEFINITIONS PLIMSOLL_EXAMPLES="${PROJECT_SOURCE_DIR}/examples")

add_executable(plimsoll main.cpp)
target_link_libraries(plimsoll PRIVATE cli)
set_target_properties(plimsoll PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
