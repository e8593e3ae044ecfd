include(GoogleTest)

# Makes the current folder of src/ a library, and its *_test.cpp files a test program beside it.
#   USES       the folders of src/ that it may include
#   LIBRARIES  outside libraries
#   TEST_USES  folders and libraries that only its tests need
function(plimsoll_folder)
  cmake_parse_arguments(PARSE_ARGV 0 folder "" "" "USES;LIBRARIES;TEST_USES")
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  file(GLOB_RECURSE tests CONFIGURE_DEPENDS *_test.cpp)
  list(FILTER sources EXCLUDE REGEX "(_test|/main)\\.cpp$")

  if(sources)
    add_library(${name} STATIC ${sources})
    target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
    target_link_libraries(${name} PUBLIC ${folder_USES} ${folder_LIBRARIES})
  else()
    add_library(${name} INTERFACE)
  endif()

  if(tests AND BUILD_TESTING)
    add_executable(${name}_test ${tests})
    # Tables of test cases are slow to optimise and quick to run.
    target_compile_options(${name}_test PRIVATE -O0)
    target_link_libraries(${name}_test PRIVATE ${name} testing ${folder_TEST_USES} GTest::gmock GTest::gtest_main rapidcheck)
    gtest_discover_tests(${name}_test DISCOVERY_MODE PRE_TEST)
  endif()
endfunction()
