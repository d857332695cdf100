file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
add_library(tercet_engine STATIC ${sources})
set_source_files_properties(embed/embed_job.cc models/static_model.cc python/parser.cc tokenizer/normalizer.cc tokenizer/split_ascii.cc tokenizer/tokenizer.cc
  PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
target_link_libraries(tercet_engine
  PUBLIC tercet_kernels absl::flat_hash_map PkgConfig::gmp Threads::Threads
  PRIVATE CURL::libcurl ICU::uc OpenSSL::Crypto PkgConfig::highway PkgConfig::libpq PkgConfig::sqlite ${STEMMER_LIBRARY})
add_dependencies(tercet_engine tercet_back_ends)
