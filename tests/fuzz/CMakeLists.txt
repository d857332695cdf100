# Every build compiles the targets, and the build type Address links them.
file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_library(fuzz_targets OBJECT ${sources})
group_by_folder(fuzz_targets)
target_link_libraries(fuzz_targets PUBLIC tercet_server tercet_collection_tools tercet_compare_files tercet_port tercet_sources)

if(CMAKE_BUILD_TYPE STREQUAL "Address")
  # The command line, less its main function.
  add_library(fuzzed_cli STATIC "$<FILTER:$<TARGET_OBJECTS:tercet>,EXCLUDE,/main\\.cc>")
  set_target_properties(fuzzed_cli PROPERTIES LINKER_LANGUAGE CXX)
  target_link_libraries(fuzzed_cli PUBLIC tercet_bench_driver tercet_collection_tools tercet_compare_files tercet_port tercet_sources)
  add_executable(fuzz)
  target_link_libraries(fuzz PRIVATE fuzz_targets tercet_server fuzzed_cli -fsanitize=fuzzer)
endif()
