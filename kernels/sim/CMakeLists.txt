# The kernels of ../cuda, built as plain C++. A source's language is set per folder.
list(TRANSFORM cuda_kernels PREPEND ${PROJECT_SOURCE_DIR}/kernels/ OUTPUT_VARIABLE kernels)
set_source_files_properties(${kernels} PROPERTIES LANGUAGE CXX)
add_back_end(tercet_cuda_sim 1 ${kernels} block.cc cublas.cc memory.cc runtime.cc)
target_include_directories(tercet_cuda_sim BEFORE PRIVATE include)
target_compile_options(tercet_cuda_sim PRIVATE -fno-strict-aliasing -Wno-unknown-pragmas $<$<CONFIG:Release>:-O3>)
target_link_libraries(tercet_cuda_sim PRIVATE onednn ${BOOST_CONTEXT_LIBRARY})
