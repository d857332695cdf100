# The build types Address and Thread, which scripts/sanitize and scripts/fuzz use. They need clang.

# With NDEBUG, like the distribution's gRPC, protobuf and Abseil: their headers' inline code must match.
set(CMAKE_CXX_FLAGS_ADDRESS "-O1 -g1 -DNDEBUG")
set(CMAKE_CXX_FLAGS_THREAD "-O1 -g1 -DNDEBUG")

if(CMAKE_BUILD_TYPE STREQUAL "Address")
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  # The fuzzers' counters do nothing in other programs, so one build serves both.
  add_compile_options(-fsanitize=fuzzer-no-link -fsanitize-coverage-ignorelist=${PROJECT_SOURCE_DIR}/tests/fuzz/unguided.txt)
  # Each instruction set is the same source compiled again.
  add_compile_definitions("HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4|HWY_AVX3|HWY_AVX3_DL)")
elseif(CMAKE_BUILD_TYPE STREQUAL "Thread")
  add_compile_options(-fsanitize=thread)
  add_link_options(-fsanitize=thread)
endif()
