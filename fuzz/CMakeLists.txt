option(PLIMSOLL_FUZZER "Build libFuzzer's program, with clang, instead of the replay test" OFF)

if(PLIMSOLL_FUZZER)
  find_package(nlohmann_json REQUIRED)
  # Linking these parsers' folders would build the whole planner.
  set(parsers kube/credentials.cpp kube/exec_plugin.cpp kube/kubeconfig.cpp kube/kubeconfig_files.cpp
              live/webhook_review.cpp prometheus/reply.cpp)
  list(TRANSFORM parsers PREPEND ${PROJECT_SOURCE_DIR}/src/)
  add_executable(fuzzer fuzzer.cpp targets.cpp ${parsers})
  set_source_files_properties(targets.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_link_libraries(fuzzer PRIVATE formats http absl::cleanup absl::time nlohmann_json::nlohmann_json)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
else()
  # fuzzer.cpp is here so that it is compiled and linted with the rest.
  add_executable(fuzz_replay fuzzer.cpp replay.cpp targets.cpp)
  target_compile_definitions(fuzz_replay PRIVATE PLIMSOLL_FUZZ_INPUTS="${CMAKE_CURRENT_SOURCE_DIR}/inputs")
  target_compile_options(fuzz_replay PRIVATE -O0)
  target_link_libraries(fuzz_replay PRIVATE formats http kube live prometheus)
  add_test(NAME fuzz_replay COMMAND fuzz_replay)
endif()
