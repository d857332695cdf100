# Their loops gain from -O3.
set_source_files_properties(
  embed/embed_job.cc models/static_model.cc python/parser.cc tokenizer/normalizer.cc tokenizer/split_ascii.cc
  tokenizer/tokenizer.cc
  PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
# Their `using enum` clashes with that of their neighbours.
set_source_files_properties(python/parse/arithmetic.cc python/parse/check_tree.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_folder_library(tercet_runtime runtime PUBLIC tercet_kernels absl::flat_hash_map Threads::Threads)
add_folder_library(tercet_python python PUBLIC tercet_runtime PkgConfig::gmp PRIVATE tercet_text ICU::uc ${TERCET_RE2})
add_folder_library(tercet_tokenizer tokenizer PUBLIC tercet_base absl::flat_hash_map PRIVATE ICU::uc PkgConfig::highway)
add_folder_library(tercet_models models PUBLIC tercet_runtime tercet_tokenizer PRIVATE CURL::libcurl OpenSSL::Crypto)
add_folder_library(tercet_vectors vectors PUBLIC tercet_runtime)
add_folder_library(tercet_embed embed PUBLIC tercet_models tercet_vectors)
add_folder_library(tercet_collections collections
  PUBLIC tercet_embed PRIVATE ICU::uc PkgConfig::libpq PkgConfig::sqlite ${STEMMER_LIBRARY})
add_folder_library(tercet_compare compare PUBLIC tercet_runtime PkgConfig::gmp)
add_folder_library(tercet_inputs inputs PUBLIC tercet_collections tercet_compare tercet_python PRIVATE ICU::uc ${TERCET_RE2})
add_folder_library(tercet_indexing indexing PUBLIC tercet_collections tercet_python PRIVATE OpenSSL::Crypto)
add_folder_library(tercet_package package PUBLIC tercet_collections tercet_python)

add_library(tercet_engine STATIC engine.cc)
target_link_libraries(tercet_engine PUBLIC tercet_collections tercet_compare tercet_indexing tercet_inputs tercet_package tercet_python)
add_dependencies(tercet_engine tercet_back_ends)

get_directory_property(libraries BUILDSYSTEM_TARGETS)
use_precompiled(standard ${libraries})
