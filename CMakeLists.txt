cmake_minimum_required(VERSION 3.25)
project(tercet VERSION 0.1.0 LANGUAGES C CXX)

set(TERCET_CUDA AUTO CACHE STRING "Build the CUDA back end: AUTO, ON or OFF")
set_property(CACHE TERCET_CUDA PROPERTY STRINGS AUTO ON OFF)
option(TERCET_TESTS "Build the tests and benchmarks" ON)

include(cmake/settings.cmake)
include(cmake/sanitizers.cmake)
include(cmake/dependencies.cmake)
include(cmake/cuda.cmake)

add_subdirectory(base)
add_subdirectory(kernels)
add_subdirectory(engine)
add_subdirectory(proto)
add_subdirectory(server)
add_subdirectory(client)
include(cmake/install.cmake)

if(TERCET_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
