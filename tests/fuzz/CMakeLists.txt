# Every build compiles the targets, and the build type Address links them.
file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_library(fuzz_targets OBJECT ${sources})
target_link_libraries(fuzz_targets PUBLIC tercet_engine tercet_client tercet_readers)

if(CMAKE_BUILD_TYPE STREQUAL "Address")
  # Both programs, less their main functions.
  add_library(fuzzed_programs STATIC "$<FILTER:$<TARGET_OBJECTS:tercet>;$<TARGET_OBJECTS:tercetd>,EXCLUDE,/main\\.cc>")
  set_target_properties(fuzzed_programs PROPERTIES LINKER_LANGUAGE CXX)
  get_target_property(server_libraries tercetd LINK_LIBRARIES)
  target_link_libraries(fuzzed_programs PUBLIC tercet_client tercet_readers ${server_libraries})
  add_executable(fuzz)
  target_link_libraries(fuzz PRIVATE fuzz_targets fuzzed_programs -fsanitize=fuzzer)
endif()
