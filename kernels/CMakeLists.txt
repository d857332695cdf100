set(ops add_norm attention bias_activation compare_tensors gather_tokens pool)

list(TRANSFORM ops REPLACE ".+" "cpu/\\0.cc" OUTPUT_VARIABLE cpu_ops)
add_library(tercet_kernels STATIC backends.cc cpu/cpu_device.cc cpu/mat_mul.cc ${cpu_ops})
target_compile_options(tercet_kernels PRIVATE $<$<CONFIG:Release>:-O3>)
target_link_libraries(tercet_kernels PUBLIC tercet_base PRIVATE onednn PkgConfig::highway ${CMAKE_DL_LIBS})

# A back end is a library that the server loads, and that exports one function.
list(TRANSFORM ops REPLACE ".+" "cuda/\\0.cu" OUTPUT_VARIABLE cuda_kernels)
set(cuda_host cuda/cuda_device.cc cuda/mat_mul.cc)
list(TRANSFORM cuda_host PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
function(add_back_end name simulated)
  add_library(${name} MODULE ${cuda_host} ${ARGN})
  set_target_properties(${name} PROPERTIES CXX_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden)
  target_compile_definitions(${name} PRIVATE TERCET_SIMULATED=${simulated})
  target_link_libraries(${name} PRIVATE absl::statusor absl::strings)
  add_dependencies(tercet_back_ends ${name})
endfunction()
add_custom_target(tercet_back_ends)

if(TERCET_HAS_CUDA)
  add_back_end(tercet_cuda 0 ${cuda_kernels})
  target_link_libraries(tercet_cuda PRIVATE CUDA::cudart_static CUDA::cublas)
else()
  # One left by an earlier configuration would still be loaded.
  file(REMOVE ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libtercet_cuda.so)
endif()

add_subdirectory(sim)
