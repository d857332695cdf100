set(ops add_norm attention bias_activation compare_tensors fill_random gather_tokens parse_files pool rotate top_k)

add_library(tercet_panels STATIC cpu/panels.cc)
target_compile_options(tercet_panels PRIVATE $<$<CONFIG:Release>:-O3>)
target_link_libraries(tercet_panels PUBLIC tercet_base PRIVATE PkgConfig::highway)

add_library(tercet_checks STATIC check/attention_checks.cc check/op_bench.cc check/op_checks.cc check/parse_check.cc
            check/fill_random_check.cc check/top_k_check.cc)
target_link_libraries(tercet_checks PUBLIC tercet_panels)

list(TRANSFORM ops REPLACE ".+" "cpu/\\0.cc" OUTPUT_VARIABLE cpu_ops)
add_library(tercet_kernels STATIC backends.cc gpu_problem.cc cpu/cpu_device.cc cpu/crew.cc cpu/mat_mul.cc cpu/screen.cc ${cpu_ops})
target_compile_options(tercet_kernels PRIVATE $<$<CONFIG:Release>:-O3>)
target_link_libraries(tercet_kernels PUBLIC tercet_checks absl::cord PRIVATE PkgConfig::highway ${CMAKE_DL_LIBS})
string(REPLACE ";" " " architectures "${CMAKE_CUDA_ARCHITECTURES}")
set_source_files_properties(backends.cc PROPERTIES COMPILE_DEFINITIONS TERCET_CUDA_ARCHITECTURES="${architectures}")

# A back end is a library that the server loads, and that exports one function.
list(TRANSFORM ops APPEND .cu OUTPUT_VARIABLE cuda_sources)
list(APPEND cuda_sources flash_attention.cu cuda_device.cc mat_mul.cc)
list(TRANSFORM cuda_sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/cuda/)
add_custom_target(tercet_back_ends)
set_target_properties(tercet_back_ends PROPERTIES CUDA_SOURCES "${cuda_sources}")

if(TERCET_HAS_CUDA)
  add_library(tercet_cuda_objects OBJECT ${cuda_sources})
  set_target_properties(tercet_cuda_objects PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden)
  target_compile_definitions(tercet_cuda_objects PUBLIC TERCET_SIMULATED=0)
  # A register spill fails the build, except in the parser, whose rules call each other.
  list(FILTER cuda_sources INCLUDE REGEX "\\.cu$")
  list(FILTER cuda_sources EXCLUDE REGEX "/parse_files.cu$")
  set_source_files_properties(${cuda_sources} PROPERTIES COMPILE_OPTIONS -Xptxas=--warn-on-spills,--warning-as-error)
  set_source_files_properties(cuda/parse_files.cu PROPERTIES COMPILE_OPTIONS -Xptxas=--suppress-stack-size-warning)
  target_link_libraries(tercet_cuda_objects PUBLIC absl::cord absl::statusor absl::strings CUDA::cudart_static CUDA::cublas)
  add_library(tercet_cuda MODULE)
  target_link_libraries(tercet_cuda PRIVATE tercet_cuda_objects)
  add_dependencies(tercet_back_ends tercet_cuda)
else()
  # One left by an earlier configuration would still be loaded.
  file(REMOVE ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libtercet_cuda.so)
endif()

add_subdirectory(sim)
