add_library(tercet_client STATIC cpp/client.cc cpp/local_server.cc)
target_link_libraries(tercet_client PUBLIC tercet_proto)

add_executable(tercet
  cli/api.cc cli/api_text.cc cli/bench.cc cli/bench_report.cc cli/compare.cc cli/embed.cc cli/ignore_rules.cc
  cli/main.cc cli/message_json.cc cli/npy.cc cli/output.cc cli/package.cc cli/parse.cc cli/parse_files.cc
  cli/parse_json.cc cli/progress.cc cli/records.cc cli/status.cc cli/stubs.cc cli/text_file.cc cli/tokenize.cc
  cli/walker.cc
  cli/cluster.cc cli/code_map.cc cli/collection_options.cc cli/collections.cc cli/duplicates.cc cli/index.cc
  cli/index_writer.cc cli/item_sources.cc cli/items.cc cli/page.cc cli/search.cc)
# The page's files become string literals.
foreach(name page.css page.html page.js)
  file(READ cli/page/${name} text)
  file(CONFIGURE OUTPUT generated/page/${name}.inc CONTENT "R\"page(@text@)page\"\n" @ONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS cli/page/${name})
endforeach()
target_include_directories(tercet PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
# It runs once, and optimising CLI11 takes longer than any other file.
set_source_files_properties(cli/collection_options.cc cli/main.cc PROPERTIES COMPILE_OPTIONS -O0)
target_link_libraries(tercet PRIVATE tercet_client CLI11::CLI11)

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
