add_library(tercet_client STATIC cpp/client.cc cpp/local_server.cc)
target_link_libraries(tercet_client PUBLIC tercet_proto)

add_executable(tercet
  cli/bench.cc cli/bench_report.cc cli/compare.cc cli/embed.cc cli/main.cc cli/npy.cc cli/output.cc cli/parse.cc cli/parse_json.cc
  cli/status.cc cli/text_file.cc)
# It runs once, and optimising CLI11 takes longer than any other file.
set_source_files_properties(cli/main.cc PROPERTIES COMPILE_OPTIONS -O0)
target_link_libraries(tercet PRIVATE tercet_client CLI11::CLI11)
