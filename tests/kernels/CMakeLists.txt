set(CMAKE_CXX_FLAGS_RELEASE "-O1")

add_gtest(kernels_test SOURCES helper_threads_test.cc ops_test.cc screen_test.cc ../support/loaded_back_ends.cc LIBRARIES tercet_kernels PkgConfig::highway)
add_dependencies(kernels_test tercet_back_ends)
discover(kernels_test TEST_FILTER "-*/gpu")
discover(kernels_test TEST_FILTER "*/gpu" PROPERTIES LABELS gpu)

# The same file as plain C++, for the simulator.
file(CONFIGURE OUTPUT conventions_test.cc CONTENT "#include \"tests/kernels/conventions_test.cu\"  // NOLINT\n")
add_gtest(conventions_sim_test SOURCES ${CMAKE_CURRENT_BINARY_DIR}/conventions_test.cc LIBRARIES tercet_simulator tercet_base)
discover(conventions_sim_test TEST_SUFFIX /sim)

if(TERCET_HAS_CUDA)
  add_gtest(conventions_gpu_test SOURCES conventions_test.cu LIBRARIES tercet_cuda_objects tercet_base)
  discover(conventions_gpu_test TEST_SUFFIX /gpu PROPERTIES LABELS gpu)
endif()

# The op tests and the planted bugs, with the simulator built under a sanitizer.
add_library(sanitized_op_tests OBJECT ops_test.cc ../support/linked_simulator.cc)
function(add_sanitized name)
  add_simulator(simulator_${name} -g1 ${ARGN})
  add_gtest(sim_${name}_test SOURCES planted_bugs_test.cc LIBRARIES simulator_${name} sanitized_op_tests tercet_checks PkgConfig::highway)
  # Without random addresses, which GCC 12's sanitizers cannot always cope with.
  execute_process(COMMAND setarch -R true RESULT_VARIABLE refused OUTPUT_QUIET ERROR_QUIET)
  if(NOT refused)
    set(fixed setarch -R)
  endif()
  add_test(NAME PlantedBugs/${name} COMMAND ${fixed} $<TARGET_FILE:sim_${name}_test> --gtest_filter=PlantedBug*)
  set_tests_properties(PlantedBugs/${name} PROPERTIES ENVIRONMENT TSAN_OPTIONS=halt_on_error=1)
  foreach(order ${orders})
    add_test(NAME OpsTest/${name}/${order} COMMAND ${fixed} $<TARGET_FILE:sim_${name}_test> --gtest_filter=OpsTest*)
    set_tests_properties(OpsTest/${name}/${order} PROPERTIES ENVIRONMENT "TERCET_SIM_ORDER=${order};TSAN_OPTIONS=halt_on_error=1")
  endforeach()
endfunction()

set(orders forward reverse shuffle)
add_sanitized(asan -fsanitize=address,undefined -fno-sanitize-recover=all)
# It finds a race in whatever order the threads ran.
set(orders shuffle)
add_sanitized(tsan -fsanitize=thread -DTERCET_SIM_TSAN)
