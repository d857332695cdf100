add_library(tercet_client STATIC cpp/client.cc cpp/local_server.cc)
target_link_libraries(tercet_client PUBLIC tercet_proto)

add_executable(tercet
  cli/api.cc cli/api_text.cc cli/bench.cc cli/bench_report.cc cli/compare.cc cli/embed.cc cli/ignore_rules.cc
  cli/main.cc cli/message_json.cc cli/npy.cc cli/output.cc cli/package.cc cli/parse.cc cli/parse_files.cc
  cli/parse_json.cc cli/progress.cc cli/status.cc cli/stubs.cc cli/text_file.cc cli/walker.cc)
# It runs once, and optimising CLI11 takes longer than any other file.
set_source_files_properties(cli/main.cc PROPERTIES COMPILE_OPTIONS -O0)
target_link_libraries(tercet PRIVATE tercet_client CLI11::CLI11)
