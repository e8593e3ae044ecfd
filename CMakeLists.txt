cmake_minimum_required(VERSION 3.25)
project(plimsoll VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

# Fused multiply-adds round differently, and a plan must not depend on the processor.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers -ffp-contract=off)

find_package(PkgConfig REQUIRED)
find_package(absl REQUIRED)
find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(TBB REQUIRED)

include(cmake/folder.cmake)

set(folders model rules verify learn forecast cost search policies planner control sim formats http kube prometheus live report demo cli)
option(BUILD_TESTING "Also build the tests and benchmarks, which need more libraries" ON)
if(BUILD_TESTING)
  find_package(GTest REQUIRED)
  find_package(rapidcheck REQUIRED)
  enable_testing()
  list(APPEND folders testing)
  add_subdirectory(bench)
  add_subdirectory(fuzz)
endif()
foreach(folder IN LISTS folders)
  add_subdirectory(src/${folder})
endforeach()

include(cmake/install.cmake)
include(cmake/package.cmake)

# Every preset but `develop` compiles each library, and each folder's tests, as one file, which takes under half the
# time. So private names must differ within a folder. Highway kernels stay apart, since they include themselves.
foreach(folder IN LISTS folders)
  file(GLOB_RECURSE sources src/${folder}/*.cpp)
  foreach(source IN LISTS sources)
    file(STRINGS ${source} includes_itself REGEX "hwy/foreach_target.h")
    if(includes_itself OR source MATCHES "/main\\.cpp$")
      set_source_files_properties(${source} DIRECTORY src/${folder} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
    endif()
  endforeach()
endforeach()
