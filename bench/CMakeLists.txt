find_package(benchmark REQUIRED)
find_package(nlohmann_json REQUIRED)

add_executable(parts_benchmark EXCLUDE_FROM_ALL cluster_dump.cpp forecast.cpp fores.cpp kernels.cpp live_batch.cpp
                                                paper_policies.cpp usage_csv.cpp)
set_target_properties(parts_benchmark PROPERTIES UNITY_BUILD OFF)
target_link_libraries(parts_benchmark PRIVATE control cost formats search sim testing benchmark::benchmark_main hwy::hwy
                                              nlohmann_json::nlohmann_json)

add_executable(dehyfo_benchmark EXCLUDE_FROM_ALL dehyfo.cpp)
target_link_libraries(dehyfo_benchmark PRIVATE forecast formats)
