find_package(GTest CONFIG QUIET)
if(NOT GTest_FOUND)
  message(STATUS "Not building the tests: GoogleTest was not found")
  return()
endif()
include(GoogleTest)

# Each test writes JUnit XML here, from which scripts/test counts the skips.
set(reports ${PROJECT_BINARY_DIR}/test-reports)

function(add_gtest name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  group_by_folder(${name})
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} GTest::gmock_main)
endfunction()

# Further arguments go to gtest_discover_tests.
function(discover name)
  gtest_discover_tests(${name} NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 XML_OUTPUT_DIR ${reports} ${ARGN})
endfunction()

add_subdirectory(kernels)

# These gain nothing from optimisation, and build twice as fast without.
set(CMAKE_CXX_FLAGS_RELEASE "-O0")
set(CMAKE_CXX_FLAGS_ADDRESS "-O0 -g1 -DNDEBUG")

add_subdirectory(fuzz)

add_library(fake_driver MODULE support/fake_driver.cc)
set_target_properties(fake_driver PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1 LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/fake)

file(GLOB_RECURSE unit_tests CONFIGURE_DEPENDS unit/*_test.cc)
add_gtest(unit_test SOURCES ${unit_tests} LIBRARIES tercet_engine tercet_compare_files tercet_port tercet_sources)
add_precompiled(test ${standard_headers} gmock/gmock.h gtest/gtest.h google/protobuf/message.h)
target_compile_options(precompiled_test PRIVATE -pthread)
target_link_libraries(precompiled_test PRIVATE GTest::gmock)
use_precompiled(test unit_test)
add_dependencies(unit_test fake_driver)
discover(unit_test PROPERTIES TIMEOUT 300 LABELS unit)

# ThreadSanitizer's build leaves out the rest of the engine, which would take minutes.
if(CMAKE_BUILD_TYPE STREQUAL "Thread")
  file(GLOB scheduler CONFIGURE_DEPENDS unit/runtime/admission_test.cc unit/runtime/scheduler*_test.cc ../engine/runtime/*.cc)
  add_gtest(scheduler_test SOURCES ${scheduler} LIBRARIES tercet_kernels absl::flat_hash_map Threads::Threads)
endif()

add_gtest(client_test SOURCES clients/client_test.cc LIBRARIES tercet_client)
add_dependencies(client_test tercetd)
discover(client_test PROPERTIES TIMEOUT 300)

foreach(job compare parse)
  add_executable(${job}_bench ../bench/${job}_bench.cc)
  target_link_libraries(${job}_bench PRIVATE tercet_engine)
endforeach()

add_executable(peaks_bench ../bench/peaks_bench.cc)
target_compile_options(peaks_bench PRIVATE -O2)
target_link_libraries(peaks_bench PRIVATE tercet_panels PkgConfig::highway Threads::Threads)

file(GLOB gpu_bench CONFIGURE_DEPENDS ../bench/gpu/*.cc)
add_executable(gpu_bench ${gpu_bench})
group_by_folder(gpu_bench)
target_compile_options(gpu_bench PRIVATE -O2)
target_link_libraries(gpu_bench PRIVATE tercet_engine absl::str_format)
add_dependencies(gpu_bench tercet_back_ends)

foreach(job embed search verify)
  add_executable(${job}_bench ../bench/${job}_bench.cc)
  target_compile_options(${job}_bench PRIVATE -O2)
  target_link_libraries(${job}_bench PRIVATE tercet_client)
endforeach()

# The system's interpreter, since it has the packages that scripts/test installs.
set(TERCET_TEST_PYTHON /usr/bin/python3 CACHE FILEPATH "The Python that runs the tests")

# Makes a test, such as e2e.test_parse, of each pytest file in `folder`. Further arguments are its properties.
function(add_pytests prefix folder)
  file(GLOB files CONFIGURE_DEPENDS ${folder}/test_*.py)
  foreach(file ${files})
    cmake_path(GET file STEM stem)
    set(name ${prefix}.${stem})
    add_test(NAME ${name} COMMAND ${TERCET_TEST_PYTHON} -B -m pytest -q --junitxml=${reports}/${name}.xml ${file}
             WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    # ctest shows a file as skipped if all its tests were.
    set_tests_properties(${name} PROPERTIES ENVIRONMENT TERCET_BUILD=${PROJECT_BINARY_DIR}
                         SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped in [^\n]*\n$" ${ARGN})
  endforeach()
endfunction()

add_pytests(unit unit/python TIMEOUT 300 LABELS unit)
add_pytests(e2e e2e TIMEOUT 900)
# A first run has no timings, and would otherwise end with one of these alone on a core.
set_tests_properties(e2e.test_rust_ports e2e.test_tokenize e2e.test_wasteful_calls PROPERTIES COST 100)
set_tests_properties(e2e.test_real_gpu PROPERTIES LABELS gpu)
