find_package(GTest CONFIG)
if(NOT GTest_FOUND)
  message(STATUS "Not building the tests: GoogleTest was not found")
  return()
endif()
include(GoogleTest)

# Tests gain nothing from optimisation, and build twice as fast without.
set(CMAKE_CXX_FLAGS_RELEASE "-O0")

function(add_gtest name library)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE ${library} GTest::gmock_main)
  gtest_discover_tests(${name} NO_PRETTY_VALUES TEST_FILTER "-*/gpu" DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 300)
endfunction()

add_gtest(kernels_test tercet_kernels kernels/compare_test.cc kernels/encoder_ops_test.cc)
add_dependencies(kernels_test tercet_back_ends)
gtest_discover_tests(kernels_test NO_PRETTY_VALUES TEST_FILTER "*/gpu" TEST_LIST gpu_tests PROPERTIES LABELS gpu)
add_gtest(engine_test tercet_engine engine/cpu_count_test.cc engine/scheduler_test.cc)
add_gtest(client_test tercet_client client/client_test.cc)
add_dependencies(client_test tercetd)

add_executable(verify_bench bench/verify_bench.cc)
target_compile_options(verify_bench PRIVATE -O2)
target_link_libraries(verify_bench PRIVATE tercet_client)

# Building it proves that the lexer and the grammar are valid device code.
if(TERCET_HAS_CUDA)
  add_library(python_on_device OBJECT kernels/python_on_device.cu)
  list(GET CMAKE_CUDA_ARCHITECTURES 0 oldest)
  set_target_properties(python_on_device PROPERTIES CUDA_ARCHITECTURES ${oldest})
endif()

# The system's interpreter, since it has the packages that scripts/test installs.
set(TERCET_TEST_PYTHON /usr/bin/python3 CACHE FILEPATH "The Python that runs the end-to-end tests")
file(GLOB end_to_end CONFIGURE_DEPENDS e2e/test_*.py)
foreach(file ${end_to_end})
  get_filename_component(name ${file} NAME_WE)
  add_test(NAME e2e.${name} COMMAND ${TERCET_TEST_PYTHON} -B -m pytest -q ${file} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(e2e.${name} PROPERTIES ENVIRONMENT TERCET_BUILD=${PROJECT_BINARY_DIR} TIMEOUT 900)
endforeach()
