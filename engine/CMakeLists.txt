add_library(tercet_engine STATIC
  engine.cc sensors.cc
  models/bert.cc models/download.cc models/embed_job.cc models/http.cc models/hub.cc
  models/load_model.cc models/mock_model.cc models/model_files.cc models/static_model.cc
  models/tensors.cc models/weights.cc
  python/codecs.cc python/dump.cc python/future.cc python/literals.cc python/messages.cc python/parse_job.cc
  python/parser.cc python/schema.cc python/source.cc python/tree.cc python/unicode.cc
  scheduler/cpu_count.cc scheduler/probe.cc scheduler/scheduler.cc scheduler/workspace.cc
  tokenizer/added_tokens.cc tokenizer/characters.cc tokenizer/read_tokenizer.cc tokenizer/tokenizer.cc
  verify/compare_json.cc verify/rule.cc verify/tensor.cc verify/verify_job.cc)
set_source_files_properties(python/parser.cc PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
target_link_libraries(tercet_engine
  PUBLIC tercet_kernels absl::flat_hash_map Threads::Threads
  PRIVATE CURL::libcurl ICU::uc OpenSSL::Crypto PkgConfig::gmp)
add_dependencies(tercet_engine tercet_back_ends)
