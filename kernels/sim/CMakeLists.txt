# The sources of ../cuda, built as plain C++ with the simulator, into an object library.
# Further arguments are sanitizer flags. It is a function since the tests build it twice more.
function(add_simulator name)
  set(sim ${PROJECT_SOURCE_DIR}/kernels/sim)
  get_target_property(cuda_sources tercet_back_ends CUDA_SOURCES)
  set_source_files_properties(${cuda_sources} PROPERTIES LANGUAGE CXX)
  set_source_files_properties(${sim}/block.cc ${sim}/warp.cc PROPERTIES COMPILE_OPTIONS -fno-sanitize=thread)
  add_library(${name} OBJECT ${cuda_sources} ${sim}/block.cc ${sim}/counts.cc ${sim}/cublas.cc ${sim}/memory.cc ${sim}/runtime.cc
              ${sim}/settings.cc ${sim}/warp.cc)
  group_by_folder(${name})
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
  target_compile_definitions(${name} PUBLIC TERCET_SIMULATED=1)
  target_include_directories(${name} BEFORE PUBLIC ${sim}/include)
  target_compile_options(${name} PUBLIC -fno-strict-aliasing -Wno-unknown-pragmas ${ARGN})
  target_link_options(${name} PUBLIC ${ARGN})
  target_link_libraries(${name} PUBLIC absl::cord absl::statusor absl::strings onednn ${BOOST_CONTEXT_LIBRARY})
endfunction()

add_simulator(tercet_simulator)
target_compile_options(tercet_simulator PRIVATE $<$<CONFIG:Release>:-O3>)
add_library(tercet_cuda_sim MODULE)
target_link_libraries(tercet_cuda_sim PRIVATE tercet_simulator)
add_dependencies(tercet_back_ends tercet_cuda_sim)
