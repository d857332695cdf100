add_library(tercet_engine STATIC
  engine.cc sensors.cc
  collections/catalog.cc collections/clusters.cc collections/code_tokens.cc collections/collections.cc
  collections/filter.cc collections/groups.cc collections/keywords.cc collections/metadata.cc
  collections/postgres.cc collections/postgres_store.cc collections/residents.cc
  collections/scan.cc collections/scan_lane.cc collections/search.cc collections/segment.cc
  collections/selection.cc collections/set_join.cc collections/shingles.cc collections/snapshot.cc
  collections/sqlite.cc collections/sqlite_store.cc collections/stateless.cc collections/survey.cc
  collections/telling_names.cc collections/word_index.cc collections/words.cc
  inputs/ceilings.cc inputs/constraints.cc inputs/function.cc inputs/generator.cc inputs/hints.cc
  inputs/input_jobs.cc inputs/module.cc inputs/numbers.cc inputs/odd_characters.cc inputs/patterns.cc
  inputs/shrinker.cc
  inputs/simpler.cc inputs/texts.cc inputs/type_reader.cc inputs/type_reader_definitions.cc inputs/value.cc
  inputs/value_json.cc
  models/download.cc models/embed_call.cc models/embed_job.cc models/encoder.cc models/encoder_config.cc
  models/encoder_pass.cc models/encoder_weights.cc models/http.cc models/hub.cc models/load_model.cc
  models/mock_model.cc models/model_files.cc models/sentence_files.cc models/static_model.cc
  models/embedder.cc models/tensors.cc models/weights.cc
  python/api.cc python/api_imports.cc python/api_text.cc python/arithmetic.cc python/broken_line.cc
  python/check_tree.cc python/chunks.cc python/codecs.cc python/crossover.cc python/dump.cc
  python/first_error.cc python/fold.cc python/future.cc python/gpu_batch.cc python/line_table.cc
  python/literals.cc python/messages.cc python/notebook.cc python/parse_job.cc python/parsed_file.cc
  python/parser.cc python/python2.cc python/recovery.cc python/schema.cc python/source.cc
  python/syntax.cc python/tree.cc python/unicode.cc python/versions.cc
  scheduler/forecast.cc scheduler/memory_budget.cc scheduler/probe.cc scheduler/scheduler.cc scheduler/steps.cc scheduler/workspace.cc
  tokenizer/added_tokens.cc tokenizer/bpe.cc tokenizer/character_map.cc tokenizer/characters.cc
  tokenizer/normal_forms.cc tokenizer/normalizer.cc tokenizer/pre_tokenizer.cc tokenizer/read_tokenizer.cc
  tokenizer/split.cc tokenizer/split_ascii.cc tokenizer/tokenizer.cc tokenizer/trie.cc tokenizer/unigram.cc
  tokenizer/word_cache.cc tokenizer/word_piece.cc
  vectors/assigner.cc vectors/gpu_copy.cc vectors/k_means.cc vectors/matrix.cc vectors/points.cc
  vectors/seeding.cc vectors/similarity.cc
  verify/compare_json.cc verify/path.cc verify/python_values.cc verify/rule.cc verify/tensor.cc verify/verify_job.cc)
set_source_files_properties(models/embed_job.cc models/static_model.cc python/parser.cc tokenizer/normalizer.cc tokenizer/split_ascii.cc tokenizer/tokenizer.cc
  PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
target_link_libraries(tercet_engine
  PUBLIC tercet_kernels absl::flat_hash_map PkgConfig::gmp Threads::Threads
  PRIVATE CURL::libcurl ICU::uc OpenSSL::Crypto PkgConfig::highway PkgConfig::libpq PkgConfig::sqlite ${STEMMER_LIBRARY})
add_dependencies(tercet_engine tercet_back_ends)
