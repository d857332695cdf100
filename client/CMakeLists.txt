add_folder_library(tercet_client cpp PUBLIC tercet_proto PRIVATE OpenSSL::Crypto)
use_precompiled(rpc tercet_client)

add_library(tercet_c SHARED c/tercet.cc)
target_link_libraries(tercet_c PRIVATE tercet_client)
target_link_options(tercet_c PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/c/exports.map)
set_target_properties(tercet_c PROPERTIES OUTPUT_NAME tercet SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# The readers of users' files, which are also fuzzed.
add_library(tercet_readers STATIC
  cli/compare/arrays.cc cli/compare/byte_source.cc cli/compare/cells.cc cli/compare/document.cc
  cli/compare/slicer.cc cli/compare/table.cc cli/text_file.cc)
target_link_libraries(tercet_readers PUBLIC tercet_base PRIVATE PkgConfig::libzip ${CSV_LIBRARY})

add_executable(tercet
  cli/api.cc cli/api_text.cc cli/bench.cc cli/bench_driver.cc cli/bench_options.cc cli/bench_report.cc
  cli/embed.cc cli/ignore_rules.cc
  cli/main.cc cli/message_json.cc cli/output.cc cli/package.cc cli/parse.cc cli/parse_files.cc
  cli/parse_json.cc cli/progress.cc cli/records.cc cli/status.cc cli/stubs.cc cli/tokenize.cc cli/walker.cc
  cli/completion.cc cli/connect.cc cli/copy_collections.cc
  cli/cluster.cc cli/code_map.cc cli/collection_options.cc cli/collections.cc cli/duplicates.cc cli/index.cc
  cli/index_writer.cc cli/item_sources.cc cli/items.cc cli/page.cc cli/search.cc
  cli/compare/compare.cc cli/compare/compare_arrays.cc cli/compare/compare_rows.cc cli/compare/ledger.cc
  cli/compare/pairing.cc
  cli/verify/case_stream.cc cli/verify/causes.cc cli/verify/config.cc cli/verify/failures.cc cli/verify/inquiry.cc
  cli/verify/options.cc cli/verify/port.cc cli/verify/process.cc cli/verify/protocol.cc cli/verify/record.cc
  cli/verify/reference.cc cli/verify/replay.cc cli/verify/report.cc cli/verify/rust_code.cc cli/verify/scaffold.cc
  cli/verify/side.cc cli/verify/summary.cc cli/verify/tally.cc cli/verify/verify.cc cli/verify/worker.cc)
# These files become string literals.
foreach(name page/page.css page/page.html page/page.js verify/harness.py verify/rust/Cargo.toml verify/rust/json.rs
             verify/rust/lib.rs verify/rust/main.rs verify/rust/wasm.mjs verify/rust/wire.rs)
  file(READ cli/${name} text)
  file(CONFIGURE OUTPUT generated/${name}.inc CONTENT "R\"file(@text@)file\"\n" @ONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS cli/${name})
endforeach()
target_include_directories(tercet PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
# They run once, and optimising CLI11 or toml++ takes longer than any other file.
set_source_files_properties(cli/bench_options.cc cli/collection_options.cc cli/completion.cc cli/main.cc
  cli/verify/config.cc cli/verify/options.cc
  PROPERTIES COMPILE_OPTIONS -O0)
target_link_libraries(tercet PRIVATE tercet_client tercet_readers absl::flat_hash_map CLI11::CLI11)

# Loading gRPC's 60 shared libraries is most of a short command's time, so it takes their archives
# where the system has them. --as-needed then drops the shared ones.
find_library(GRPC_ARCHIVE libgrpc.a)
if(GRPC_ARCHIVE)
  get_filename_component(folder ${GRPC_ARCHIVE} DIRECTORY)
  file(GLOB archives ${folder}/libabsl_*.a)
  list(FILTER archives EXCLUDE REGEX "flags|test|leak|log_")
  foreach(name grpc++ grpc gpr upb address_sorting re2 cares protobuf absl_log_severity)
    if(EXISTS ${folder}/lib${name}.a)
      list(APPEND archives ${folder}/lib${name}.a)
    endif()
  endforeach()
  list(JOIN archives "," archives)
  target_link_libraries(tercet PRIVATE tercet_proto tercet_generated tercet_base
                        -Wl,--start-group,${archives},--end-group OpenSSL::SSL z)
endif()
