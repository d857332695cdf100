add_library(tercet_panels STATIC cpu/panels.cc)
target_compile_options(tercet_panels PRIVATE $<$<CONFIG:Release>:-O3>)
target_link_libraries(tercet_panels PUBLIC tercet_base PRIVATE PkgConfig::highway)

add_folder_library(tercet_checks check PUBLIC tercet_panels)

file(GLOB sources CONFIGURE_DEPENDS *.cc cpu/*.cc)
list(FILTER sources EXCLUDE REGEX /panels.cc)
add_library(tercet_kernels STATIC ${sources})
group_by_folder(tercet_kernels)
set_source_files_properties(cpu/parse_files.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_compile_options(tercet_kernels PRIVATE $<$<CONFIG:Release>:-O3>)
target_link_libraries(tercet_kernels PUBLIC tercet_checks absl::cord PRIVATE PkgConfig::highway ${CMAKE_DL_LIBS})
use_precompiled(standard tercet_panels tercet_checks tercet_kernels)
string(REPLACE ";" " " architectures "${CMAKE_CUDA_ARCHITECTURES}")
set_source_files_properties(backends.cc PROPERTIES COMPILE_DEFINITIONS TERCET_CUDA_ARCHITECTURES="${architectures}")

# A back end is a library that the server loads, and that exports one function.
# nvcc takes six seconds over the headers of any file, and CMake groups CUDA files only from 3.31.
file(GLOB ops CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} cuda/*.cu)
list(FILTER ops EXCLUDE REGEX /parse_files.cu)
list(TRANSFORM ops REPLACE ".+" "#include \"\\0\"\n")
list(JOIN ops "" includes)
set(all_ops ${CMAKE_CURRENT_BINARY_DIR}/all_ops.cu)
file(CONFIGURE OUTPUT ${all_ops} CONTENT "${includes}")
file(GLOB cuda_sources CONFIGURE_DEPENDS cuda/*.cc cuda/parse_files.cu)
list(APPEND cuda_sources ${all_ops})
add_custom_target(tercet_back_ends)
set_target_properties(tercet_back_ends PROPERTIES CUDA_SOURCES "${cuda_sources}")

if(TERCET_HAS_CUDA)
  add_library(tercet_cuda_objects OBJECT ${cuda_sources})
  group_by_folder(tercet_cuda_objects)
  set_target_properties(tercet_cuda_objects PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden)
  target_compile_definitions(tercet_cuda_objects PUBLIC TERCET_SIMULATED=0)
  # A register spill fails the build, except in the parser, whose rules call each other.
  set_source_files_properties(${all_ops} PROPERTIES COMPILE_OPTIONS -Xptxas=--warn-on-spills,--warning-as-error)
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
