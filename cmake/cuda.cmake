# Sets TERCET_HAS_CUDA and, if it is true, enables the CUDA language.

include(cmake/find_nvcc.cmake)
if(NOT TERCET_HAS_CUDA)
  return()
endif()

# "release" is every architecture below that the toolkit offers, with PTX of the newest for later GPUs.
set(TERCET_CUDA_ARCHITECTURES release CACHE STRING "release, or a list such as 86;90")
set(CMAKE_CUDA_ARCHITECTURES ${TERCET_CUDA_ARCHITECTURES})
if(TERCET_CUDA_ARCHITECTURES STREQUAL "release")
  execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --list-gpu-code OUTPUT_VARIABLE offered)
  set(CMAKE_CUDA_ARCHITECTURES "")
  foreach(architecture 70 75 80 86 89 90 100 120)
    if(offered MATCHES "sm_${architecture}\n")
      list(APPEND CMAKE_CUDA_ARCHITECTURES ${architecture}-real)
      set(newest ${architecture})
    endif()
  endforeach()
  list(APPEND CMAKE_CUDA_ARCHITECTURES ${newest}-virtual)
endif()

enable_language(CUDA)
find_package(CUDAToolkit REQUIRED)
# CMake 3.25.1 does not know that nvcc has C++20.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
list(APPEND CMAKE_CUDA_COMPILE_FEATURES cuda_std_20)
set(CMAKE_CUDA_STANDARD 20)
message(STATUS "Building with CUDA ${CUDAToolkit_VERSION} for ${CMAKE_CUDA_ARCHITECTURES}")
